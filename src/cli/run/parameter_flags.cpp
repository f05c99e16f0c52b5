#include "cli/run/parameter_flags.hpp"

#include "cli/files/npy_header.hpp"
#include "cli/refuse.hpp"
#include "cli/run/numbers.hpp"

#include <algorithm>

namespace yoke::cli {
namespace {

void note_flag(parameter_flags& flags, const std::string& flag, const std::optional<std::string>& text) {
    if (std::ranges::count(flags.given, flag) != 0) refuse("that name has an earlier {}", flag);
    flags.given.push_back(flag);
    if (flag == "--accumulate") {
        if (text) refuse("it takes only a name");
        flags.accumulates = true;
        return;
    }
    if (flag == "--split" && !text) {
        flags.split.emplace();
        return;
    }
    if (!text || text->empty()) refuse("it takes a parameter's name, then '=' and a value");
    if (flag == "--arg") flags.value = text;
    if (flag == "--in") flags.in = text;
    if (flag == "--out") flags.out = text;
    if (flag == "--shape") flags.shape = parse_sizes(*text, highest_npy_rank);
    if (flag == "--local-mem") flags.local_bytes = parse_sizes(*text, 1);
    if (flag == "--split") flags.split = parse_sizes(*text, 1);
    if (flag == "--split-by-group") flags.split_by_group = parse_sizes(*text, 2);
    if (flag == "--halo") flags.halo = parse_sizes(*text, 2);
}

void check_agreement(const std::string& name, const parameter_flags& flags) {
    const bool is_split = flags.split || flags.split_by_group;
    if (flags.split && flags.split_by_group)
        refuse("'{}' has both --split and --split-by-group; keep one", name);
    if (flags.accumulates && is_split) refuse("'{}' is both split and given --accumulate; keep one", name);
    if (flags.halo && !is_split) refuse("--halo {0} widens a split, so it needs --split {0}", name);
    if (flags.shape && flags.in) refuse("--shape {0} cannot change the shape that --in {0} brings", name);
    if (flags.accumulates && !flags.out) refuse("--accumulate {0} needs --out {0}=FILE.npy", name);
}

} // namespace

std::map<std::string, parameter_flags> flags_by_parameter(const run_call& run) {
    std::map<std::string, parameter_flags> by_name;
    for (const auto& given : run.by_flag) {
        for (const std::string& word : given.second) {
            const std::size_t sign = word.find('=');
            const auto text = sign == std::string::npos ? std::nullopt : std::optional(word.substr(sign + 1));
            concerning(given.first + " " + word,
                       [&] { note_flag(by_name[word.substr(0, sign)], given.first, text); });
        }
    }
    for (const auto& [name, flags] : by_name) check_agreement(name, flags);
    return by_name;
}

} // namespace yoke::cli

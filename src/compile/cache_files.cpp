#include "compile/cache_files.hpp"
#include "base/text.hpp"

#include "base/fail.hpp"
#include "base/log.hpp"
#include "base/settings.hpp"
#include "base/sizes.hpp"
#include "yoke/compile/cache.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <vector>

namespace yoke {
namespace detail {
namespace {

namespace fs = std::filesystem;

struct listed_file {
    fs::path path;
    cache_section section;
    bool is_draft;
    std::size_t bytes;
    fs::file_time_type used;
};

std::size_t cache_limit() {
    const std::string text = environment("YOKE_CACHE_MIB").value_or("512");
    if (const auto count = as_integer(text)) return saturated_product(*count, mib);
    log(log_topic::cache, "YOKE_CACHE_MIB is '{}', which is no whole number; using 512", text);
    return 512 * mib;
}

/// Other processes may remove files meanwhile, so no error counts.
void list_section(const std::string& folder, cache_section section, std::vector<listed_file>& files) {
    std::error_code failed;
    for (fs::directory_iterator entry(fs::path(folder) / folder_name(section), failed);
         !failed && entry != fs::directory_iterator(); entry.increment(failed)) {
        const std::string name = entry->path().filename();
        if (name.find_first_not_of("0123456789abcdef") != cache_hash_digits) continue;
        const std::string_view ending = std::string_view(name).substr(cache_hash_digits);
        const bool is_draft = ending.starts_with(std::string(cache_suffix) + ".draft-");
        if (!is_draft && ending != cache_suffix) continue;
        std::error_code no_size;
        std::error_code no_time;
        listed_file file{entry->path(), section, is_draft, entry->file_size(no_size),
                         entry->last_write_time(no_time)};
        if (!no_size && !no_time) files.push_back(std::move(file));
    }
}

std::vector<listed_file> list_cache() {
    std::vector<listed_file> files;
    if (const auto folder = cache_folder())
        for (const auto section : {cache_section::kernels, cache_section::rates, cache_section::self_tests,
                                   cache_section::summaries, cache_section::tuning})
            list_section(*folder, section, files);
    return files;
}

cache_summary summary_of(const std::vector<listed_file>& files) {
    cache_summary summary{.folder = cache_folder().value_or(""), .limit = cache_limit()};
    for (const listed_file& file : files) {
        summary.bytes += file.bytes;
        if (file.is_draft) continue;
        if (file.section == cache_section::kernels) ++summary.kernels;
        if (file.section == cache_section::rates) ++summary.rates;
        if (file.section == cache_section::summaries) ++summary.summaries;
    }
    return summary;
}

void remove_listed(const std::vector<listed_file>& files) {
    for (const listed_file& file : files) {
        std::error_code problem;
        fs::remove(file.path, problem);
        if (problem) fail<error>("cannot remove '{}': {}", file.path.native(), problem.message());
    }
}

} // namespace

void clear_section(cache_section section) {
    std::vector<listed_file> files;
    if (const auto folder = cache_folder()) list_section(*folder, section, files);
    remove_listed(files);
}

void mark_as_used(const std::string& path) {
    std::error_code ignored;
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
}

void trim_cache() {
    std::vector<listed_file> files = list_cache();
    cache_summary left = summary_of(files);
    std::ranges::sort(files, {}, &listed_file::used);
    const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(1);
    for (const listed_file& file : files) {
        if (file.section == cache_section::tuning && !file.is_draft) continue; // tiny, and minutes to make
        if (left.bytes <= left.limit && !(file.is_draft && file.used < long_ago)) continue;
        log(log_topic::cache, "removing {}", file.path.native());
        std::error_code ignored;
        fs::remove(file.path, ignored);
        left.bytes -= file.bytes;
    }
}

} // namespace detail

cache_summary inspect_cache() {
    return detail::summary_of(detail::list_cache());
}

cache_summary clear_cache() {
    const std::vector<detail::listed_file> files = detail::list_cache();
    detail::remove_listed(files);
    return detail::summary_of(files);
}

} // namespace yoke

#include "compile/struct_members.hpp"

#include <fmt/core.h>

namespace yoke::detail {
namespace {

constexpr std::size_t max_struct_nesting = 32;

/// The code without qualifiers, and without anything like `name(...)`: attributes, and macros for them.
std::vector<token> bare_declarations(const lexed_text& text) {
    const std::vector<std::size_t> partners = pair_brackets(text.code);
    std::vector<token> code;
    for (std::size_t at = 0; at < text.code.size(); ++at) {
        const token& word = text.code[at];
        if (word.is_identifier() && at + 1 < text.code.size() && text.code[at + 1].text == "(")
            at = partners[at + 1];
        else if (!word.is_one_of({"const", "volatile"}))
            code.push_back(word);
    }
    return code;
}

} // namespace

struct_members::struct_members(const lexed_text& text)
    : code_(bare_declarations(text)), partners_(pair_brackets(code_)) {
    for (std::size_t at = 0; at < code_.size(); ++at) {
        if (code_[at].is_one_of({"struct", "union"})) {
            read_struct(at, 0);
        } else if (code_[at].text == "typedef") {
            for (const auto& [declarator, type] : read_declaration(++at, 0)) {
                const std::size_t brackets = std::min(declarator.size(), declarator.find('['));
                if (declarator != type)
                    members_.insert({declarator.substr(0, brackets), {declarator.substr(brackets), type}});
            }
        }
    }
}

/// Reads `struct tag`, `struct tag {...}` or `struct {...}`, leaves `at` on its last token, and names it.
std::string struct_members::read_struct(std::size_t& at, std::size_t depth) {
    std::string type = fmt::format("{} {}", code_[at].text, at);
    if (at + 1 < code_.size() && code_[at + 1].is_identifier()) {
        type = fmt::format("{} {}", code_[at].text, code_[at + 1].text);
        ++at;
    }
    if (at + 1 >= code_.size() || code_[at + 1].text != "{") return type;
    const std::size_t end = partners_[++at];
    while (depth < max_struct_nesting && ++at < end)
        for (const auto& [declarator, member_type] : read_declaration(at, depth + 1))
            members_.insert({type, {declarator.empty() ? "" : '.' + declarator, member_type}});
    at = std::max(at, end);
    return type;
}

std::vector<struct_members::member> struct_members::read_declaration(std::size_t& at, std::size_t depth) {
    std::vector<member> declared(1);
    std::string type;
    for (; at < code_.size() && !code_[at].is_one_of({";", "}"}); ++at) {
        const token& word = code_[at];
        std::string& declarator = declared.back().step;
        if (word.is_one_of({"struct", "union"})) {
            type = read_struct(at, depth);
        } else if (word.is_identifier()) {
            // Of several words, the last is the name and the one before it the type.
            if (!declarator.empty() && declared.size() == 1) type = declarator;
            declarator = word.text;
        } else if (word.text == ",") {
            declared.emplace_back();
        } else if (word.is_one_of({"[", "{"})) {
            if (word.text == "[") declarator += "[0]";
            at = partners_[at];
        } else if (word.text == "*") {
            type = "*"; // a pointer has no members
            declarator.clear();
        }
    }
    for (member& each : declared) each.type = type;
    return declared;
}

bool struct_members::collect(const std::string& type, const std::string& path, std::set<std::string>& found,
                             std::size_t& steps_left) const {
    const auto [first, last] = members_.equal_range(type);
    if (first == last) found.insert(path);
    return std::all_of(first, last, [&](const auto& entry) {
        --steps_left;
        return steps_left > 0 && collect(entry.second.type, path + entry.second.step, found, steps_left);
    });
}

std::set<std::string> struct_members::paths(const std::string& type) const {
    std::set<std::string> found;
    std::size_t steps_left = 1000;
    // A pointer to arrays has a type like "float[4]".
    std::string path;
    for (auto brackets = std::ranges::count(type, '['); brackets > 0; --brackets) path += "[0]";
    return collect(type.substr(0, type.find('[')), path, found, steps_left) ? found
                                                                            : std::set<std::string>{""};
}

} // namespace yoke::detail

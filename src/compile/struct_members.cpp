#include "compile/struct_members.hpp"

#include "compile/function_uses.hpp"

#include <fmt/core.h>

#include <utility>

namespace yoke::detail {
namespace {

constexpr std::size_t max_struct_nesting = 32;
constexpr std::size_t max_member_paths = 2000;

/// For each code token, the innermost branch that it is in.
std::vector<std::optional<std::size_t>> branches_of_tokens(const lexed_text& text) {
    std::vector<std::optional<std::size_t>> branches;
    std::vector<std::optional<std::size_t>> open(1);
    for (std::size_t index = 0; index < text.directives.size(); ++index) {
        const directive& line = text.directives[index];
        branches.resize(line.position, open.back());
        if (line.ends_branch() && open.size() > 1) open.pop_back();
        if (line.opens_conditional() || line.is_alternative()) open.emplace_back(index);
    }
    branches.resize(text.code.size(), open.back());
    return branches;
}

} // namespace

struct_members::struct_members(const lexed_text& text) {
    for (const directive& line : text.directives)
        if (line.name == "define")
            macros_.try_emplace(line.first_word(), true).first->second &=
                line.words.size() < 2 || is_attribute(line.words[1]);
    keep_declarations(text);
    partners_ = pair_brackets(code_);
    for (std::size_t at = 0; at < code_.size(); ++at) {
        if (code_[at].is_one_of({"struct", "union"})) {
            read_struct(at, 0);
        } else if (code_[at].text == "typedef") {
            for (member& alias : read_declaration(++at, 0))
                if (std::string name = std::exchange(alias.name, ""); !name.empty() && name != alias.type)
                    members_.emplace(std::move(name), std::move(alias));
        }
    }
}

/// Leaves out the bodies of functions, qualifiers, attributes, and anything else like `name(...)`.
void struct_members::keep_declarations(const lexed_text& text) {
    const std::vector<std::size_t> partners = pair_brackets(text.code);
    const std::vector<branch> branches = branches_of_tokens(text);
    const auto is_followed_by = [&](std::size_t at, std::string_view next) {
        return at + 1 < text.code.size() && text.code[at + 1].text == next;
    };
    for (std::size_t at = 0; at < text.code.size(); ++at) {
        const token& word = text.code[at];
        const auto macro = macros_.find(word.text);
        if (word.is_identifier() && is_followed_by(at, "(")) {
            at = partners[at + 1];
            const bool is_in_a_head = !code_.empty() && code_.back().is_one_of({"struct", "union", "enum"});
            if (!is_in_a_head && is_followed_by(at, "{")) at = partners[at + 1];
        } else if (!word.is_one_of({"const", "volatile"}) && (macro == macros_.end() || !macro->second)) {
            code_.push_back(word);
            branches_.push_back(branches[at]);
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
    while (depth < max_struct_nesting && at + 1 < end) {
        for (member& each : read_declaration(++at, depth + 1)) {
            each.is_unreadable = each.type.empty() && (each.name.empty() || macros_.contains(each.name));
            members_.emplace(type, std::move(each));
        }
    }
    at = std::max(at, end);
    return type;
}

std::vector<struct_members::member> struct_members::read_declaration(std::size_t& at, std::size_t depth) {
    std::vector<member> declared(1);
    if (at < code_.size()) declared[0].name_branch = branches_[at];
    std::string type;
    branch type_branch;
    for (; at < code_.size() && !code_[at].is_one_of({";", "}"}); ++at) {
        const token& word = code_[at];
        member& last = declared.back();
        if (word.is_one_of({"struct", "union"})) {
            type_branch = branches_[at];
            type = read_struct(at, depth);
        } else if (word.is_identifier()) {
            // Of several words, the last is the name and the one before it the type.
            if (!last.name.empty() && declared.size() == 1) {
                type = last.name;
                type_branch = last.name_branch;
            }
            last = {.name = std::string(word.text), .name_branch = branches_[at]};
        } else if (word.text == ",") {
            declared.emplace_back();
        } else if (word.is_one_of({"[", "{"})) {
            last.dimensions += word.text == "[" ? 1 : 0;
            at = partners_[at];
        } else if (word.text == "*") {
            type = "*"; // a pointer has no members
            last.name.clear();
        }
    }
    for (member& each : declared) {
        each.type = type;
        each.type_branch = type_branch;
    }
    return declared;
}

bool struct_members::collect(const member& from, std::string path, branch_set branches,
                             std::vector<member_path>& found, std::size_t depth,
                             std::size_t& steps_left) const {
    if (steps_left == 0 || depth > 2 * max_struct_nesting || found.size() > max_member_paths) return false;
    --steps_left;
    if (from.name_branch) branches.insert(*from.name_branch);
    const auto take = [&](const std::string& step) {
        found.push_back({path, step, branches});
        path += step;
    };
    if (from.is_unreadable) {
        take("");
        return true;
    }
    if (!from.name.empty()) take('.' + from.name);
    for (std::size_t left = std::min(from.dimensions, max_struct_nesting); left > 0; --left) take("[0]");
    if (from.type_branch) branches.insert(*from.type_branch);
    const auto [first, last] = members_.equal_range(from.type);
    return std::all_of(first, last, [&](const auto& entry) {
        return collect(entry.second, path, branches, found, depth + 1, steps_left);
    });
}

std::vector<member_path> struct_members::paths(const std::string& type) const {
    // A pointer to arrays has a type like "float[4]".
    const member whole{.dimensions = static_cast<std::size_t>(std::ranges::count(type, '[')),
                       .type = type.substr(0, type.find('['))};
    std::vector<member_path> found;
    std::size_t steps_left = 20 * max_member_paths;
    if (!collect(whole, "", {}, found, 0, steps_left)) found.clear();
    return found;
}

} // namespace yoke::detail

#include "compile/function_uses.hpp"

namespace yoke::detail {
namespace {

/// Whether a type stands before the name at `at`, attributes aside.
bool follows_a_type(std::span<const token> code, std::span<const std::size_t> partners, std::size_t at) {
    while (at > 0 && code[at - 1].text == ")") {
        const std::size_t open = partners[at - 1];
        if (open == 0 || open == at - 1 || !code[open - 1].is_identifier()) return false;
        if (code[open - 1].is_one_of({"if", "for", "while", "switch"})) return false;
        at = open - 1; // an attribute, or a macro that stands for one
    }
    return at > 0 && code[at - 1].is_identifier() && !code[at - 1].is_one_of({"else", "do", "return"});
}

/// Whether a statement may start at `at`.
bool starts_a_statement(std::span<const token> code, std::span<const std::size_t> partners, std::size_t at) {
    if (at == 0) return true;
    const std::size_t open = partners[at - 1];
    if (code[at - 1].text == ")")
        return open > 0 && code[open - 1].is_one_of({"if", "for", "while", "switch"});
    return code[at - 1].is_one_of({";", "{", "}", ":", "else", "do"});
}

/// The code token that a compiler reads after the one at `at`, unless that depends on a condition.
std::optional<std::size_t> next_token(const lexed_text& text, std::size_t at) {
    std::size_t next = at + 1;
    const std::span<const directive> all = text.directives;
    auto index = static_cast<std::size_t>(text.directives_between(at, next).data() - all.data());
    for (; index < all.size() && all[index].position == next; ++index) {
        if (!all[index].opens_conditional() && !all[index].is_alternative()) continue;
        if (!text.conditionals_match) return std::nullopt;
        const bool was_inside = all[index].is_alternative();
        while (all[index].name != "endif") index = all[index].next_branch;
        if (!was_inside && all[index].position != next) return std::nullopt;
        next = all[index].position;
    }
    if (next >= text.code.size()) return std::nullopt;
    return next;
}

std::optional<std::size_t> find_body(const lexed_text& text, std::span<const std::size_t> partners,
                                     std::size_t close) {
    auto at = next_token(text, close);
    while (at && is_attribute(text.code[*at]) && *at + 1 < partners.size() && partners[*at + 1] > *at)
        at = next_token(text, partners[*at + 1]);
    return at && text.code[*at].text == "{" ? at : std::nullopt;
}

} // namespace

std::vector<function_use> find_function_uses(const lexed_text& text, std::span<const std::size_t> partners,
                                             std::string_view name) {
    std::vector<function_use> uses;
    for (std::size_t open = 1; open < text.code.size(); ++open) {
        if (text.code[open - 1].text != name || text.code[open].text != "(" || partners[open] == open)
            continue;
        function_use use{open, partners[open], !follows_a_type(text.code, partners, open - 1)};
        if (use.is_call && !starts_a_statement(text.code, partners, open - 1)) continue;
        if (!use.is_call) use.body = find_body(text, partners, use.close);
        uses.push_back(use);
        open = use.close;
    }
    return uses;
}

} // namespace yoke::detail

#include "compile/program_variables.hpp"

#include "compile/function_uses.hpp"

namespace yoke::detail {
namespace {

/// Whether the statement at `at` declares a variable that can change.
bool declares_variable(std::span<const token> code, std::span<const std::size_t> partners, std::size_t at) {
    std::size_t names = 0;
    bool is_constant = false;
    for (; at < code.size() && !code[at].is_one_of({";", "=", "[", ","}); ++at) {
        const token& word = code[at];
        if (word.is_one_of({"typedef", "(", "{", "}"})) return false;
        if (is_attribute(word) && at + 1 < code.size())
            at = std::max(at, partners[at + 1]);
        else if (word.is_one_of({"const", "constant", "__constant", "*"}))
            is_constant = word.text != "*";
        else if (word.is_identifier() && !word.is_one_of({"struct", "union", "enum"}))
            ++names;
    }
    return names >= 2 && !is_constant;
}

} // namespace

bool declares_program_variables(const lexed_text& text) {
    const std::vector<token>& code = text.code;
    const std::vector<std::size_t> partners = pair_brackets(code);
    std::size_t block_end = 0;
    for (std::size_t at = 0; at < code.size(); ++at) {
        if (code[at].text == "{") block_end = std::max(block_end, partners[at]);
        const bool starts_statement = at == 0 || code[at - 1].is_one_of({";", "{", "}"});
        if (starts_statement && (at == 0 || at > block_end || code[at].text == "static") &&
            declares_variable(code, partners, at))
            return true;
    }
    return false;
}

} // namespace yoke::detail

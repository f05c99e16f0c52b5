#include "compile/file_tests.hpp"

#include "compile/text_edits.hpp"

namespace yoke::detail {
namespace {

/// Whether the word at `at` is only named, as in `defined(word)`, and not used.
bool is_only_named(const directive& line, std::size_t at) {
    const std::vector<token>& words = line.words;
    if (!line.has_expression() && (line.name != "define" || at == 0)) return true;
    if (at == 0) return false;
    return words[at - 1].text == "defined" ||
           (at > 1 && words[at - 1].text == "(" && words[at - 2].text == "defined");
}

/// Whether `line` defines a macro whose parameters have a part in `operand`.
bool uses_a_parameter(const directive& line, std::span<const token> operand) {
    const std::vector<token>& words = line.words;
    if (line.name != "define" || words[1].text != "(" || words[1].follows_space) return false;
    const std::span<const token> list(words.begin() + 2,
                                      std::ranges::find(words.begin() + 2, words.end(), ")", &token::text));
    return std::ranges::any_of(operand, [&](const token& word) {
        return word.is_identifier() && std::ranges::count(list, word.text, &token::text) > 0;
    });
}

} // namespace

std::string file_tests::rewritten(const directive& line, const answerer& answer) {
    const std::span<const token> words = line.words;
    const std::vector<std::size_t> partners = pair_brackets(words);
    std::vector<text_edit> edits;
    for (std::size_t at = 0; at < words.size(); ++at) {
        // What they test is refused, so a text that asks for them first must hear that they do not exist.
        if (words[at].is_one_of({"__has_include_next", "__has_embed"}))
            edits.push_back(insert_before(words[at].text, "yoke_has_no"));
        if (!testers_.contains(words[at].text) || is_only_named(line, at)) continue;
        if (words[at].text == "__has_include") edits.push_back({words[at].text, ""});
        const bool is_called =
            at + 1 < words.size() && words[at + 1].text == "(" && partners[at + 1] > at + 1;
        const auto operand = is_called ? words.subspan(at + 2, partners[at + 1] - at - 2) : words.first(0);
        const bool is_complete = !operand.empty() && !uses_a_parameter(line, operand);
        if (std::string value = is_complete ? answer(operand) : ""; !value.empty())
            edits.push_back({text_of(operand), std::move(value)});
        else if (line.name == "define")
            testers_.insert(line.first_word());
    }
    return edited(line.text, std::move(edits));
}

} // namespace yoke::detail

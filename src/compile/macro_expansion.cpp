#include "compile/macro_expansion.hpp"

#include <deque>
#include <map>
#include <set>

namespace yoke::detail {
namespace {

struct macro_word {
    std::string text;
    bool follows_space = false;
    std::set<std::string_view> made_by; ///< The macros that it came out of, which it cannot call again.
};

using macro_words = std::deque<macro_word>;
using macro_arguments = std::map<std::string_view, macro_words>;

struct expansion_failed {};

std::string spelling_of(const macro_words& words) {
    std::string text;
    for (const macro_word& word : words)
        text += word.follows_space && !text.empty() ? ' ' + word.text : word.text;
    return text;
}

macro_word take_first(macro_words& words) {
    if (words.empty()) throw expansion_failed();
    macro_word first = std::move(words.front());
    words.pop_front();
    return first;
}

bool takes_arguments(const directive& macro) {
    return macro.words.size() > 1 && macro.words[1].text == "(" && !macro.words[1].follows_space;
}

/// Takes "(a, b)" off `input`, and the list of parameters off `definition`.
macro_arguments take_arguments(macro_words& input, std::span<const token>& definition) {
    std::vector<std::string_view> names;
    for (; !definition.empty() && definition[0].text != ")"; definition = definition.subspan(1)) {
        if (definition[0].is_identifier()) names.push_back(definition[0].text);
        if (definition[0].text == "." && (names.empty() || names.back() != "__VA_ARGS__"))
            names.emplace_back("__VA_ARGS__");
    }
    if (definition.empty()) throw expansion_failed();
    definition = definition.subspan(1);

    macro_arguments arguments;
    for (const std::string_view name : names) arguments[name].clear();
    take_first(input);
    for (std::size_t depth = 0, index = 0;;) {
        macro_word word = take_first(input);
        if (word.text == ")" && depth-- == 0) return arguments;
        if (word.text == "(") ++depth;
        if (index >= names.size()) throw expansion_failed();
        if (word.text == "," && depth == 0 && names[index] != "__VA_ARGS__")
            ++index;
        else
            arguments[names[index]].push_back(std::move(word));
    }
}

class macro_expander {
public:
    macro_expander(const macro_lookup& lookup, std::size_t& steps_left)
        : lookup_(lookup), steps_left_(steps_left) {}

    macro_words expand(macro_words input, std::size_t depth) {
        if (depth > max_depth) throw expansion_failed();
        macro_words output;
        while (!input.empty()) {
            macro_word word = take_first(input);
            const directive* macro = word.made_by.contains(word.text) ? nullptr : lookup_(word.text);
            if (macro == nullptr || (takes_arguments(*macro) && (input.empty() || input[0].text != "("))) {
                output.push_back(std::move(word));
                continue;
            }
            spend(macro->words.size());
            std::span<const token> body = std::span(macro->words).subspan(1);
            const auto arguments = takes_arguments(*macro) ? take_arguments(input, body) : macro_arguments();
            macro_words result = substitute(body, arguments, depth);
            word.made_by.insert(macro->first_word());
            spend(result.size() * word.made_by.size());
            for (macro_word& made : result) made.made_by.insert(word.made_by.begin(), word.made_by.end());
            if (!result.empty()) result[0].follows_space = word.follows_space;
            input.insert(input.begin(), result.begin(), result.end());
        }
        return output;
    }

private:
    static constexpr std::size_t max_depth = 64;

    void spend(std::size_t steps) {
        steps_left_ -= std::min(steps, steps_left_);
        if (steps_left_ == 0) throw expansion_failed();
    }

    /// What the word at `index` of a macro's body turns into.
    macro_words replacement(std::span<const token> body, std::size_t index, const macro_arguments& arguments,
                            std::size_t depth) {
        const auto argument = arguments.find(body[index].text);
        if (argument == arguments.end()) return {{std::string(body[index].text)}};
        spend(spelling_of(argument->second).size());
        const std::string_view before = index > 0 ? body[index - 1].text : "";
        if (before == "#") return {{'"' + spelling_of(argument->second) + '"'}};
        const bool is_pasted = before == "##" || (index + 1 < body.size() && body[index + 1].text == "##");
        return is_pasted ? argument->second : expand(argument->second, depth + 1);
    }

    macro_words substitute(std::span<const token> body, const macro_arguments& arguments, std::size_t depth) {
        macro_words result;
        bool has_left_side = false;
        for (std::size_t index = 0; index < body.size(); ++index) {
            if (body[index].is_one_of({"#", "##"})) continue;
            macro_words words = replacement(body, index, arguments, depth);
            const bool pastes = has_left_side && body[index - 1].text == "##";
            has_left_side = pastes || !words.empty();
            if (words.empty()) continue;
            words[0].follows_space = body[index].follows_space;
            if (pastes) result.back().text += take_first(words).text;
            result.insert(result.end(), words.begin(), words.end());
        }
        return result;
    }

    const macro_lookup& lookup_;
    std::size_t& steps_left_;
};

} // namespace

std::optional<std::string> expand_macros(std::span<const token> words, const macro_lookup& lookup,
                                         std::size_t& steps_left) {
    steps_left -= std::min(words.size(), steps_left);
    if (steps_left == 0) return std::nullopt;
    macro_words input;
    for (const token& word : words) input.push_back({std::string(word.text), word.follows_space});
    try {
        return spelling_of(macro_expander(lookup, steps_left).expand(std::move(input), 0));
    } catch (const expansion_failed&) {
        return std::nullopt;
    }
}

} // namespace yoke::detail

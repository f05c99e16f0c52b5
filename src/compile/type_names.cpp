#include "compile/type_names.hpp"
#include "base/text.hpp"

#include <bit>

namespace yoke::detail {
namespace {

constexpr std::size_t widest_type = 128; // double16

/// The components that a vector of this width has room for; 0 if there is no such vector.
std::size_t stored_components(std::string_view width) {
    if (width == "3" || width == "4") return 4;
    return width == "2" ? 2 : width == "8" ? 8 : width == "16" ? 16 : 0;
}

/// `words` follow the word "aligned".
std::size_t stated_alignment(std::span<const token> words) {
    if (words.size() < 3 || words[0].text != "(" || words[2].text != ")") return widest_type;
    return std::bit_floor(as_integer<unsigned>(words[1].text).value_or(widest_type));
}

struct alignment_evidence {
    std::size_t widest = 1;
    std::size_t widest_scalar = 1;
    std::size_t most_components = 1;
    bool pastes = false;

    void read(std::span<const token> words) {
        for (std::size_t at = 0; at < words.size(); ++at) {
            const token& word = words[at];
            pastes |= word.text == "##";
            most_components = std::max(most_components, stored_components(word.text));
            if (!word.is_identifier()) continue;
            if (const auto type = built_in_type(word.text)) {
                widest = std::max(widest, type->size);
                widest_scalar = std::max(widest_scalar, size_of(type->scalar));
            }
            widest = std::max(widest, alignment_of_other_word(word, words.subspan(at + 1)));
        }
    }

    static std::size_t alignment_of_other_word(const token& word, std::span<const token> rest) {
        if (word.is_one_of({"aligned", "__aligned__", "_Alignas", "alignas"})) return stated_alignment(rest);
        if (word.is_one_of({"ext_vector_type", "__ext_vector_type__", "vector_size", "__vector_size__",
                            "__builtin_assume_aligned"}))
            return widest_type;
        if (word.text.ends_with("size_t") || word.text.ends_with("intptr_t") || word.text == "ptrdiff_t" ||
            (word.text.starts_with("atomic_") && built_in_type(word.text.substr(7))))
            return 8;
        return word.is_one_of({"unsigned", "signed", "enum"}) ? 4 : 1;
    }
};

} // namespace

std::optional<element_type> built_in_type(std::string_view name) {
    const std::size_t letters = std::min(name.size(), name.find_first_of("0123456789"));
    const std::size_t components = letters == name.size() ? 1 : stored_components(name.substr(letters));
    for (int code = static_cast<int>(scalar_type::i8); code <= static_cast<int>(scalar_type::f64); ++code) {
        const auto scalar = static_cast<scalar_type>(code);
        if (components != 0 && name.substr(0, letters) == name_of(scalar))
            return element_type{scalar, components * size_of(scalar)};
    }
    return std::nullopt;
}

std::size_t assumed_alignment(const lexed_text& text) {
    alignment_evidence found;
    text.visit_code_and_macros([&](std::span<const token> words) { found.read(words); });
    // With ##, any scalar type and any number in the text may make a vector type.
    return std::max(found.widest, found.pastes ? found.widest_scalar * found.most_components : 1);
}

} // namespace yoke::detail

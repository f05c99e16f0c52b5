#pragma once

#include "compile/lexer.hpp"
#include "yoke/compile/parameter.hpp"

namespace yoke::detail {

/// The part of a text that one kernel may run: its own body, and the functions and macros that it names, in
/// every branch of every #if. Where macros hide which that is, it is the whole text.
class reached_text {
public:
    /// `text` must outlive this object.
    reached_text(const lexed_text& text, std::string_view kernel_name);

    /// See `kernel::dimensions`.
    std::optional<unsigned> dimensions() const;

    /// Sets the ways in which the image of that name may be read or written.
    void note_uses(std::string_view name, image_parameter& image) const;

    /// Whether `test` holds for some word of the text, apart from those in functions that the kernel surely
    /// does not reach.
    bool may_meet(bool (*test)(const token&)) const;

private:
    /// A function or a macro.
    struct definition {
        std::span<const token> head; ///< Has its name.
        std::span<const token> body;
        bool is_macro = false;
    };

    static std::vector<definition> functions_in(const lexed_text& text);
    void note_unreached(std::span<const definition> rest);

    const lexed_text& text_;
    std::vector<definition> unreached_; ///< Functions only.
    std::vector<definition> reached_;
    bool is_whole_text_ = false;
    std::size_t own_ = 0; ///< How many of those, the first, define the kernel itself.
};

} // namespace yoke::detail

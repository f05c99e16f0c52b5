#pragma once

#include "compile/chunk_range.hpp"
#include "compile/function_uses.hpp"
#include "compile/text_edits.hpp"
#include "yoke/compile/parameter.hpp"

namespace yoke::detail {

/// A pointer `x` is renamed to this and its name; its offset is called likewise.
inline constexpr std::string_view base_prefix = "yoke_base_";
inline constexpr std::string_view offset_prefix = "yoke_offset_";

inline bool is_buffer(const parameter& declared) {
    return declared.kind == parameter_kind::global_pointer ||
           declared.kind == parameter_kind::constant_pointer;
}

/// Makes the texts in which one kernel can run in chunks. Each has the prelude first and keeps the user's
/// line numbers. No macro is expanded, so only a compiler can tell whether a text came out as it was meant.
class split_text {
public:
    /// `text` must outlive this object.
    split_text(const lexed_text& text, std::string_view kernel_name, grid_cut cut);

    /// With the signature left alone.
    std::string with_whole_buffers() const;

    /// With offsets for the parameters that are plainly spelt as global or constant pointers.
    std::string with_evident_offsets() const;

    /// With offsets for the buffers among `parameters`, which a compiler has reported.
    std::string with_offsets(const std::vector<parameter>& parameters) const;

    bool has_definition() const;

    /// What in the text gets round the prelude, as a clause; empty if nothing does. Where a compiler comes to
    /// such a place, none of the texts compiles.
    const std::string& obstacle() const { return obstacle_; }

private:
    /// The tokens of each parameter of a definition, without those in attributes and square brackets.
    std::vector<std::vector<token>> parameter_tokens(const function_use& definition) const;

    struct buffer_name {
        std::string_view name; ///< The token in the list of parameters.
        bool is_constant = false;
    };

    template <class Finder>
    std::string rewritten(const Finder& find_buffer) const;

    void find_obstacles();

    const lexed_text& text_;
    std::vector<std::size_t> partners_;
    std::vector<function_use> uses_;
    std::string prelude_;
    std::vector<text_edit> traps_;
    std::string obstacle_;
};

} // namespace yoke::detail

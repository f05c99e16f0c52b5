#include "compile/kernel_variants.hpp"

#include "compile/function_uses.hpp"
#include "compile/program_variables.hpp"
#include "compile/text_edits.hpp"

namespace yoke::detail {
namespace {

/// It errs on the safe side: pasted tokens could spell anything, and assembly and built-ins could do
/// anything.
bool may_concern_groups(const token& word) {
    if (word.is_one_of({"##", "local", "__local", "asm", "__asm", "__asm__"})) return true;
    if (!word.is_identifier()) return false;
    for (const char* const part :
         {"_local_", "group_", "_groups", "barrier", "enqueue_", "amd_", "arm_", "intel_"})
        if (word.text.find(part) != std::string_view::npos) return true;
    // What ends so too is an attribute or a predefined macro.
    return word.text.starts_with("__") && !word.text.ends_with("__") &&
           !word.is_one_of(
               {"__kernel", "__global", "__constant", "__private", "__const", "__restrict", "__inline"});
}

std::optional<std::string> text_that_skips_padding(const lexed_text& text, std::string_view name) {
    bool is_blind_to_groups = true;
    text.visit_code_and_macros([&](std::span<const token> words) {
        is_blind_to_groups = is_blind_to_groups && std::ranges::none_of(words, may_concern_groups);
    });
    std::vector<text_edit> edits;
    for (const function_use& use : find_function_uses(text, pair_brackets(text.code), name))
        if (use.body) edits.push_back(insert_after(text.code[*use.body].text, " YOKE_SKIP_PADDING "));
    if (!is_blind_to_groups || edits.empty()) return std::nullopt;
    return edited(text.text, std::move(edits));
}

std::optional<kernel> make_variant(const kernel_state& usual, kernel_variant wanted) {
    const lexed_text text = lex(usual.text);
    if (declares_program_variables(text)) return std::nullopt; // each build would have its own
    if (wanted == kernel_variant::as_written)
        return kernel_of(usual.name, usual.source_name, usual.text, usual.options + " -DYOKE_AS_WRITTEN",
                         wanted);
    std::optional<std::string> padded = text_that_skips_padding(text, usual.name);
    if (!padded) return std::nullopt;
    return kernel_of(usual.name, usual.source_name, std::move(*padded), usual.options + " -DYOKE_PADDED",
                     wanted);
}

} // namespace

const kernel* variant_of(const kernel& code, kernel_variant wanted) {
    const kernel_state& usual = state_of(code);
    kernel_state::known_variant& known = wanted == kernel_variant::padded ? usual.padded : usual.as_written;
    std::call_once(known.is_made, [&] { known.code = make_variant(usual, wanted); });
    return known.code ? &*known.code : nullptr;
}

/// The test stands in the same bodies as the lines that apply the offsets.
bool skips_padding(const kernel_notes& built) {
    return std::ranges::any_of(built.offset_arguments, [](const auto& offset) { return offset.has_value(); });
}

} // namespace yoke::detail

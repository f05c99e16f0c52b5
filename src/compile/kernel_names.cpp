#include "compile/cache_slot.hpp"
#include "compile/includes.hpp"
#include "compile/lexer.hpp"
#include "compile/user_kernel.hpp"

namespace yoke::detail {
namespace {

bool is_kernel_keyword(const token& word) {
    return word.is_one_of({"kernel", "__kernel", "kernel_exec", "__kernel_exec"});
}

/// The name in the text's only `kernel void NAME(`, if no macro or conditional can have a part in it.
std::optional<std::string> evident_kernel_name(const lexed_text& text) {
    const auto keyword = std::ranges::find_if(text.code, is_kernel_keyword);
    if (text.code.end() - keyword < 4 || keyword[1].text != "void" || keyword[3].text != "(" ||
        keyword[2].text.starts_with("__") || std::any_of(keyword + 1, text.code.end(), is_kernel_keyword))
        return std::nullopt;
    const std::string_view name = keyword[2].text;
    const auto position = static_cast<std::size_t>(keyword - text.code.begin());
    const auto may_make_a_kernel = [&](const token& word) {
        return is_kernel_keyword(word) || word.text == "##";
    };
    std::ptrdiff_t open_conditionals = 0;
    for (const directive& line : text.directives) {
        if (line.first_word() == name || std::ranges::any_of(line.words, may_make_a_kernel))
            return std::nullopt;
        if (line.position > position + 2) continue;
        if (line.opens_conditional()) ++open_conditionals;
        if (line.name == "endif") --open_conditionals;
    }
    // Inside brackets it is the argument of a macro, which may drop or repeat it.
    const std::span<const token> before(text.code.begin(), keyword);
    if (open_conditionals != 0 ||
        std::ranges::count(before, "(", &token::text) != std::ranges::count(before, ")", &token::text))
        return std::nullopt;
    return std::string(name);
}

std::optional<std::vector<std::string>> cached_kernel_names(const cache_slot& slot) {
    const auto entry = slot.read();
    if (!entry) return std::nullopt;
    field_reader fields(entry->notes);
    std::vector<std::string> names(fields.count());
    for (std::string& name : names) name = fields.text();
    if (!fields.read_exactly()) return std::nullopt;
    return names;
}

} // namespace

std::vector<std::string> list_kernel_names(const ocl::context& context, const ocl::device& device,
                                           const device_facts& facts, const source& text) {
    const std::string whole = self_contained_text(state_of(text));
    if (auto name = evident_kernel_name(lex(whole))) return {std::move(*name)};
    const device_compiler compiler{context, device, facts, text.name(), state_of(text).options};
    const cache_slot slot(compiler, {"names", whole});
    if (auto names = cached_kernel_names(slot)) return std::move(*names);

    std::vector<std::string> names = compiler.compile(whole).kernel_names();
    std::string notes;
    put_field(notes, names.size());
    for (const std::string& name : names) put_field(notes, name);
    slot.store({}, std::move(notes));
    return names;
}

} // namespace yoke::detail

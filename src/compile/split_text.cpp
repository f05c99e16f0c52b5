#include "compile/split_text.hpp"

#include "compile/prelude.cl.hpp"

#include <fmt/core.h>

#include <functional>
#include <set>

namespace yoke::detail {
namespace {

constexpr std::string_view linear_id = "get_global_linear_id";

/// What is put into a kernel uses only these names for types, as the text may have a `#define long int`.
constexpr std::string_view own_types =
    "typedef unsigned long yoke_bytes; typedef char yoke_byte; typedef void yoke_void;\n";

/// Whether a #define or #undef would bring back a built-in function that the prelude has replaced.
bool undoes_prelude(const directive& line) {
    if ((line.name != "define" && line.name != "undef") || line.words.empty()) return false;
    if (line.first_word() == linear_id)
        return line.name == "undef" || std::ranges::count(line.words, linear_id, &token::text) > 1;
    return line.words[0].is_one_of({"get_group_id", "get_num_groups", "get_global_id", "get_global_size",
                                    "get_global_offset", "get_work_dim"});
}

/// Why `word` keeps a kernel from being split; empty if it does not.
std::string_view obstacle_in(const token& word) {
    const auto has = [&](std::string_view part) { return word.text.find(part) != std::string_view::npos; };
    if (word.text == "enqueue_kernel") return "it enqueues kernels itself";
    const bool in_assembly =
        word.kind == token_kind::literal && (has("%ctaid") || has("%nctaid") || has("%envreg"));
    const bool by_intrinsic = word.text.starts_with("__") && (has("ctaid") || has("amdgcn_workgroup_id"));
    if (in_assembly || by_intrinsic) return "it reads its work-group's id from the hardware";
    const bool is_drivers_name = word.text.starts_with("__builtin_") || word.text.starts_with("__ockl_") ||
                                 word.text.starts_with("\"_Z");
    const bool asks_for_place = has("get_global_") || has("get_group_id") || has("get_num_groups");
    return is_drivers_name && asks_for_place ? "it calls a work-item function by a driver's own name" : "";
}

bool has_word(const std::vector<token>& words, std::initializer_list<std::string_view> spellings) {
    return std::ranges::any_of(words, [&](const token& word) { return word.is_one_of(spellings); });
}

bool is_definition(const function_use& use) {
    return use.body.has_value();
}

} // namespace

split_text::split_text(const lexed_text& text, std::string_view kernel_name, grid_cut cut)
    : text_(text), partners_(pair_brackets(text.code)),
      uses_(find_function_uses(text, partners_, kernel_name)) {
    const bool own_linear_id =
        std::ranges::any_of(find_function_uses(text, partners_, linear_id), is_definition);
    prelude_ =
        fmt::format("#define YOKE_DIMENSIONS {}\n#define YOKE_CUT {}\n#define YOKE_OWN_LINEAR_ID {:d}\n{}{}",
                    cut.dimensions, cut.along, own_linear_id, own_types, embedded::prelude_cl);
    find_obstacles();
}

void split_text::find_obstacles() {
    for (const directive& line : text_.directives) {
        if (!undoes_prelude(line)) continue;
        obstacle_ = fmt::format("it redefines {}", line.first_word());
        traps_.push_back({line.text, "#error " + obstacle_});
    }
    text_.visit_code_and_macros([&](std::span<const token> words) {
        for (const token& word : words) {
            if (obstacle_in(word).empty()) continue;
            obstacle_ = obstacle_in(word);
            traps_.push_back(insert_before(word.text, " yoke_cannot_split "));
        }
    });
}

bool split_text::has_definition() const {
    return std::ranges::any_of(uses_, is_definition);
}

std::vector<std::vector<token>> split_text::parameter_tokens(const function_use& definition) const {
    std::vector<std::vector<token>> list(1);
    std::size_t nested_until = 0;
    for (std::size_t at = definition.open + 1; at < definition.close; ++at) {
        const token& word = text_.code[at];
        // The branches of an #if may each hold a parameter with no comma between them.
        const auto between = text_.directives_between(at - 1, at);
        if ((word.text == "," && at > nested_until) ||
            std::ranges::any_of(between, &directive::is_alternative))
            list.emplace_back();
        if (word.text == "(") nested_until = std::max(nested_until, partners_[at]);
        if (is_attribute(word)) {
            at = std::max(at, partners_[at + 1]);
            continue;
        }
        list.back().push_back(word);
        if (word.text == "[") at = partners_[at];
    }
    return list;
}

/// `find_buffer(definition, tokens)` gives the name of the parameter in `tokens` if it is to get an offset.
template <class Finder>
std::string split_text::rewritten(const Finder& find_buffer) const {
    std::vector<text_edit> edits = traps_;
    std::set<std::size_t> bodies; // two heads, in the branches of an #if, may share one
    std::size_t most_offsets = 0;
    for (const function_use& use : uses_) {
        if (!use.body) continue;
        std::set<std::string_view> names;
        std::string offsets;
        std::string pointers;
        for (const std::vector<token>& tokens : parameter_tokens(use)) {
            const std::optional<buffer_name> buffer = find_buffer(use, tokens);
            if (!buffer) continue;
            edits.push_back(insert_before(buffer->name, std::string(base_prefix)));
            if (!names.insert(buffer->name).second) continue;
            offsets += fmt::format(", yoke_bytes {}{}", offset_prefix, buffer->name);
            // __typeof__ keeps the qualifiers, and sees through typedefs, macros and array brackets.
            pointers += fmt::format(
                " __typeof__({1}{0}) {0} = ({3} yoke_void*)(({3} yoke_byte*){1}{0} - {2}{0});", buffer->name,
                base_prefix, offset_prefix, buffer->is_constant ? "__constant" : "__global");
        }
        edits.push_back(insert_before(text_.code[use.close].text, offsets));
        if (bodies.insert(*use.body).second)
            edits.push_back(insert_after(text_.code[*use.body].text, pointers));
        most_offsets = std::max(most_offsets, names.size());
    }
    for (const function_use& use : uses_) {
        std::string more;
        for (std::size_t count = use.body ? 0 : most_offsets; count > 0; --count)
            more += use.is_call ? ", 0" : ", yoke_bytes";
        edits.push_back(insert_before(text_.code[use.close].text, more));
    }
    return prelude_ + edited(text_.text, std::move(edits));
}

std::string split_text::with_whole_buffers() const {
    return prelude_ + edited(text_.text, traps_);
}

std::string split_text::with_evident_offsets() const {
    return rewritten(
        [&](const function_use& use, const std::vector<token>& tokens) -> std::optional<buffer_name> {
            const bool is_constant = has_word(tokens, {"constant", "__constant"});
            if (!text_.directives_between(use.open, use.close).empty() || !has_word(tokens, {"*", "["}) ||
                !(is_constant || has_word(tokens, {"global", "__global"})))
                return std::nullopt;
            return buffer_name{
                std::find_if(tokens.rbegin(), tokens.rend(), std::mem_fn(&token::is_identifier))->text,
                is_constant};
        });
}

std::string split_text::with_offsets(const std::vector<parameter>& parameters) const {
    return rewritten(
        [&](const function_use&, const std::vector<token>& tokens) -> std::optional<buffer_name> {
            // From the end, as a struct's tag may be spelt like a parameter.
            for (std::size_t left = tokens.size(); left > 0; --left) {
                const token& word = tokens[left - 1];
                const auto named = std::ranges::find(parameters, word.text, &parameter::name);
                if (named == parameters.end()) continue;
                if (!is_buffer(*named)) break;
                return buffer_name{word.text, named->kind == parameter_kind::constant_pointer};
            }
            return std::nullopt;
        });
}

} // namespace yoke::detail

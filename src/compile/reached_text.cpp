#include "compile/reached_text.hpp"

#include "compile/kernel_state.hpp"

#include <set>

namespace yoke::detail {
namespace {

bool holds_word(std::span<const token> words, std::string_view word) {
    return std::ranges::find(words, word, &token::text) != words.end();
}

bool has_lone_brace(const directive& line) {
    return std::ranges::count(line.words, "{", &token::text) !=
           std::ranges::count(line.words, "}", &token::text);
}

/// Whether a macro stands before a list in the head of a definition, or at its end.
bool may_hide_its_name(const lexed_text& text, std::span<const token> head) {
    const auto is_macro = [&](const token& word) {
        return std::ranges::any_of(text.directives, [&](const directive& line) {
            return line.name == "define" && line.first_word() == word.text;
        });
    };
    const auto is_before_list = [&](const token& word, const token& next) {
        return next.text == "(" && is_macro(word);
    };
    return head.empty() || is_macro(head.back()) ||
           std::ranges::adjacent_find(head, is_before_list) != head.end();
}

/// The dimensions that a call of a work-item function needs, given the tokens after the function's name.
std::optional<unsigned> dimensions_asked_in(std::span<const token> call) {
    if (call.size() < 3 || call[0].text != "(" || call[2].text != ")") return std::nullopt;
    if (call[1].is_one_of({"0", "0u", "0U"})) return 1;
    if (call[1].is_one_of({"1", "1u", "1U"})) return 2;
    return call[1].is_one_of({"2", "2u", "2U"}) ? std::optional(3U) : std::nullopt;
}

/// Notes `function` if it is one that reads or writes pixels, and `image` allows that.
void note_pixel_function(std::string_view function, image_parameter& image) {
    const bool reads = function.starts_with("read_image") && image.access != image_access::write_only;
    const bool writes = function.starts_with("write_image") && image.access != image_access::read_only;
    if (!reads && !writes) return;
    const std::string_view ending = function.substr(function.find("image") + 5); // empty if a macro pastes it
    image.as_float |= ending.empty() || ending == "f" || ending == "h";
    image.as_int |= ending.empty() || ending == "i";
    image.as_uint |= ending.empty() || ending == "ui";
}

/// Notes the built-in functions that get `name` in `body`, and returns whether nothing else does.
bool note_direct_uses(std::span<const token> body, std::string_view name, image_parameter& image) {
    for (std::size_t at = 0; at < body.size(); ++at) {
        if (body[at].text != name) continue;
        if (at < 2 || body[at - 1].text != "(") return false;
        const token& function = body[at - 2];
        if (function.is_one_of({"read_imagef", "read_imageh", "read_imagei", "read_imageui", "write_imagef",
                                "write_imageh", "write_imagei", "write_imageui"}))
            note_pixel_function(function.text, image);
        else if (!function.is_one_of({"get_image_width", "get_image_height", "get_image_depth",
                                      "get_image_dim", "get_image_array_size", "get_image_channel_data_type",
                                      "get_image_channel_order"}))
            return false;
    }
    return true;
}

} // namespace

/// None if the braces do not pair.
std::vector<reached_text::definition> reached_text::functions_in(const lexed_text& text) {
    const std::span<const token> code = text.code;
    const std::vector<std::size_t> partners = pair_brackets(code);
    std::vector<definition> found;
    for (std::size_t at = 0, start = 0; at < code.size(); ++at) {
        if (code[at].text == ";") start = at + 1;
        if (!code[at].is_one_of({"{", "}"})) continue;
        if (partners[at] <= at) return {};
        found.push_back({code.subspan(start, at - start), code.subspan(at, partners[at] - at)});
        at = partners[at];
        start = at + 1;
    }
    return found;
}

reached_text::reached_text(const lexed_text& text, std::string_view kernel_name) : text_(text) {
    std::vector<definition> rest = functions_in(text);
    const auto take = [&](const auto& is_wanted) {
        const auto wanted =
            std::ranges::partition(rest, [&](const definition& each) { return !is_wanted(each); });
        reached_.insert(reached_.end(), wanted.begin(), wanted.end());
        rest.erase(wanted.begin(), wanted.end());
    };
    const auto defines = [](std::string_view name) {
        return [name](const definition& each) {
            if (each.is_macro) return each.head.front().text == name;
            return std::ranges::adjacent_find(each.head, [&](const token& word, const token& next) {
                       return word.text == name && next.text == "(";
                   }) != each.head.end();
        };
    };
    take(defines(kernel_name));
    own_ = reached_.size();
    for (const directive& line : text.directives)
        if (const std::span<const token> words = line.words; line.name == "define" && !words.empty())
            rest.push_back({words.first(1), words.subspan(1), true});
    // A macro with braces may define a function under any name.
    take([](const definition& each) { return each.is_macro && holds_word(each.body, "{"); });

    std::set<std::string_view> named;
    for (std::size_t next = 0; next < reached_.size(); ++next) // NOLINT(modernize-loop-convert): it grows
        for (const token& word : std::span(reached_[next].body))
            if (word.is_identifier() && named.insert(word.text).second) take(defines(word.text));
    const auto pastes = [](const definition& each) { return holds_word(each.body, "##"); };
    if (own_ > 0 && std::ranges::none_of(reached_, pastes)) {
        note_unreached(rest);
        return;
    }
    take([](const definition& each) { return each.is_macro; });
    reached_.push_back({{}, text.code});
    is_whole_text_ = true;
}

/// A function whose name a macro hides may be reached after all, and then any other through it.
void reached_text::note_unreached(std::span<const definition> rest) {
    const auto is_hidden = [&](const definition& each) {
        return !each.is_macro && may_hide_its_name(text_, each.head);
    };
    if (std::ranges::any_of(text_.directives, has_lone_brace) || std::ranges::any_of(rest, is_hidden)) return;
    for (const definition& each : rest)
        if (!each.is_macro && each.head.back().text == ")") unreached_.push_back(each);
}

bool reached_text::may_meet(bool (*test)(const token&)) const {
    std::ptrdiff_t met = 0;
    text_.visit_code_and_macros(
        [&](std::span<const token> words) { met += std::ranges::count_if(words, test); });
    for (const definition& each : unreached_)
        met -= std::ranges::count_if(each.head, test) + std::ranges::count_if(each.body, test);
    return met > 0;
}

std::optional<unsigned> reached_text::dimensions() const {
    unsigned most = 0;
    for (const definition& each : reached_) {
        for (std::size_t at = 0; at < each.body.size(); ++at) {
            const token& word = each.body[at];
            if (!word.is_one_of({"get_global_id", "get_group_id", "get_local_id", "get_global_linear_id"}))
                continue;
            const std::optional<unsigned> asked = dimensions_asked_in(each.body.subspan(at + 1));
            if (!asked) return std::nullopt;
            most = std::max(most, *asked);
        }
    }
    if (is_whole_text_ && most != 1) return std::nullopt; // another kernel may have asked, or a pasted name
    return most;
}

void reached_text::note_uses(std::string_view name, image_parameter& image) const {
    bool is_direct = own_ > 0;
    for (std::size_t i = 0; is_direct && i < reached_.size(); ++i)
        if (i < own_ || reached_[i].is_macro) is_direct = note_direct_uses(reached_[i].body, name, image);
    if (is_direct) return;
    for (const definition& each : reached_)
        for (const token& word : each.body) note_pixel_function(word.text, image);
}

} // namespace yoke::detail

std::optional<unsigned> yoke::kernel::dimensions() const {
    std::call_once(state_->has_dimensions, [&] {
        state_->dimensions = detail::reached_text(detail::lex(state_->text), state_->name).dimensions();
    });
    return state_->dimensions;
}

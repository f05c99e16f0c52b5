#include "base/fail.hpp"
#include "base/hash.hpp"
#include "compile/includes.hpp"
#include "compile/kernel_state.hpp"
#include "compile/lexer.hpp"

namespace yoke {

const detail::kernel_state& detail::state_of(const kernel& function) noexcept {
    return *function.state_;
}

kernel::kernel(const source& text, std::string name) {
    if (!detail::is_identifier(name))
        detail::fail<argument_error>("{}: {} cannot be the name of a kernel, as it is no identifier",
                                     text.name(), detail::string_literal(name));
    const detail::source_state& given = detail::state_of(text);
    *this = detail::kernel_of(std::move(name), given.name, detail::self_contained_text(given), given.options,
                              detail::kernel_variant::usual);
}

kernel detail::kernel_of(std::string name, std::string source_name, std::string text, std::string options,
                         detail::kernel_variant variant) {
    const auto state = std::make_shared<kernel_state>();
    state->hash = stable_hash(text, stable_hash(name + ' ' + options));
    state->name = std::move(name);
    state->source_name = std::move(source_name);
    state->text = std::move(text);
    state->options = std::move(options);
    state->variant = variant;
    kernel made;
    made.state_ = state;
    return made;
}

const std::string& kernel::name() const noexcept {
    return state_->name;
}

const std::string& kernel::source_name() const noexcept {
    return state_->source_name;
}

bool kernel::operator==(const kernel& other) const noexcept {
    const detail::kernel_state& a = *state_;
    const detail::kernel_state& b = *other.state_;
    return &a == &b || (a.hash == b.hash && a.name == b.name && a.options == b.options && a.text == b.text);
}

} // namespace yoke

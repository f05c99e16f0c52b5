#include "base/interruption.hpp"

#include <utility>

namespace yoke::detail {
namespace {

thread_local interruption_source* innermost_source = nullptr;

} // namespace

interruption_source::interruption_source() noexcept : outer_(std::exchange(innermost_source, this)) {}

interruption_source::~interruption_source() {
    innermost_source = outer_;
}

bool can_be_interrupted() noexcept {
    return innermost_source != nullptr;
}

bool is_interrupted() noexcept {
    return innermost_source != nullptr && innermost_source->has_fired();
}

void throw_if_interrupted() {
    if (is_interrupted()) throw interrupted();
}

interruptible_waits::interruptible_waits() noexcept : source_(innermost_source) {
    if (source_ != nullptr) ++source_->open_scopes_;
}

interruptible_waits::~interruptible_waits() {
    if (source_ != nullptr) --source_->open_scopes_;
}

bool interruptible_waits::are_on() noexcept {
    return innermost_source != nullptr && innermost_source->open_scopes_ > 0;
}

} // namespace yoke::detail

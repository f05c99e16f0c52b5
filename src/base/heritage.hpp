#pragma once

#include <memory>
#include <utility>

namespace yoke::detail {

/// What a thread hands down to the helper jobs that it starts. It is null unless a trace is on, and only the
/// trace room looks inside.
using heritage = std::shared_ptr<const void>;

/// Gives this thread a heritage until the end of the scope. Scopes may end in any order.
class scoped_heritage {
public:
    explicit scoped_heritage(heritage given) noexcept
        : given_(std::move(given)), outer_(std::exchange(innermost(), this)) {}
    scoped_heritage(const scoped_heritage&) = delete;
    scoped_heritage& operator=(const scoped_heritage&) = delete;
    ~scoped_heritage() {
        scoped_heritage** link = &innermost();
        while (*link != nullptr && *link != this) link = &(*link)->outer_;
        if (*link != nullptr) *link = outer_;
    }

    static heritage current() noexcept { return innermost() != nullptr ? innermost()->given_ : nullptr; }

private:
    /// A plain pointer, since a thread-local object would be gone when static destructors come here.
    static scoped_heritage*& innermost() noexcept {
        thread_local scoped_heritage* scope = nullptr;
        return scope;
    }

    heritage given_;
    scoped_heritage* outer_;
};

} // namespace yoke::detail

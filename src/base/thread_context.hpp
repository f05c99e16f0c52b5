#pragma once

#include <memory>
#include <utility>

namespace yoke::detail {

/// What a thread hands down to the helper jobs that it starts. It is null unless a trace is on, and only the
/// trace room looks inside.
using thread_context = std::shared_ptr<const void>;

/// Gives this thread a context until the end of the scope. Scopes may end in any order.
class scoped_thread_context {
public:
    [[gnu::noinline]] // or g++ 13 takes the pointer for one that dangles
    explicit scoped_thread_context(thread_context given) noexcept
        : given_(std::move(given)), outer_(std::exchange(innermost(), this)) {}
    scoped_thread_context(const scoped_thread_context&) = delete;
    scoped_thread_context& operator=(const scoped_thread_context&) = delete;
    ~scoped_thread_context() {
        scoped_thread_context** link = &innermost();
        while (*link != nullptr && *link != this) link = &(*link)->outer_;
        if (*link != nullptr) *link = outer_;
    }

    static thread_context current() noexcept {
        return innermost() != nullptr ? innermost()->given_ : nullptr;
    }

private:
    /// A plain pointer, since a thread-local object would be gone when static destructors come here.
    static scoped_thread_context*& innermost() noexcept {
        thread_local scoped_thread_context* scope = nullptr;
        return scope;
    }

    thread_context given_;
    scoped_thread_context* outer_;
};

} // namespace yoke::detail

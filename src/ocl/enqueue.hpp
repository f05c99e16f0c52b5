#pragma once

#include "ocl/call.hpp"
#include "ocl/command_trace.hpp"
#include "yoke/ocl/queue.hpp"

/// Calls a clEnqueue function on a queue, adds the wait list and the event to its arguments, and returns
/// that.
#define YOKE_CL_ENQUEUE(function, ...) ::yoke::detail::enqueue_cl(#function, function, __VA_ARGS__)

/// YOKE_CL_ENQUEUE for a command that a trace shows as the `activity` of that name, which moves `bytes`.
#define YOKE_CL_TRACED(kind, bytes, function, ...)                                                           \
    ::yoke::detail::enqueue_traced(::yoke::detail::traced_command(::yoke::detail::activity::kind, bytes),    \
                                   #function, function, __VA_ARGS__)

namespace yoke::detail {

/// A wait list as the C API wants it, without its null events. A short one needs no allocation.
class raw_wait_list {
public:
    explicit raw_wait_list(ocl::wait_list after) {
        if (after.events().size() > few_.size()) many_.resize(after.events().size());
        cl_event* const raws = many_.empty() ? few_.data() : many_.data();
        for (const ocl::event& each : after.events())
            if (each) raws[size_++] = each.get();
    }

    cl_uint size() const { return size_; }
    const cl_event* data() const {
        if (size_ == 0) return nullptr;
        return many_.empty() ? few_.data() : many_.data();
    }

private:
    std::array<cl_event, 4> few_{};
    std::vector<cl_event> many_;
    cl_uint size_ = 0;
};

template <class Function, class... Arguments>
ocl::event enqueue_cl(const char* call, Function function, const ocl::queue& queue, ocl::wait_list after,
                      Arguments... arguments) {
    const raw_wait_list waits(after);
    cl_event made = nullptr;
    call_cl(call, function, queue.get(), arguments..., waits.size(), waits.data(), &made);
    return ocl::event::take(made);
}

template <class Function, class... Arguments>
ocl::event enqueue_traced(const traced_command& traced, const char* call, Function function,
                          const ocl::queue& queue, ocl::wait_list after, Arguments... arguments) {
    return traced(queue, enqueue_cl(call, function, queue, after, arguments...));
}

} // namespace yoke::detail

#include "yoke/ocl/event.hpp"

#include "base/fail.hpp"
#include "ocl/call.hpp"
#include "ocl/command_trace.hpp"

#include <bit>
#include <map>
#include <mutex>

namespace yoke::ocl {
namespace {

/// Callbacks that have not been called yet. PoCL calls none for an event that fails, so they are also claimed
/// by whoever sees the failure, and the driver gets only a number that is safe to use after that.
class pending_callbacks {
public:
    static pending_callbacks& all() {
        static auto* const list = new pending_callbacks;
        return *list;
    }

    std::uintptr_t add(cl_event raw, std::function<void(cl_int)> callback) {
        const std::lock_guard lock(mutex_);
        callbacks_.emplace(key(raw, ++last_number_), std::move(callback));
        return last_number_;
    }

    /// Removes the callbacks of `raw` with numbers in [first, last].
    std::vector<std::function<void(cl_int)>> claim(cl_event raw, std::uintptr_t first, std::uintptr_t last) {
        std::vector<std::function<void(cl_int)>> claimed;
        const std::lock_guard lock(mutex_);
        const auto end = callbacks_.upper_bound({raw, last});
        for (auto each = callbacks_.lower_bound({raw, first}); each != end; each = callbacks_.erase(each))
            claimed.push_back(std::move(each->second));
        return claimed;
    }

private:
    using key = std::pair<cl_event, std::uintptr_t>;
    std::mutex mutex_;
    std::map<key, std::function<void(cl_int)>> callbacks_;
    std::uintptr_t last_number_ = 0;
};

void CL_CALLBACK tell_status(cl_event raw, cl_int status, void* cookie) {
    const auto number = reinterpret_cast<std::uintptr_t>(cookie);
    for (const auto& callback : pending_callbacks::all().claim(raw, number, number))
        detail::call_back(callback, status);
}

void tell_failure(cl_event raw, cl_int status) {
    for (const auto& callback : pending_callbacks::all().claim(raw, 0, UINTPTR_MAX))
        detail::call_back(callback, status);
}

/// It takes no `driver_lock`, which a thread that waits for this very event may hold.
void end_user_event(cl_event raw, cl_int status) {
    constexpr const char* call = "clSetUserEventStatus";
    detail::refuse_during_exit(call);
    const cl_int code = clSetUserEventStatus(raw, status);
    if (code != CL_SUCCESS) detail::fail_cl(code, call, detail::describe_handle(raw));
}

} // namespace

event event::user(const context& owner) {
    return take(YOKE_CL_MAKE(clCreateUserEvent, owner.get()));
}

void event::complete() const {
    end_user_event(get(), CL_COMPLETE);
}

void event::fail(cl_int code) const {
    if (code >= 0) detail::fail<argument_error>("an event fails with a negative code, not with {}", code);
    end_user_event(get(), code);
    tell_failure(get(), code);
}

cl_int event::status() const {
    return *this ? info<CL_EVENT_COMMAND_EXECUTION_STATUS>() : CL_COMPLETE;
}

void event::wait() const {
    if (!*this) return;
    constexpr const char* call = "clWaitForEvents";
    detail::refuse_during_exit(call);
    const cl_event raw = get();
    const detail::traced_wait waiting(*this);
    const cl_int waited = [&] {
        const detail::driver_lock lock(raw);
        return clWaitForEvents(1, &raw);
    }();
    // The wait may succeed although the command failed, and only the status holds the cause.
    const cl_int ended = status();
    if (ended < 0) tell_failure(raw, ended);
    if (ended < 0 || waited != CL_SUCCESS)
        detail::fail_cl(ended < 0 ? ended : waited, call, detail::describe_handle(raw));
}

void event::on_done(std::function<void(cl_int)> callback) const {
    if (const cl_int now = status(); now <= CL_COMPLETE) return detail::call_back(callback, now);
    const std::uintptr_t number = pending_callbacks::all().add(get(), std::move(callback));
    try {
        YOKE_CL_CALL(clSetEventCallback, get(), CL_COMPLETE, tell_status, std::bit_cast<void*>(number));
    } catch (const error&) {
        pending_callbacks::all().claim(get(), number, number);
        throw;
    }
}

event_times event::times() const {
    return {info<CL_PROFILING_COMMAND_QUEUED>(), info<CL_PROFILING_COMMAND_SUBMIT>(),
            info<CL_PROFILING_COMMAND_START>(), info<CL_PROFILING_COMMAND_END>()};
}

void wait(wait_list events) {
    std::exception_ptr first;
    for (const event& each : events.events()) {
        try {
            each.wait();
        } catch (const error&) {
            if (!first) first = std::current_exception();
        }
    }
    if (first) std::rethrow_exception(first);
}

} // namespace yoke::ocl

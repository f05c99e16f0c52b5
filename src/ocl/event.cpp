#include "yoke/ocl/event.hpp"

#include "base/fail.hpp"
#include "ocl/call.hpp"

namespace yoke::ocl {
namespace {

using status_listener = std::function<void(cl_int)>;

void CL_CALLBACK tell_status(cl_event, cl_int status, void* listener) {
    const std::unique_ptr<status_listener> owned(static_cast<status_listener*>(listener));
    detail::call_back(*owned, status);
}

} // namespace

event event::user(const context& owner) {
    return take(YOKE_CL_MAKE(clCreateUserEvent, owner.get()));
}

void event::complete() const {
    YOKE_CL_CALL(clSetUserEventStatus, get(), CL_COMPLETE);
}

void event::fail(cl_int code) const {
    if (code >= 0) detail::fail<argument_error>("an event fails with a negative code, not with {}", code);
    YOKE_CL_CALL(clSetUserEventStatus, get(), code);
}

cl_int event::status() const {
    return *this ? info<CL_EVENT_COMMAND_EXECUTION_STATUS>() : CL_COMPLETE;
}

void event::wait() const {
    if (!*this) return;
    constexpr const char* call = "clWaitForEvents";
    detail::refuse_during_exit(call);
    const cl_event raw = get();
    const cl_int waited = clWaitForEvents(1, &raw);
    // The wait may succeed although the command failed, and only the status holds the cause.
    const cl_int ended = status();
    if (ended < 0 || waited != CL_SUCCESS)
        detail::fail_cl(ended < 0 ? ended : waited, call, detail::describe_handle(raw));
}

void event::on_done(std::function<void(cl_int)> callback) const {
    if (const cl_int now = status(); now <= CL_COMPLETE) return detail::call_back(callback, now);
    auto listener = std::make_unique<status_listener>(std::move(callback));
    YOKE_CL_CALL(clSetEventCallback, get(), CL_COMPLETE, tell_status, listener.get());
    std::ignore = listener.release(); // tell_status deletes it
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

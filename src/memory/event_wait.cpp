#include "memory/event_wait.hpp"

#include "memory/transfer_tuning.hpp"
#include "ocl/command_trace.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace yoke::detail {
namespace {

cl_int poll_until_done(const ocl::event& command, urgency need) {
    using std::chrono::microseconds;
    traced_wait waiting(command);
    waiting.will_see_status();
    const microseconds spin(need == urgency::eager ? transfer_tuning::eager_spin_microseconds
                                                   : transfer_tuning::relaxed_spin_microseconds);
    const auto start = std::chrono::steady_clock::now();
    cl_int status = command.status();
    for (; status > CL_COMPLETE; status = command.status()) {
        const auto waited =
            std::chrono::duration_cast<microseconds>(std::chrono::steady_clock::now() - start);
        if (waited > spin)
            std::this_thread::sleep_for(std::min(waited / 128, microseconds(10000)) + microseconds(1));
    }
    if (status == CL_COMPLETE) waiting.saw_success();
    return status;
}

} // namespace

cl_int await_event(const ocl::event& command, const device_facts& device, urgency need) noexcept {
    // A call can fail while the command runs on, and its memory must not be let go before it ends. So a
    // failure is believed only when the second way of waiting fails too.
    cl_int status = CL_COMPLETE;
    for (const bool polls : {device.kind != device_kind::cpu, device.kind == device_kind::cpu}) {
        try {
            if (polls) return poll_until_done(command, need);
            command.wait();
            return CL_COMPLETE;
        } catch (const ocl::error& failure) {
            status = failure.code();
        }
    }
    return status;
}

void flush_through(const ocl::queue& queue, const ocl::event& newest) noexcept {
    try {
        queue.flush();
    } catch (const ocl::error&) {
        await_event(newest, {.kind = device_kind::cpu}, urgency::eager); // the driver's own wait flushes too
    }
}

} // namespace yoke::detail

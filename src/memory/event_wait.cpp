#include "memory/event_wait.hpp"

#include "base/helper_threads.hpp"
#include "memory/interruptible_wait.hpp"
#include "memory/transfer_tuning.hpp"
#include "ocl/command_trace.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace yoke::detail {
namespace {

enum class long_wait { sleeps, gives_up };

/// Returns the last status seen, which is positive only if it gave up.
cl_int poll_status(const ocl::event& command, urgency need, long_wait rule) {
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
        if (waited <= spin) continue;
        if (rule == long_wait::gives_up) break;
        std::this_thread::sleep_for(std::min(waited / 128, microseconds(10000)) + microseconds(1));
    }
    if (status == CL_COMPLETE) waiting.saw_success();
    if (status > CL_COMPLETE) waiting.give_up();
    return status;
}

cl_int wait_in_driver(const ocl::event& command) {
    command.wait();
    return CL_COMPLETE;
}

} // namespace

cl_int await_event(const ocl::event& command, const device_facts& device, urgency need) noexcept {
    // NVIDIA's own wait keeps a core busy. Intel's GPU driver finds a hang only inside its own wait.
    const bool only_polls = device.nvidia_compute_capability != 0;
    try {
        if (device.kind == device_kind::cpu) return wait_in_driver(command);
        const cl_int status =
            poll_status(command, need, only_polls ? long_wait::sleeps : long_wait::gives_up);
        return status > CL_COMPLETE ? wait_in_driver(command) : status;
    } catch (const ocl::error& failure) {
        // A call can fail while the command runs on, and its memory must not be let go before it ends. So a
        // failure is believed only when the other way of waiting fails too.
        try {
            return failure.call() == "clWaitForEvents" ? poll_status(command, need, long_wait::sleeps)
                                                       : wait_in_driver(command);
        } catch (const ocl::error& second) {
            return second.code();
        }
    }
}

bool await_event_or_interruption(const ocl::event& command, const device_facts& device) noexcept {
    try {
        const urgency need = device.kind == device_kind::cpu ? urgency::relaxed : urgency::eager;
        if (poll_status(command, need, long_wait::gives_up) <= CL_COMPLETE) return true;
        if (is_interrupted()) return false;
        // A driver's own wait cannot be left, so a helper makes it.
        const auto ended = std::make_shared<std::promise<void>>();
        const std::future<void> end = ended->get_future();
        run_in_background([command, device, ended] {
            await_event(command, device, urgency::relaxed);
            ended->set_value();
        });
        while (end.wait_for(interruption_interval) != std::future_status::ready)
            if (is_interrupted()) return false;
    } catch (const std::exception&) {
        await_event(command, device, urgency::eager);
    }
    return true;
}

void wait_history::add(clock::time_point start, clock::time_point end) {
    const bool was_brief = end - start <= std::chrono::microseconds(transfer_tuning::eager_spin_microseconds);
    // So a kernel that is long every few launches keeps a core busy for a twentieth of the time at most.
    if (is_trusted_ && !was_brief) doubted_until_ = end + 19 * (end - start);
    is_trusted_ = was_brief && end >= doubted_until_;
}

void flush_through(const ocl::queue& queue, const ocl::event& newest) noexcept {
    try {
        queue.flush();
    } catch (const ocl::error&) {
        await_event(newest, {.kind = device_kind::cpu}, urgency::eager); // the driver's own wait flushes too
    }
}

} // namespace yoke::detail

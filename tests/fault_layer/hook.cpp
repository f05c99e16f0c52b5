#include "fault_layer/hook.hpp"

#include <algorithm>

namespace yoke::test::faults {

cl_icd_dispatch shaped{};

passing_call::passing_call(std::string_view name, call_arguments arguments)
    : name_(name), arguments_(std::move(arguments)) {
    if (arguments_.object == nullptr && arguments_.wait_list != nullptr && arguments_.wait_count != 0)
        arguments_.object = *arguments_.wait_list;
    if (arguments_.device == nullptr) arguments_.device = device_of(arguments_.object);
}

bool passing_call::blocks() const {
    const auto can_block = {"clEnqueueRead", "clEnqueueWrite", "clEnqueueMap", "clEnqueueSVMMap",
                            "clEnqueueSVMMemcpy"};
    return std::ranges::any_of(can_block, [&](const char* start) { return name_.starts_with(start); }) &&
           arguments_.numbers.front() != CL_FALSE;
}

std::optional<cl_int> passing_call::intercept() {
    const verdict decided = admit(name_, arguments_.device, arguments_.platform);
    if (decided.call != CL_SUCCESS) return decided.call;
    // A release is noted first, since another thread may get the same address as soon as it is done.
    if (name_.starts_with("clRelease") && arguments_.object != nullptr) note_release(arguments_.object);
    if (!name_.starts_with("clEnqueue")) return std::nullopt;
    if (!std::ranges::all_of(arguments_.buffers, place)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;

    command_failure_ = decided.command;
    if (command_failure_ == CL_SUCCESS) return std::nullopt;
    if (blocks()) return command_failure_;
    // These still run, or the driver's own books would be wrong.
    const auto needed = {"clEnqueueMap", "clEnqueueUnmap", "clEnqueueSVMFree", "clEnqueueBarrier"};
    if (std::ranges::any_of(needed, [&](const char* start) { return name_.starts_with(start); }))
        return std::nullopt;
    const cl_int status = driver.clEnqueueMarkerWithWaitList(arguments_.queue, arguments_.wait_count,
                                                             arguments_.wait_list, arguments_.event);
    if (status == CL_SUCCESS) succeeded(nullptr, handle::any);
    return status;
}

void passing_call::succeeded(const void* made, handle kind) const {
    if (kind != handle::any) note_reference(made, kind, arguments_.device);
    if (name_.starts_with("clRetain") && arguments_.object != nullptr)
        note_reference(arguments_.object, arguments_.kind, arguments_.device);
    if (!name_.starts_with("clEnqueue")) return;
    if (arguments_.event != nullptr) note_reference(*arguments_.event, handle::event, arguments_.device);
    note_command(arguments_.queue, arguments_.event, command_failure_);
}

} // namespace yoke::test::faults

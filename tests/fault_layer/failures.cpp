/// Decides which calls fail or wait.
#include "fault_layer/state.hpp"

#include <thread>

namespace yoke::test::faults {
namespace {

bool concerns(const fault& rule, std::string_view call, cl_device_id device, cl_platform_id platform) {
    const bool is_bookkeeping =
        call.starts_with("clRetain") || call.starts_with("clRelease") || call == "clSVMFree";
    return (rule.call.empty() ? !is_bookkeeping : rule.call == call) &&
           (rule.device == nullptr || rule.device == device) &&
           (rule.platform == nullptr || rule.platform == platform);
}

/// Counts the call against each rule that concerns it. Returns the code of one whose turn it is.
cl_int count_against(std::vector<fault>& rules, std::string_view call, cl_device_id device,
                     cl_platform_id platform) {
    cl_int code = CL_SUCCESS;
    for (fault& rule : rules) {
        if (!concerns(rule, call, device, platform)) continue;
        if (rule.nth > 1) {
            --rule.nth;
        } else if (rule.times > 0) {
            --rule.times;
            code = rule.code;
        }
    }
    return code;
}

} // namespace

verdict admit(std::string_view call, cl_device_id device, cl_platform_id platform) {
    if (device != nullptr) platform = platform_of(device);
    verdict result;
    std::chrono::milliseconds delay{};
    {
        const locked_state state;
        device_state& record = state->devices[device];
        ++record.calls[std::string(call)];
        if (const auto found = record.delays.find(call); found != record.delays.end()) delay = found->second;
        result.call = count_against(state->call_faults, call, device, platform);
        if (result.call == CL_SUCCESS && call.starts_with("clEnqueue"))
            result.command = count_against(state->command_faults, call, device, platform);
        if (result.call != CL_SUCCESS || result.command != CL_SUCCESS) ++state->fired;
    }
    std::this_thread::sleep_for(delay);
    return result;
}

void fail_call(const fault& which) {
    locked_state()->call_faults.push_back(which);
}

void fail_command(const fault& which) {
    locked_state()->command_faults.push_back(which);
}

std::size_t fired() {
    return locked_state()->fired;
}

void delay_call(const std::string& call, cl_device_id device, std::chrono::milliseconds delay) {
    change_devices(device, [&](device_state& record) { record.delays[call] = delay; });
}

void heal() {
    const locked_state state;
    state->call_faults.clear();
    state->command_faults.clear();
    for (auto& [device, record] : state->devices) {
        record.delays.clear();
        record.source_edits.clear();
        record.per_work_item = record.per_launch = {};
    }
}

} // namespace yoke::test::faults

/// Makes events tell of the failures and the slowness that the layer made up.
#include "fault_layer/state.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace yoke::test::faults {
namespace {

using event_callback = void (*)(cl_event, cl_int, void*);

thread_local std::size_t own_waits = 0;

live_object record_of(cl_event event) {
    const locked_state state;
    const live_object* record = state.find(event);
    return record == nullptr ? live_object{} : *record;
}

cl_int get_event_info(cl_event event, cl_event_info name, std::size_t room, void* out, std::size_t* size) {
    const cl_int status = driver.clGetEventInfo(event, name, room, out, size);
    if (status != CL_SUCCESS || name != CL_EVENT_COMMAND_EXECUTION_STATUS || out == nullptr) return status;
    auto& progress = *static_cast<cl_int*>(out);
    if (progress != CL_COMPLETE) return status;
    const live_object record = record_of(event);
    const bool is_hidden = !record.was_waited_for && locked_state()->hides_failures;
    progress = record.failure != CL_SUCCESS && is_hidden ? CL_SUBMITTED : record.failure;
    return status;
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
    ++own_waits;
    const cl_int status = driver.clWaitForEvents(count, events);
    for (cl_uint i = 0; events != nullptr && i < count; ++i)
        if (const locked_state state; live_object* record = state.find(events[i]))
            record->was_waited_for = true;
    const auto failed = [](cl_event event) { return record_of(event).failure != CL_SUCCESS; };
    if (status != CL_SUCCESS || std::none_of(events, events + count, failed)) return status;
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

cl_int finish_queue(cl_command_queue queue) {
    ++own_waits;
    const cl_int status = driver.clFinish(queue);
    const locked_state state;
    const live_object* const line = state.find(queue);
    const bool tells = line != nullptr && line->failure != CL_SUCCESS &&
                       state->devices[line->device].info.contains(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
    return tells ? CL_INVALID_COMMAND_QUEUE : status;
}

struct failing_callback {
    event_callback call;
    void* data;
    cl_int failure;
};

void report_failure(cl_event event, cl_int /*progress*/, void* data) {
    const std::unique_ptr<failing_callback> callback(static_cast<failing_callback*>(data));
    callback->call(event, callback->failure, callback->data);
}

cl_int set_event_callback(cl_event event, cl_int progress, event_callback call, void* data) {
    const cl_int failure = record_of(event).failure;
    if (failure == CL_SUCCESS) return driver.clSetEventCallback(event, progress, call, data);
    return driver.clSetEventCallback(event, progress, report_failure,
                                     new failing_callback{call, data, failure});
}

cl_int get_profiling_info(cl_event event, cl_profiling_info name, std::size_t room, void* out,
                          std::size_t* size) {
    const live_object record = record_of(event);
    if (record.failure != CL_SUCCESS) return CL_PROFILING_INFO_NOT_AVAILABLE;
    const cl_int status = driver.clGetEventProfilingInfo(event, name, room, out, size);
    if (status == CL_SUCCESS && out != nullptr && name <= CL_PROFILING_COMMAND_START)
        *static_cast<cl_ulong*>(out) -= record.slowed_by.count();
    return status;
}

} // namespace

void note_command(cl_command_queue queue, const cl_event* event, cl_int failure) {
    const locked_state state;
    live_object* line = state.find(queue);
    if (line == nullptr) return;
    if (failure != CL_SUCCESS) line->failure = failure;
    if (event != nullptr) state->objects[*event].failure = std::exchange(line->failure, CL_SUCCESS);
}

void hide_failures_until_waited_for() {
    locked_state()->hides_failures = true;
}

std::size_t waits_of_this_thread() {
    return own_waits;
}

void install_events(cl_icd_dispatch& table) {
    table.clFinish = finish_queue;
    table.clGetEventInfo = get_event_info;
    table.clWaitForEvents = wait_for_events;
    table.clSetEventCallback = set_event_callback;
    table.clGetEventProfilingInfo = get_profiling_info;
}

} // namespace yoke::test::faults

/// Queues, events, markers and barriers.
#include "platform/commands.hpp"
#include "platform/team_device.hpp"

namespace yoke::detail::icd {
namespace {

cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties properties) {
    const auto made = std::make_shared<queue_object>();
    made->context = context_object::from(context).shared_from_this();
    require_device(device);
    require((properties & ~queue_object::known_properties) == 0, CL_INVALID_VALUE);
    made->properties = properties;
    return made->hand_out();
}

cl_command_queue create_queue_with(cl_context context, cl_device_id device,
                                   const cl_queue_properties* given) {
    context_object::from(context);
    require_device(device);
    std::vector<cl_queue_properties> list = property_list(given, CL_INVALID_VALUE);
    cl_command_queue_properties properties = 0;
    for (std::size_t i = 0; i + 1 < list.size(); i += 2)
        if (list[i] == CL_QUEUE_PROPERTIES) properties = list[i + 1];
    constexpr cl_command_queue_properties on_device =
        CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    require((properties & on_device) != on_device, CL_INVALID_QUEUE_PROPERTIES);
    require(list.size() <= 1 || (list.size() == 3 && list[0] == CL_QUEUE_PROPERTIES), CL_INVALID_VALUE);
    const cl_command_queue made = create_queue(context, device, properties);
    queue_object::from(made).property_list = std::move(list);
    return made;
}

answer queue_info(cl_command_queue handle, cl_command_queue_info name) {
    queue_object& queue = queue_object::from(handle);
    switch (name) {
    case CL_QUEUE_CONTEXT:
        return queue.context->handle();
    case CL_QUEUE_DEVICE:
        return the_device();
    case CL_QUEUE_REFERENCE_COUNT:
        return queue.references();
    case CL_QUEUE_PROPERTIES:
        return queue.properties.load();
    case CL_QUEUE_PROPERTIES_ARRAY:
        return queue.property_list;
    case CL_QUEUE_DEVICE_DEFAULT:
        return cl_command_queue{};
    case CL_QUEUE_SIZE:
        throw refusal{CL_INVALID_COMMAND_QUEUE};
    default:
        throw refusal{CL_INVALID_VALUE};
    }
}

void flush_queue(cl_command_queue queue) {
    queue_object::from(queue).flush();
}

void release_queue(cl_command_queue queue) {
    flush_queue(queue);
    queue_object::release(queue);
}

void finish_queue(cl_command_queue queue) {
    command_request(queue, 0, nullptr, nullptr)
        .submit(CL_COMMAND_MARKER, command_manner::on_host, nullptr, CL_TRUE);
}

/// OpenCL 1.0's call, which NVIDIA's driver still honours. A change of order waits for all earlier commands.
void set_queue_property(cl_command_queue handle, cl_command_queue_properties which, cl_bool enables,
                        cl_command_queue_properties* before) {
    queue_object& queue = queue_object::from(handle);
    require((which & ~queue_object::known_properties) == 0, CL_INVALID_VALUE);
    const cl_command_queue_properties old = queue.properties;
    const cl_command_queue_properties changed = enables != CL_FALSE ? old | which : old & ~which;
    if (((old ^ changed) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) finish_queue(handle);
    queue.properties = changed;
    if (before != nullptr) *before = old;
}

void enqueue_marker(const command_request& request) {
    request.submit(CL_COMMAND_MARKER, command_manner::queued, nullptr);
}

void enqueue_barrier(const command_request& request) {
    request.submit(CL_COMMAND_BARRIER, command_manner::queued, nullptr);
}

void enqueue_old_marker(cl_command_queue queue, cl_event* event) {
    const command_request request(queue, 0, nullptr, event);
    require(event != nullptr, CL_INVALID_VALUE);
    enqueue_marker(request);
}

void enqueue_old_barrier(cl_command_queue queue) {
    enqueue_barrier({queue, 0, nullptr, nullptr});
}

std::span<const cl_event> events_of_one_context(cl_uint count, const cl_event* list) {
    require(count > 0 && list != nullptr, CL_INVALID_VALUE);
    for (const cl_event each : std::span(list, count))
        require(event_object::from(each).context == event_object::from(*list).context, CL_INVALID_CONTEXT);
    return {list, count};
}

void enqueue_old_wait(cl_command_queue queue, cl_uint count, const cl_event* list) {
    queue_object::from(queue);
    events_of_one_context(count, list);
    enqueue_barrier({queue, count, list, nullptr});
}

void wait_for_events(cl_uint count, const cl_event* list) {
    bool has_failed = false;
    for (const cl_event each : events_of_one_context(count, list))
        has_failed |= wait_until_ended(*event_object::from(each).shared_from_this()) < 0;
    require(!has_failed, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

cl_event create_user_event(cl_context context) {
    const auto made = std::make_shared<event_object>();
    made->context = context_object::from(context).shared_from_this();
    return made->hand_out();
}

void set_user_event(cl_event handle, cl_int status) {
    const std::shared_ptr<event_object> event = event_object::from(handle).shared_from_this();
    require(!event->queue, CL_INVALID_EVENT);
    require(status <= CL_COMPLETE, CL_INVALID_VALUE);
    end_user_event(*event, status);
}

void add_event_callback(cl_event handle, cl_int status, decltype(event_callback::call) call, void* data) {
    const std::shared_ptr<event_object> event = event_object::from(handle).shared_from_this();
    require(call != nullptr && status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE);
    call_at_status(*event, {status, call, data});
}

answer event_info(cl_event handle, cl_event_info name) {
    event_object& event = event_object::from(handle);
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
        return event.queue ? event.queue->handle() : nullptr;
    case CL_EVENT_CONTEXT:
        return event.context->handle();
    case CL_EVENT_COMMAND_TYPE:
        return event.type;
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return watched_status(event);
    case CL_EVENT_REFERENCE_COUNT:
        return event.references();
    default:
        throw refusal{CL_INVALID_VALUE};
    }
}

answer event_time(cl_event handle, cl_profiling_info name) {
    event_object& event = event_object::from(handle);
    require(event.times && watched_status(event) == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE);
    require(name >= CL_PROFILING_COMMAND_QUEUED && name <= CL_PROFILING_COMMAND_COMPLETE, CL_INVALID_VALUE);
    return event.times->read(name);
}

} // namespace

void add_queue_calls(cl_icd_dispatch& table) {
    table.clCreateCommandQueue = c_call<create_queue>;
    table.clCreateCommandQueueWithProperties = c_call<create_queue_with>;
    table.clRetainCommandQueue = c_call<queue_object::retain>;
    table.clReleaseCommandQueue = c_call<release_queue>;
    table.clGetCommandQueueInfo = c_call<queue_info>;
    table.clSetCommandQueueProperty = c_call<set_queue_property>;
    table.clFlush = c_call<flush_queue>;
    table.clFinish = c_call<finish_queue>;
    table.clEnqueueMarkerWithWaitList = c_command<enqueue_marker>;
    table.clEnqueueBarrierWithWaitList = c_command<enqueue_barrier>;
    table.clEnqueueMarker = c_call<enqueue_old_marker>;
    table.clEnqueueBarrier = c_call<enqueue_old_barrier>;
    table.clEnqueueWaitForEvents = c_call<enqueue_old_wait>;
    table.clWaitForEvents = c_call<wait_for_events>;
    table.clCreateUserEvent = c_call<create_user_event>;
    table.clSetUserEventStatus = c_call<set_user_event>;
    table.clSetEventCallback = c_call<add_event_callback>;
    table.clRetainEvent = c_call<event_object::retain>;
    table.clReleaseEvent = c_call<event_object::release>;
    table.clGetEventInfo = c_call<event_info>;
    table.clGetEventProfilingInfo = c_call<event_time>;
}

} // namespace yoke::detail::icd

/// Limits work-groups, slows kernels down and changes their text.
#include "fault_layer/state.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <thread>

namespace yoke::test::faults {
namespace {

std::size_t volume(const std::size_t* sizes, cl_uint rank) {
    return sizes == nullptr ? 0 : std::accumulate(sizes, sizes + rank, std::size_t{1}, std::multiplies());
}

cl_program create_program(cl_context context, cl_uint count, const char** pieces, const std::size_t* lengths,
                          cl_int* status) {
    cl_device_id device = device_of(context);
    const auto edits = locked_state()->devices[device].source_edits;
    if (edits.empty()) return driver.clCreateProgramWithSource(context, count, pieces, lengths, status);
    std::string source;
    for (cl_uint i = 0; i < count; ++i)
        source.append(pieces[i], lengths != nullptr && lengths[i] != 0 ? lengths[i] : std::strlen(pieces[i]));
    for (const auto& [text, replacement] : edits)
        if (const auto at = source.find(text); at != std::string::npos)
            source.replace(at, text.size(), replacement);
    const char* whole = source.c_str();
    return driver.clCreateProgramWithSource(context, 1, &whole, nullptr, status);
}

cl_int set_kernel_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
    cl_mem buffer = nullptr; // any other value of this size is never found among the live objects
    if (size == sizeof buffer && value != nullptr) std::memcpy(&buffer, value, size);
    if (const locked_state state; live_object* record = state.find(kernel)) record->arguments[index] = buffer;
    return driver.clSetKernelArg(kernel, index, size, value);
}

bool place_arguments(cl_kernel kernel) {
    std::map<cl_uint, cl_mem> arguments;
    if (const locked_state state; const live_object* record = state.find(kernel))
        arguments = record->arguments;
    return std::ranges::all_of(arguments, [](const auto& argument) { return place(argument.second); });
}

cl_int get_kernel_work_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                                  std::size_t room, void* out, std::size_t* size) {
    const cl_int status = driver.clGetKernelWorkGroupInfo(kernel, device, name, room, out, size);
    if (status != CL_SUCCESS || name != CL_KERNEL_WORK_GROUP_SIZE || out == nullptr) return status;
    if (device == nullptr) device = device_of(kernel);
    auto& items = *static_cast<std::size_t*>(out);
    items = std::min(items, locked_state()->devices[device].work_group);
    return status;
}

/// An event that completes `delay` after the queue has reached this point and `device` is free.
cl_event hold_back(cl_command_queue queue, cl_uint waits, const cl_event* list, device_state& device,
                   std::chrono::nanoseconds delay) {
    cl_context context = nullptr;
    driver.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, nullptr);
    cl_event gate = driver.clCreateUserEvent(context, nullptr);
    driver.clRetainEvent(gate);
    cl_event reached = nullptr;
    driver.clEnqueueMarkerWithWaitList(queue, waits, list, &reached);
    driver.clFlush(queue);
    std::thread([=, &device] {
        driver.clWaitForEvents(1, &reached);
        driver.clReleaseEvent(reached);
        const std::scoped_lock alone(device.busy);
        std::this_thread::sleep_for(delay);
        driver.clSetUserEventStatus(gate, CL_COMPLETE);
        driver.clReleaseEvent(gate);
    }).detach();
    return gate;
}

cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const std::size_t* offset,
                      const std::size_t* global, const std::size_t* local, cl_uint waits,
                      const cl_event* list, cl_event* event) {
    cl_device_id owner = device_of(queue);
    const std::size_t items = volume(global, rank);
    device_state* device = nullptr;
    std::chrono::nanoseconds delay{};
    {
        const locked_state state;
        device = &state->devices[owner];
        if (volume(local, rank) > device->work_group) return CL_INVALID_WORK_GROUP_SIZE;
        if (items > 0 && *std::max_element(global, global + rank) > device->global_size)
            return CL_INVALID_GLOBAL_WORK_SIZE;
        delay = device->per_launch + device->per_work_item * static_cast<std::int64_t>(items);
    }
    if (!place_arguments(kernel)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;

    cl_event gate = delay.count() == 0 ? nullptr : hold_back(queue, waits, list, *device, delay);
    const cl_int status = driver.clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local,
                                                        gate ? 1 : waits, gate ? &gate : list, event);
    if (gate != nullptr) driver.clReleaseEvent(gate);
    if (status != CL_SUCCESS) return status;
    const locked_state state;
    device->used.work_items += items;
    if (event != nullptr) state->objects[*event].slowed_by = delay;
    return status;
}

} // namespace

void slow_down(cl_device_id device, std::chrono::nanoseconds per_work_item,
               std::chrono::nanoseconds per_launch) {
    change_devices(device, [&](device_state& record) {
        record.per_work_item = per_work_item;
        record.per_launch = per_launch;
    });
}

void miscompile(cl_device_id device, const std::string& text, const std::string& replacement) {
    change_devices(device, [&](device_state& record) { record.source_edits[text] = replacement; });
}

void limit_work_group(cl_device_id device, std::size_t items) {
    set_info(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, items);
    set_info(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, std::array{items, items, items});
    limit_kernel_work_group(device, items);
}

void limit_kernel_work_group(cl_device_id device, std::size_t items) {
    change_devices(device, [&](device_state& record) { record.work_group = items; });
}

void limit_global_size(cl_device_id device, std::size_t items) {
    change_devices(device, [&](device_state& record) { record.global_size = items; });
}

void install_kernels(cl_icd_dispatch& table) {
    table.clCreateProgramWithSource = create_program;
    table.clSetKernelArg = set_kernel_argument;
    table.clGetKernelWorkGroupInfo = get_kernel_work_group_info;
    table.clEnqueueNDRangeKernel = enqueue_kernel;
}

} // namespace yoke::test::faults

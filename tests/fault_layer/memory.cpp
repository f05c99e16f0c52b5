/// Limits device memory and counts the bytes that move.
#include "fault_layer/state.hpp"

#include <algorithm>

namespace yoke::test::faults {
namespace {

bool take_memory(device_state& device, std::size_t bytes) {
    if (device.used.bytes_held + bytes > device.memory) return false;
    device.used.bytes_held += bytes;
    device.used.most_bytes_held = std::max(device.used.most_bytes_held, device.used.bytes_held);
    return true;
}

/// Takes the memory of a new buffer, unless that is left to its first use.
cl_int reserve(cl_device_id owner, std::size_t size, live_object& buffer) {
    const locked_state state;
    device_state& device = state->devices[owner];
    if (size > device.allocation) return CL_INVALID_BUFFER_SIZE;
    if (device.memory_refused == refused::at_first_use || buffer.bytes == 0) return CL_SUCCESS;
    buffer.placed = take_memory(device, buffer.bytes);
    return buffer.placed ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

void note_host_memory(live_object& buffer, const void* host, std::size_t size) {
    buffer.host_begin = reinterpret_cast<std::uintptr_t>(host);
    buffer.host_end = buffer.host_begin + size;
    const locked_state state;
    for (const auto& [object, other] : state->objects)
        if (other.host_begin < buffer.host_end && buffer.host_begin < other.host_end)
            ++state->overlapping_host_buffers;
}

void note_writer(cl_mem buffer, cl_command_queue queue) {
    const locked_state state;
    live_object* record = state.find(buffer);
    if (record == nullptr) return;
    record->writers.insert(queue);
    state->most_writing_queues = std::max(state->most_writing_queues, record->writers.size());
}

/// Whether the device keeps a copy of these bytes.
bool note_sharing(cl_device_id owner, const void* host, std::size_t size) {
    const locked_state state;
    device_state& device = state->devices[owner];
    if (!device.in_place) return false;
    device.used.host_buffers.emplace_back(static_cast<const std::byte*>(host), size);
    return reinterpret_cast<std::uintptr_t>(host) % device.in_place->start != 0 ||
           size % device.in_place->length != 0 || size > device.in_place->longest;
}

std::byte* original_of(cl_mem buffer) {
    const locked_state state;
    const live_object* record = state.find(buffer);
    return record == nullptr ? nullptr : record->copy_of;
}

void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                 std::size_t offset, std::size_t size, cl_uint waits, const cl_event* list, cl_event* event,
                 cl_int* status) {
    std::byte* const host = original_of(buffer);
    if (host == nullptr)
        return driver.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, waits, list, event,
                                         status);
    const cl_int read = flags != CL_MAP_READ
                            ? CL_MAP_FAILURE
                            : driver.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host + offset,
                                                         waits, list, event);
    if (status != nullptr) *status = read;
    return read == CL_SUCCESS ? host + offset : nullptr;
}

cl_int unmap(cl_command_queue queue, cl_mem buffer, void* mapped, cl_uint waits, const cl_event* list,
             cl_event* event) {
    if (original_of(buffer) != nullptr) return driver.clEnqueueMarkerWithWaitList(queue, waits, list, event);
    return driver.clEnqueueUnmapMemObject(queue, buffer, mapped, waits, list, event);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host, cl_int* status) {
    cl_device_id owner = device_of(context);
    live_object record{.bytes = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) != 0 ? 0 : size};
    if (const cl_int refusal = reserve(owner, size, record); refusal != CL_SUCCESS) {
        if (status != nullptr) *status = refusal;
        return nullptr;
    }
    if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
        note_host_memory(record, host, size);
        if (note_sharing(owner, host, size)) {
            record.copy_of = static_cast<std::byte*>(host);
            flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
        }
    }
    cl_mem buffer = driver.clCreateBuffer(context, flags, size, host, status);
    if (buffer != nullptr)
        locked_state()->objects[buffer] = record;
    else if (record.placed)
        locked_state()->devices[owner].used.bytes_held -= record.bytes;
    return buffer;
}

cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* status) {
    cl_mem buffer = driver.clCreateSubBuffer(parent, flags, type, region, status);
    if (buffer != nullptr) locked_state()->objects[buffer].parent = parent;
    return buffer;
}

cl_int count_bytes(cl_int status, cl_command_queue queue, std::size_t usage::* counter, std::size_t bytes) {
    cl_device_id device = device_of(queue);
    if (status == CL_SUCCESS) locked_state()->devices[device].used.*counter += bytes;
    return status;
}

cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, std::size_t offset,
                    std::size_t size, const void* host, cl_uint waits, const cl_event* list,
                    cl_event* event) {
    if (size > 1) note_writer(buffer, queue);
    return count_bytes(
        driver.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, waits, list, event), queue,
        &usage::bytes_written, size);
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, std::size_t offset,
                   std::size_t size, void* host, cl_uint waits, const cl_event* list, cl_event* event) {
    return count_bytes(
        driver.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host, waits, list, event), queue,
        &usage::bytes_read, size);
}

cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, std::size_t from_offset,
                   std::size_t to_offset, std::size_t size, cl_uint waits, const cl_event* list,
                   cl_event* event) {
    return count_bytes(
        driver.clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, waits, list, event), queue,
        &usage::bytes_copied, size);
}

/// The three commands on rectangles differ only in the types of their arguments.
template <auto Entry, std::size_t usage::* Counter, class Second, class... Rest>
cl_int move_rectangle(cl_command_queue queue, cl_mem buffer, Second second, const std::size_t* origin,
                      const std::size_t* other_origin, const std::size_t* region, Rest... rest) {
    if (Counter == &usage::bytes_written) note_writer(buffer, queue);
    const cl_int status = (driver.*Entry)(queue, buffer, second, origin, other_origin, region, rest...);
    return count_bytes(status, queue, Counter, status == CL_SUCCESS ? region[0] * region[1] * region[2] : 0);
}

} // namespace

bool place(cl_mem buffer) {
    const locked_state state;
    live_object* record = state.find(buffer);
    if (record != nullptr && record->parent != nullptr) record = state.find(record->parent);
    if (record == nullptr || record->placed || record->bytes == 0) return true;
    record->placed = take_memory(state->devices[record->device], record->bytes);
    return record->placed;
}

void limit_allocation(cl_device_id device, std::size_t bytes) {
    set_info(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong{bytes});
    change_devices(device, [&](device_state& record) { record.allocation = bytes; });
}

void limit_memory(cl_device_id device, std::size_t bytes, refused when) {
    set_info(device, CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong{bytes});
    change_devices(device, [&](device_state& record) {
        record.memory = bytes;
        record.memory_refused = when;
    });
}

void pose_as_integrated_gpu(cl_device_id device, const host_sharing& in_place) {
    set_info(device, CL_DEVICE_TYPE, cl_device_type{CL_DEVICE_TYPE_GPU});
    set_info(device, CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool{CL_TRUE});
    change_devices(device, [&](device_state& record) { record.in_place = in_place; });
}

std::size_t overlapping_host_buffers() {
    return locked_state()->overlapping_host_buffers;
}

std::size_t most_queues_writing_a_buffer() {
    return locked_state()->most_writing_queues;
}

void install_memory(cl_icd_dispatch& table) {
    table.clCreateBuffer = create_buffer;
    table.clCreateSubBuffer = create_sub_buffer;
    table.clEnqueueMapBuffer = map_buffer;
    table.clEnqueueUnmapMemObject = unmap;
    table.clEnqueueWriteBuffer = write_buffer;
    table.clEnqueueReadBuffer = read_buffer;
    table.clEnqueueCopyBuffer = copy_buffer;
    table.clEnqueueWriteBufferRect =
        move_rectangle<&cl_icd_dispatch::clEnqueueWriteBufferRect, &usage::bytes_written>;
    table.clEnqueueReadBufferRect =
        move_rectangle<&cl_icd_dispatch::clEnqueueReadBufferRect, &usage::bytes_read>;
    table.clEnqueueCopyBufferRect =
        move_rectangle<&cl_icd_dispatch::clEnqueueCopyBufferRect, &usage::bytes_copied>;
}

} // namespace yoke::test::faults

#include "fault_layer/state.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace yoke::test::faults {

cl_icd_dispatch driver{};

locked_state::locked_state() {
    // Never destroyed, since drivers and destructors still call while the process exits.
    static auto* const mutex = new std::mutex;
    static auto* const state = new layer_state;
    lock_ = std::unique_lock(*mutex);
    state_ = state;
}

live_object* locked_state::find(const void* object) const {
    const auto found = state_->objects.find(object);
    return found == state_->objects.end() ? nullptr : &found->second;
}

bool loaded() {
    return driver.clGetPlatformIDs != nullptr;
}

cl_device_id device_of(const void* object) {
    const locked_state state;
    const live_object* found = state.find(object);
    return found == nullptr ? nullptr : found->device;
}

cl_int answer(const void* value, std::size_t size, std::size_t room, void* out, std::size_t* size_out) {
    if (out != nullptr && room < size) return CL_INVALID_VALUE;
    if (out != nullptr && size != 0) std::memcpy(out, value, size);
    if (size_out != nullptr) *size_out = size;
    return CL_SUCCESS;
}

void note_reference(const void* object, handle kind, cl_device_id device) {
    const locked_state state;
    live_object& record = state->objects[object];
    record.kind = kind;
    record.device = device;
    ++record.references;
}

void note_release(const void* object) {
    const locked_state state;
    live_object* record = state.find(object);
    if (record == nullptr) {
        std::fprintf(stderr, "fault layer: %p was released more often than it was retained\n", object);
        std::abort();
    }
    if (--record->references != 0) return;
    if (record->placed) state->devices[record->device].used.bytes_held -= record->bytes;
    state->objects.erase(object);
}

std::size_t live_handles(handle kind) {
    const locked_state state;
    std::size_t count = 0;
    for (const auto& [object, record] : state->objects)
        if (kind == handle::any || record.kind == kind) ++count;
    return count;
}

std::size_t calls(const std::string& call, cl_device_id device) {
    const locked_state state;
    std::size_t sum = 0;
    for (const auto& [each, record] : state->devices)
        for (const auto& [name, count] : record.calls)
            if ((device == nullptr || each == device) && (call.empty() || name == call)) sum += count;
    return sum;
}

usage usage_of(cl_device_id device) {
    const locked_state state;
    usage sum;
    for (const auto& [each, record] : state->devices) {
        if (device != nullptr && each != device) continue;
        sum.bytes_written += record.used.bytes_written;
        sum.bytes_read += record.used.bytes_read;
        sum.bytes_copied += record.used.bytes_copied;
        sum.work_items += record.used.work_items;
        sum.bytes_held += record.used.bytes_held;
        sum.most_bytes_held += record.used.most_bytes_held;
        std::ranges::copy(record.used.host_buffers, std::back_inserter(sum.host_buffers));
    }
    return sum;
}

} // namespace yoke::test::faults

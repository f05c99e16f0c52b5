#pragma once

#include "fault_layer/faults.hpp"

#include <CL/cl_icd.h>

#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string_view>

namespace yoke::test::faults {

/// The calls below the layer.
extern cl_icd_dispatch driver;

/// An object to which the application holds references.
struct live_object {
    handle kind = handle::any;
    std::size_t references = 0;
    cl_device_id device = nullptr;
    std::size_t bytes = 0;         ///< A buffer's share of its device's memory,
    bool placed = false;           ///< and whether that has been taken yet.
    std::uintptr_t host_begin = 0; ///< Of a buffer over the host's memory.
    std::uintptr_t host_end = 0;
    std::byte* copy_of = nullptr;         ///< That memory, if the buffer is only a copy of it.
    std::set<cl_command_queue> writers;   ///< Of a buffer.
    bool was_waited_for = false;          ///< Of an event.
    cl_mem parent = nullptr;              ///< Of a sub-buffer.
    std::map<cl_uint, cl_mem> arguments;  ///< Of a kernel.
    cl_int failure = CL_SUCCESS;          ///< Of an event; for a queue, what its next event inherits.
    std::chrono::nanoseconds slowed_by{}; ///< Of an event.
    bool is_described = true;             ///< Of a program,
    bool is_misassembled = false;         ///< and whether its last build was made to fail.
};

struct device_state {
    std::map<cl_device_info, std::string> info;
    std::map<std::string, std::size_t, std::less<>> calls;
    std::map<std::string, std::chrono::milliseconds, std::less<>> delays;
    std::map<std::string, std::string> source_edits;
    bool flushes_subnormals = false;
    std::chrono::nanoseconds per_work_item{};
    std::chrono::nanoseconds per_launch{};
    std::mutex busy; ///< Held while a slowed kernel spends its extra time.
    std::size_t work_group = SIZE_MAX;
    std::size_t global_size = SIZE_MAX;
    std::size_t allocation = SIZE_MAX;
    std::size_t memory = SIZE_MAX;
    refused memory_refused = refused::at_creation;
    std::optional<host_sharing> in_place;
    usage used;
};

struct added_platform {
    std::string name;
    std::vector<cl_device_id> devices;
};

struct layer_state {
    std::vector<fault> call_faults;
    std::vector<fault> command_faults;
    std::size_t fired = 0;
    std::map<cl_device_id, device_state> devices; ///< Calls that belong to no device count under null.
    std::map<const void*, live_object> objects;
    std::list<added_platform> platforms; ///< Each one's address is its handle.
    bool shows_every_platform = false;
    bool hides_failures = false;
    std::size_t overlapping_host_buffers = 0;
    std::size_t most_writing_queues = 0;
};

/// The layer's state, locked for as long as this object lives. Drivers call back, so hold none while one
/// runs.
class locked_state {
public:
    locked_state();
    layer_state* operator->() const { return state_; }

    /// The record of `object`, or null if the application holds no reference to it.
    live_object* find(const void* object) const;

private:
    std::unique_lock<std::mutex> lock_;
    layer_state* state_;
};

/// The devices of every real platform, or just `device` if that is not null.
std::vector<cl_device_id> meant_by(cl_device_id device);

/// Applies `change` to the state of each device that `device` means.
template <class Change>
void change_devices(cl_device_id device, const Change& change) {
    for (cl_device_id each : meant_by(device)) change(locked_state()->devices[each]);
}

/// The device that an object belongs to, or null.
cl_device_id device_of(const void* object);

/// The platform that the application sees `device` on.
cl_platform_id platform_of(cl_device_id device);

/// The type that the application sees `device` as.
cl_device_type shown_type(cl_device_id device);

/// Answers a query in the way of the clGet...Info calls.
cl_int answer(const void* value, std::size_t size, std::size_t room, void* out, std::size_t* size_out);

/// What the layer makes of one call before the driver sees it.
struct verdict {
    cl_int call = CL_SUCCESS;
    cl_int command = CL_SUCCESS;
};

/// Counts the call, sleeps if it is delayed, and says whether it or its command is to fail.
verdict admit(std::string_view call, cl_device_id device, cl_platform_id platform);

void note_reference(const void* object, handle kind, cl_device_id device);
void note_release(const void* object);

/// Gives a lazily placed buffer its memory. Returns whether there was room.
bool place(cl_mem buffer);

/// Ends `event` with `failure`, or with one that an earlier command left on `queue`.
void note_command(cl_command_queue queue, const cl_event* event, cl_int failure);

/// Each of these replaces the calls in `table` that its part of the layer changes.
void install_platforms(cl_icd_dispatch& table);
void install_disguises(cl_icd_dispatch& table);
void install_memory(cl_icd_dispatch& table);
void install_kernels(cl_icd_dispatch& table);
void install_assembler(cl_icd_dispatch& table);
void install_events(cl_icd_dispatch& table);

} // namespace yoke::test::faults

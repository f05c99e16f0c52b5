/// Controls the fault layer: a real OpenCL layer that sits between the loader and the drivers.
/// A test program asks for it with `yoke_test(NAME FILE... FAULTS)`, and a test begins:
///
///     if (ran_with_faults()) return;
///     faults::fail_call({.call = "clBuildProgram", .device = faults::device(1), .times = faults::always});
///
/// yoke reads a device's properties once, so change those before its first use. Any thread may call.
#pragma once

#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace yoke::test {

/// As `ran_in_child`, with the layer loaded in the child, which then sees PoCL's platform alone. Fails the
/// test if the layer did not load; skips it if the loader knows no layers or there is no PoCL.
/// The self-test is off, so that its calls meet no fault and count nowhere, unless `settings` switch it on.
bool ran_with_faults(std::vector<std::string> settings = {});

namespace faults {

/// PoCL's device number `position`. Where a function takes a device, null means every device.
/// A call belongs to the device of its queue, or else to the first device of its context.
cl_device_id device(std::size_t position);

// ---- Failures and delays

inline constexpr std::size_t always = SIZE_MAX;

/// Picks calls, counting from when it is handed to the layer.
struct fault {
    std::string call;                  ///< Such as "clCreateBuffer". Empty: any but a retain or a release.
    cl_device_id device = nullptr;     ///< Only calls on this device.
    cl_platform_id platform = nullptr; ///< Only calls on this platform or its devices.
    std::size_t nth = 1;               ///< The first call to fail, from 1.
    std::size_t times = 1;             ///< How many fail from then on.
    cl_int code = CL_OUT_OF_RESOURCES;
};

/// The call returns the code and does not reach the driver.
void fail_call(const fault& which);

/// An enqueue call is accepted, but the command does nothing and its event ends with the code. As on real
/// drivers, `clFinish` and later commands succeed. A command with no event passes its failure to the queue's
/// next one that has one, and until then `clFinish` fails on a device that poses as NVIDIA's. A blocking
/// command returns the code.
void fail_command(const fault& which);

/// As with a hang on Intel's GPUs, a failed command seems to go on until someone waits for its event.
void hide_failures_until_waited_for();

/// How many failures of either kind have happened. A sweep over `nth` is over when this stops growing.
std::size_t fired();

/// Each such call first sleeps; for instance "clCreateContext" or "clBuildProgram".
void delay_call(const std::string& call, cl_device_id device, std::chrono::milliseconds delay);

/// Each kernel takes this much longer, by the host's clock and by profiling, and uses no processor for it.
/// The extra times of one device never overlap.
void slow_down(cl_device_id device, std::chrono::nanoseconds per_work_item,
               std::chrono::nanoseconds per_launch = {});

/// Like a faulty compiler, changes the first `text` in each later program's source to `replacement`.
void miscompile(cl_device_id device, const std::string& text, const std::string& replacement);

/// Reports no CL_FP_DENORM, and builds each later program with -cl-denorms-are-zero.
void flush_subnormals(cl_device_id device);

/// Ends all failures, delays, slowness and miscompiling. Limits, disguises and counts stay.
void heal();

// ---- Limits, which are both reported and enforced

void limit_work_group(cl_device_id device, std::size_t items);
void limit_kernel_work_group(cl_device_id device, std::size_t items);
/// For each dimension of a launch. No query tells of it.
void limit_global_size(cl_device_id device, std::size_t items);

void limit_allocation(cl_device_id device, std::size_t bytes);

enum class refused { at_creation, at_first_use };

/// Limits the sum of a device's live buffers, apart from those in host memory.
void limit_memory(cl_device_id device, std::size_t bytes, refused when = refused::at_creation);

// ---- Disguises, which are only reported

void set_info_bytes(cl_device_id device, cl_device_info name, const std::string& bytes);

/// For CL_DEVICE_NAME, CL_DRIVER_VERSION, CL_DEVICE_EXTENSIONS and other text.
inline void set_info(cl_device_id device, cl_device_info name, const std::string& text) {
    set_info_bytes(device, name, text + '\0');
}

/// For the rest. `T` must be the type that OpenCL gives the property.
template <class T>
    requires(!std::is_convertible_v<T, std::string>)
void set_info(cl_device_id device, cl_device_info name, const T& value) {
    set_info_bytes(device, name, std::string(reinterpret_cast<const char*>(&value), sizeof value));
}

/// Makes it a GPU that has its own memory.
void pose_as_discrete_gpu(cl_device_id device);

/// The buffers over host memory that a driver uses in place: by their start's alignment, and their length.
struct host_sharing {
    std::size_t start = 1;
    std::size_t length = 1;
    std::size_t longest = SIZE_MAX;
};

/// Makes it a GPU with the host's memory. Of any other such buffer it keeps a copy, which reaches the host
/// only by a map for reading.
void pose_as_integrated_gpu(cl_device_id device, const host_sharing& in_place);

/// Makes it a card of NVIDIA's that is too old for yoke's inline PTX.
inline void pose_as_nvidia(cl_device_id device) {
    pose_as_discrete_gpu(device);
    set_info(device, CL_DRIVER_VERSION, "580"); // on an old PoCL every launch has an event
    set_info(device, CL_DEVICE_EXTENSIONS, "cl_nv_device_attribute_query");
    set_info(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, cl_uint{5});
    set_info(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, cl_uint{0});
}

/// Makes it a card as ROCm shows one: named after its chip, and with no identity but AMD's own address.
void pose_as_rocm_card(cl_device_id device, const std::string& board, unsigned char bus);

/// Gives it a UUID of sixteen times `byte`.
void set_uuid(cl_device_id device, unsigned char byte);
void set_pci_address(cl_device_id device, cl_uint domain, cl_uint bus);
void hide_fp64(cl_device_id device);

/// Adds a platform, and moves `devices`, if any, to it.
cl_platform_id add_platform(const std::string& name, const std::vector<cl_device_id>& devices = {});

/// Undoes the hiding of platforms other than PoCL's.
void show_every_platform();

// ---- Counts since the process began

enum class handle { any, context, queue, memory, sampler, program, kernel, event, svm };

/// The objects to which the application holds a reference. Releasing one too often aborts the process.
std::size_t live_handles(handle kind = handle::any);

/// The calls of one name, or of any if `call` is empty, failed ones included.
std::size_t calls(const std::string& call = {}, cl_device_id device = nullptr);

/// This thread's calls of `clWaitForEvents` and `clFinish`.
std::size_t waits_of_this_thread();

struct usage {
    std::size_t bytes_written = 0; ///< By buffer writes, of ranges or rectangles.
    std::size_t bytes_read = 0;    ///< By such reads.
    std::size_t bytes_copied = 0;  ///< By such copies between buffers.
    std::size_t work_items = 0;
    std::size_t bytes_held = 0; ///< In live buffers, counted as by `limit_memory`.
    std::size_t most_bytes_held = 0;
    std::vector<std::span<const std::byte>> host_buffers; ///< All that one integrated GPU has made.
};

usage usage_of(cl_device_id device = nullptr);

/// Uses of memory that OpenCL leaves undefined: how many buffers were made over host memory that another live
/// buffer has, and the most queues that have written more than a byte to any one buffer.
std::size_t overlapping_host_buffers();
std::size_t most_queues_writing_a_buffer();

/// Has `change` called as the layer starts. That is the time to disguise devices from the OpenCL platform.
void call_at_start(void (*change)());

/// Whether the loader has put the layer in place, and whether it found PoCL below.
bool loaded();
bool found_pocl();

} // namespace faults
} // namespace yoke::test

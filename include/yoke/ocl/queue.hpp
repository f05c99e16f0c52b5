#pragma once

#include "yoke/ocl/buffer.hpp"
#include "yoke/ocl/event.hpp"
#include "yoke/ocl/image.hpp"
#include "yoke/ocl/kernel.hpp"

namespace yoke::ocl {

/// Host access to a buffer or image, valid once `ready` is complete and until `queue::unmap`.
struct mapping {
    void* data = nullptr;
    event ready;
    std::size_t row_pitch = 0; ///< For an image, the bytes from one row to the next.
    std::size_t slice_pitch = 0;
};

/// Where a box of rows and slices lies in linear memory. A pitch of 0 means that there are no gaps.
struct rect_layout {
    extent origin{}; ///< In bytes, rows and slices.
    std::size_t row_pitch = 0;
    std::size_t slice_pitch = 0;
};

/// A box of pixels. With no size, it reaches to the image's far corner.
struct image_region {
    extent origin{};
    extent size{};
};

/// Commands for one device. None blocks: each starts after the events in `after`, and host memory must stay
/// valid until the returned event is done. Sizes and offsets are in bytes; a command on none is a marker.
class YOKE_API queue : public handle<queue, cl_command_queue> {
public:
    queue() noexcept = default;
    /// `properties` may hold CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE and CL_QUEUE_PROFILING_ENABLE.
    queue(const ocl::context& owner, const ocl::device& target, cl_command_queue_properties properties = 0);

    ocl::context context() const { return ocl::context::retain(info<CL_QUEUE_CONTEXT>()); }
    ocl::device device() const { return ocl::device::retain(info<CL_QUEUE_DEVICE>()); }
    bool is_in_order() const {
        return !(info<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    }

    event write(const buffer& to, std::size_t offset, std::size_t bytes, const void* from,
                wait_list after = {}) const;
    event read(const buffer& from, std::size_t offset, std::size_t bytes, void* to,
               wait_list after = {}) const;
    event copy(const buffer& from, std::size_t from_offset, const buffer& to, std::size_t to_offset,
               std::size_t bytes, wait_list after = {}) const;

    /// Repeats `pattern`, which is copied at once. Its size is a power of two up to 128.
    event fill_bytes(const buffer& to, std::size_t offset, std::size_t bytes, const void* pattern,
                     std::size_t pattern_bytes, wait_list after = {}) const;
    template <class T>
        requires std::is_trivially_copyable_v<T>
    event fill(const buffer& to, std::size_t offset, std::size_t bytes, const T& value,
               wait_list after = {}) const {
        return fill_bytes(to, offset, bytes, &value, sizeof value, after);
    }

    mapping map(const buffer& memory, cl_map_flags access, std::size_t offset, std::size_t bytes,
                wait_list after = {}) const;
    event unmap(const buffer& memory, void* data, wait_list after = {}) const;

    /// Moves a buffer to this queue's device, or with CL_MIGRATE_MEM_OBJECT_HOST to the host.
    event migrate(const buffer& memory, cl_mem_migration_flags flags = 0, wait_list after = {}) const;

    /// Transfers of a box whose `size` is in bytes, rows and slices.
    event write_rect(const buffer& to, const rect_layout& to_layout, extent size, const void* from,
                     const rect_layout& from_layout = {}, wait_list after = {}) const;
    event read_rect(const buffer& from, const rect_layout& from_layout, extent size, void* to,
                    const rect_layout& to_layout = {}, wait_list after = {}) const;
    event copy_rect(const buffer& from, const rect_layout& from_layout, const buffer& to,
                    const rect_layout& to_layout, extent size, wait_list after = {}) const;

    /// Images. In host memory and in buffers, their rows have no gaps.
    event write(const image& to, const image_region& region, const void* from, wait_list after = {}) const;
    event read(const image& from, const image_region& region, void* to, wait_list after = {}) const;
    event copy(const image& from, const image_region& region, const image& to, extent to_origin,
               wait_list after = {}) const;
    event copy(const image& from, const image_region& region, const buffer& to, std::size_t to_offset,
               wait_list after = {}) const;
    event copy(const buffer& from, std::size_t from_offset, const image& to, const image_region& region,
               wait_list after = {}) const;
    /// `color` points to four ints or uints for a format of plain integers, and else to four floats.
    event fill(const image& to, const image_region& region, const void* color, wait_list after = {}) const;
    mapping map(const image& memory, cl_map_flags access, const image_region& region,
                wait_list after = {}) const;
    event unmap(const image& memory, void* data, wait_list after = {}) const;

    /// Shared virtual memory. These throw `unsupported` if the device has none, and `svm_migrate` also before
    /// OpenCL 2.1. Either side of a copy may be ordinary host memory.
    event svm_copy(const void* from, void* to, std::size_t bytes, wait_list after = {}) const;
    event svm_fill(void* to, std::size_t bytes, const void* pattern, std::size_t pattern_bytes,
                   wait_list after = {}) const;
    event svm_map(void* memory, std::size_t bytes, cl_map_flags access, wait_list after = {}) const;
    event svm_unmap(void* memory, wait_list after = {}) const;
    event svm_migrate(const void* memory, std::size_t bytes, cl_mem_migration_flags flags = 0,
                      wait_list after = {}) const;

    /// Runs `function` with the arguments that it has now.
    event launch(const kernel& function, const nd_range& range, wait_list after = {}) const;
    /// Runs `function` with the arguments that it has now, a little cheaper than `launch` does. Without an
    /// event, a failure while it runs may go unseen.
    void launch_without_event(const kernel& function, const nd_range& range, wait_list after = {}) const;

    /// Ends when `after` has, or if that is empty, when all earlier commands have.
    event marker(wait_list after = {}) const;
    /// A marker that also holds back all later commands.
    event barrier(wait_list after = {}) const;

    void flush() const;
    /// Blocks until every command has ended. Drivers report no failed command here: ask its event.
    void finish() const;
};

} // namespace yoke::ocl

#include "yoke/ocl/queue.hpp"

#include "base/fail.hpp"
#include "ocl/enqueue.hpp"
#include "ocl/support.hpp"
#include "ocl/workarounds/launch_turns.hpp"

namespace yoke::ocl {
namespace {

std::string describe_extent(const extent& sizes) {
    std::string text = sizes.rank == 0 ? "none" : std::to_string(sizes[0]);
    for (unsigned d = 1; d < sizes.rank; ++d) text += " x " + std::to_string(sizes[d]);
    return text;
}

const std::size_t* values_or_null(const extent& sizes) {
    return sizes.rank == 0 ? nullptr : sizes.values.data();
}

void end_turn_with(const event& launched, const std::function<void(cl_int)>& end_turn) {
    try {
        launched.on_done(end_turn);
    } catch (const error& refusal) { // the launch stands, so this is nothing to throw
        end_turn(refusal.code());
    }
}

enum class launch_event { wanted, unwanted };

event enqueue_launch(const queue& on, const kernel& function, const nd_range& range, wait_list after,
                     launch_event need) {
    constexpr const char* call = "clEnqueueNDRangeKernel";
    const unsigned rank = range.global.rank;
    if ((range.local.rank != 0 && range.local.rank != rank) ||
        (range.offset.rank != 0 && range.offset.rank != rank))
        detail::fail<argument_error>("the global size ({}), local size ({}) and offset ({}) differ in rank",
                                     describe_extent(range.global), describe_extent(range.local),
                                     describe_extent(range.offset));
    detail::refuse_during_exit(call);
    const detail::raw_wait_list waits(after);
    const std::function<void(cl_int)> end_turn = detail::wait_for_turn(on, function, range);
    cl_event made = nullptr;
    const detail::traced_command traced(detail::activity::kernel);
    const bool needs_event = need == launch_event::wanted || end_turn || traced.is_on();
    const cl_int code = detail::call_driver(clEnqueueNDRangeKernel, on.get(), function.get(), rank,
                                            values_or_null(range.offset), range.global.values.data(),
                                            values_or_null(range.local), waits.size(), waits.data(),
                                            needs_event ? &made : nullptr);
    if (code != CL_SUCCESS && end_turn) end_turn(code);
    if (code != CL_SUCCESS)
        detail::fail_cl(code, call,
                        fmt::format("{} (global size {}, local size {}) on {}",
                                    detail::describe_handle(function.get()), describe_extent(range.global),
                                    describe_extent(range.local), detail::describe_handle(on.get())));
    event launched = traced(on, event::take(made), &function);
    if (end_turn) end_turn_with(launched, end_turn);
    return launched;
}

/// Before OpenCL 2.1 a launch of no work-items is an error.
bool has_no_items(const extent& global) {
    for (unsigned d = 0; d < global.rank; ++d)
        if (global[d] == 0) return true;
    return false;
}

} // namespace

queue::queue(const ocl::context& owner, const ocl::device& target, cl_command_queue_properties properties) {
    const cl_bitfield missing = properties & ~target.info<CL_DEVICE_QUEUE_PROPERTIES>();
    if (missing & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        detail::refuse_call("clCreateCommandQueue", "out-of-order queues",
                            detail::describe_handle(target.get()));
    detail::driver_lock::learn_of(target);
    // The call that replaced this one in OpenCL 2.0 adds nothing for host queues, and older drivers lack it.
    *this = take(YOKE_CL_MAKE(clCreateCommandQueue, owner.get(), target.get(), properties));
}

event queue::write(const buffer& to, std::size_t offset, std::size_t bytes, const void* from,
                   wait_list after) const {
    if (bytes == 0) return marker(after);
    return YOKE_CL_TRACED(upload, bytes, clEnqueueWriteBuffer, *this, after, to.get(), CL_FALSE, offset,
                          bytes, from);
}

event queue::read(const buffer& from, std::size_t offset, std::size_t bytes, void* to,
                  wait_list after) const {
    if (bytes == 0) return marker(after);
    return YOKE_CL_TRACED(download, bytes, clEnqueueReadBuffer, *this, after, from.get(), CL_FALSE, offset,
                          bytes, to);
}

event queue::copy(const buffer& from, std::size_t from_offset, const buffer& to, std::size_t to_offset,
                  std::size_t bytes, wait_list after) const {
    if (bytes == 0) return marker(after);
    return YOKE_CL_TRACED(copy, bytes, clEnqueueCopyBuffer, *this, after, from.get(), to.get(), from_offset,
                          to_offset, bytes);
}

event queue::fill_bytes(const buffer& to, std::size_t offset, std::size_t bytes, const void* pattern,
                        std::size_t pattern_bytes, wait_list after) const {
    if (bytes == 0) return marker(after);
    return YOKE_CL_TRACED(fill, bytes, clEnqueueFillBuffer, *this, after, to.get(), pattern, pattern_bytes,
                          offset, bytes);
}

mapping queue::map(const buffer& memory, cl_map_flags access, std::size_t offset, std::size_t bytes,
                   wait_list after) const {
    if (bytes == 0) return {nullptr, marker(after)};
    const detail::raw_wait_list waits(after);
    const detail::traced_command traced(detail::activity::map);
    cl_event made = nullptr;
    void* const data = YOKE_CL_MAKE(clEnqueueMapBuffer, get(), memory.get(), CL_FALSE, access, offset, bytes,
                                    waits.size(), waits.data(), &made);
    return {data, traced(*this, event::take(made))};
}

event queue::unmap(const buffer& memory, void* data, wait_list after) const {
    if (!data) return marker(after);
    return YOKE_CL_TRACED(map, 0, clEnqueueUnmapMemObject, *this, after, memory.get(), data);
}

event queue::migrate(const buffer& memory, cl_mem_migration_flags flags, wait_list after) const {
    const cl_mem raw = memory.get();
    return YOKE_CL_TRACED(map, 0, clEnqueueMigrateMemObjects, *this, after, 1U, &raw, flags);
}

event queue::launch(const kernel& function, const nd_range& range, wait_list after) const {
    if (has_no_items(range.global)) return marker(after);
    return enqueue_launch(*this, function, range, after, launch_event::wanted);
}

void queue::launch_without_event(const kernel& function, const nd_range& range, wait_list after) const {
    if (has_no_items(range.global))
        marker(after);
    else
        enqueue_launch(*this, function, range, after, launch_event::unwanted);
}

event queue::marker(wait_list after) const {
    return YOKE_CL_ENQUEUE(clEnqueueMarkerWithWaitList, *this, after);
}

event queue::barrier(wait_list after) const {
    return YOKE_CL_ENQUEUE(clEnqueueBarrierWithWaitList, *this, after);
}

void queue::flush() const {
    YOKE_CL_CALL(clFlush, get());
}

void queue::finish() const {
    const detail::traced_wait waiting(*this);
    YOKE_CL_CALL(clFinish, get());
}

} // namespace yoke::ocl

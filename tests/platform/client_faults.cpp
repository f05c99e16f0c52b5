/// These need the fault layer between the platform and the drivers, and each suite a process of its own.
#include "fault_layer/faults.hpp"
#include "platform/client.hpp"

namespace client {
namespace {

namespace faults = yoke::test::faults;

constexpr std::size_t memory_cap = 8U << 20U;

/// The drivers enforce it, so a platform that went past YOKE_MEMORY_LIMIT would fail.
session& capped() {
    session& cl = shared();
    if (!faults::loaded()) throw std::runtime_error("the fault layer is not loaded");
    faults::limit_memory(nullptr, memory_cap);
    return cl;
}

/// `x` counts from 0. Returns the buffer that was written.
owned<cl_mem> expect_right_axpy(session& cl, const owned<cl_mem>& x, std::size_t count) {
    owned<cl_mem> y = cl.buffer(ints(count, 1));
    const auto axpy = cl.kernel("axpy");
    set_arguments(axpy, x, y, 2);
    cl.launch(axpy, count);
    EXPECT_TRUE(cl.read(y) == axpy_of(counting(count), ints(count, 1), 2));
    return y;
}

TEST(small_devices, stream_buffers_of_three_times_their_memory) {
    session& cl = capped();
    const std::size_t count = 3 * memory_cap / 4;
    const auto x = cl.buffer(counting(count));
    const auto y = expect_right_axpy(cl, x, count);
    const auto scatter = cl.kernel("scatter");
    set_arguments(scatter, x, y, static_cast<cl_int>(count - 1));
    EXPECT_EQ(clEnqueueNDRangeKernel(cl.queue, scatter, 1, nullptr, &count, nullptr, 0, nullptr, nullptr),
              CL_MEM_OBJECT_ALLOCATION_FAILURE);
    EXPECT_TRUE(cl.read(x) == counting(count));
}

TEST(small_devices, take_turns_with_buffers_and_keep_what_is_written_to_a_map) {
    session& cl = capped();
    const std::size_t count = memory_cap / 8 / 4;
    std::vector<owned<cl_mem>> buffers;
    std::vector<ints> model;
    buffers.reserve(24);
    model.reserve(24);
    for (cl_int i = 0; i < 24; ++i) buffers.push_back(cl.buffer(model.emplace_back(counting(count, i))));
    auto* const view = static_cast<cl_int*>(
        clEnqueueMapBuffer(cl.queue, buffers[0], CL_TRUE, CL_MAP_WRITE, 0, 4, 0, nullptr, nullptr, nullptr));
    ASSERT_NE(view, nullptr);
    *view = model[0][0] = 99;
    const auto axpy = cl.kernel("axpy");
    for (std::size_t i = 2; i < buffers.size(); ++i) {
        set_arguments(axpy, buffers[i - 1], buffers[i], 1);
        cl.launch(axpy, count);
        model[i] = axpy_of(model[i - 1], model[i], 1);
    }
    check(clEnqueueUnmapMemObject(cl.queue, buffers[0], view, 0, nullptr, nullptr));
    for (std::size_t i = 0; i < buffers.size(); ++i) EXPECT_TRUE(cl.read(buffers[i]) == model[i]) << i;
}

TEST(small_devices, leave_a_buffer_on_the_host_if_its_first_write_finds_no_memory) {
    session& cl = capped();
    const std::size_t refusals = faults::fired();
    for (const std::size_t count : {1001U, 100001U}) {
        const ints values = counting(count);
        const auto x = make(clCreateBuffer, cl.context, 0U, 4 * count, nullptr);
        faults::fail_call({.call = "clEnqueueWriteBuffer",
                           .times = faults::always,
                           .code = CL_MEM_OBJECT_ALLOCATION_FAILURE});
        EXPECT_EQ(
            clEnqueueWriteBuffer(cl.queue, x, CL_TRUE, 0, 4 * count, values.data(), 0, nullptr, nullptr),
            CL_SUCCESS);
        faults::heal();
        expect_right_axpy(cl, x, count);
    }
    EXPECT_GT(faults::fired(), refusals);
}

constexpr std::size_t allocation_cap = 2U << 20U;

session& with_small_allocations() {
    faults::call_at_start([] { faults::limit_allocation(nullptr, allocation_cap); });
    return shared();
}

cl_ulong largest_buffer(const session& cl) {
    return info<cl_ulong>(clGetDeviceInfo, cl.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
}

void expect_right_beyond_the_cap(session& cl) {
    expect_right_axpy(cl, cl.buffer(counting(3 * allocation_cap / 4)), 3 * allocation_cap / 4);
}

TEST(reported_sizes, bind_a_program_only_once_it_has_asked_and_serve_any_kernel) {
    session& cl = with_small_allocations();
    expect_right_beyond_the_cap(cl);
    ASSERT_EQ(largest_buffer(cl), allocation_cap);
    EXPECT_EQ(code_of(clCreateBuffer, cl.context, 0U, allocation_cap + 1, nullptr), CL_INVALID_BUFFER_SIZE);
    const std::size_t count = allocation_cap / 4;
    const auto x = cl.buffer(counting(count));
    const auto y = cl.buffer(ints(count, -1));
    const auto scatter = cl.kernel("scatter");
    set_arguments(scatter, x, y, static_cast<cl_int>(count));
    cl.launch(scatter, count);
    EXPECT_TRUE(cl.read(y) == counting(count));
}

TEST(reported_sizes_on_nvidia, bind_nobody_as_on_its_driver) {
    faults::call_at_start([] {
        faults::pose_as_nvidia(faults::device(0));
        // Chunks run on several queues here. Unless yoke knows of an old PoCL, that may abort.
        faults::set_info(faults::device(0), CL_DRIVER_VERSION, "3.1");
        faults::limit_allocation(nullptr, allocation_cap);
    });
    ASSERT_EQ(largest_buffer(shared()), allocation_cap);
    expect_right_beyond_the_cap(shared());
}

TEST(reported_sizes_with_large_buffers, are_the_hosts) {
    session& cl = with_small_allocations();
    const cl_ulong largest = largest_buffer(cl);
    EXPECT_GE(largest, 64 * allocation_cap);
    EXPECT_EQ(code_of(clCreateBuffer, cl.context, 0U, largest + 1, nullptr), CL_INVALID_BUFFER_SIZE);
    expect_right_beyond_the_cap(cl);
}

TEST(reported_sizes_with_no_large_buffers, bind_a_program_that_has_not_asked) {
    session& cl = with_small_allocations();
    EXPECT_NO_THROW(make(clCreateBuffer, cl.context, 0U, allocation_cap, nullptr));
    EXPECT_EQ(code_of(clCreateBuffer, cl.context, 0U, allocation_cap + 1, nullptr), CL_INVALID_BUFFER_SIZE);
}

/// Returns false if some call has failed. Else the result must be right.
bool job_succeeds(session& cl, cl_kernel axpy) {
    constexpr std::size_t count = 32768;
    const ints values = counting(count);
    const cl_int one = 1;
    const auto queue = cl.new_queue();
    try {
        const auto x = make(clCreateBuffer, cl.context, 0U, 4 * count, nullptr);
        const auto y = cl.buffer(ints(count));
        const auto z = make(clCreateBuffer, cl.context, 0U, 4 * count, nullptr);
        check(clEnqueueWriteBuffer(queue, x, CL_FALSE, 0, 4 * count, values.data(), 0, nullptr, nullptr));
        check(clEnqueueFillBuffer(queue, y, &one, 4, 0, 4 * count, 0, nullptr, nullptr));
        set_arguments(axpy, x, y, 1);
        cl.launch(axpy, count, queue);
        const std::size_t offset = 1;
        check(clEnqueueNDRangeKernel(queue, axpy, 1, &offset, &offset, nullptr, 0, nullptr, nullptr));
        check(clEnqueueCopyBuffer(queue, y, z, 0, 0, 4 * count, 0, nullptr, nullptr));
        ints expected = counting(count, 1);
        ++expected[1];
        EXPECT_TRUE(cl.read(z, queue) == expected);
        return true;
    } catch (const failure&) {
        clFinish(queue);
        return false;
    }
}

/// Likewise, over two queues of which one has profiling. Only events and a map tell how it went.
bool job_with_events_succeeds(session& cl, cl_kernel axpy) {
    constexpr std::size_t count = 32768;
    const std::array queues{cl.new_queue(), cl.new_queue(CL_QUEUE_PROFILING_ENABLE)};
    ints got(count);
    bool has_succeeded = true;
    try {
        const auto x = cl.buffer(counting(count));
        const auto y = cl.buffer(ints(count));
        set_arguments(axpy, x, y, 1);
        cl.launch(axpy, count, queues[0]);
        owned<cl_event> last = event_of(clEnqueueMarkerWithWaitList, queues[0], 0U, nullptr);
        cl_event raw = last;
        last = event_of(clEnqueueNDRangeKernel, queues[1], axpy, 1U, nullptr, &count, nullptr, 1U, &raw);
        check(clFlush(queues[1]));
        raw = last;
        const auto read =
            event_of(clEnqueueReadBuffer, queues[0], y, CL_FALSE, 0U, 4 * count, got.data(), 1U, &raw);
        raw = read;
        check(clWaitForEvents(1, &raw));
        EXPECT_TRUE(got == axpy_of(counting(count), ints(count), 2));
        EXPECT_LT(info<cl_ulong>(clGetEventProfilingInfo, last, CL_PROFILING_COMMAND_START),
                  info<cl_ulong>(clGetEventProfilingInfo, last, CL_PROFILING_COMMAND_END));
        cl_int code = CL_SUCCESS;
        void* const view =
            clEnqueueMapBuffer(queues[1], y, CL_TRUE, CL_MAP_WRITE, 4, 4, 0, nullptr, nullptr, &code);
        check(code);
        EXPECT_EQ(std::exchange(*static_cast<cl_int*>(view), -1), 2);
        check(clEnqueueUnmapMemObject(queues[1], y, view, 0, nullptr, nullptr));
        EXPECT_EQ(cl.read(y, queues[1])[1], -1);
    } catch (const failure&) {
        has_succeeded = false;
    }
    for (const owned<cl_command_queue>& each : queues) clFinish(each);
    return has_succeeded;
}

void sweep(void (*inject)(const faults::fault&), bool (*job)(session&, cl_kernel)) {
    session& cl = shared();
    ASSERT_TRUE(faults::loaded());
    const auto axpy = cl.kernel("axpy");
    ASSERT_TRUE(job(cl, axpy));
    std::size_t failures = 0;
    for (std::size_t nth = 1, fired = SIZE_MAX; std::exchange(fired, faults::fired()) != faults::fired();
         ++nth) {
        SCOPED_TRACE(nth);
        inject({.nth = nth});
        failures += job(cl, axpy) ? 0 : 1;
        faults::heal();
        ASSERT_TRUE(job(cl, axpy));
    }
    EXPECT_GT(failures, 4U);
}

TEST(fault_sweep, gives_a_code_or_the_right_result_when_any_call_fails) {
    sweep(faults::fail_call, job_succeeds);
    sweep(faults::fail_call, job_with_events_succeeds);
}

TEST(fault_sweep, gives_a_code_or_the_right_result_when_any_command_fails) {
    sweep(faults::fail_command, job_succeeds);
    sweep(faults::fail_command, job_with_events_succeeds);
}

/// There most kernels have no event.
TEST(fault_sweep_on_nvidia, gives_a_code_or_the_right_result) {
    faults::call_at_start([] { faults::pose_as_nvidia(faults::device(0)); });
    for (const auto job : {job_succeeds, job_with_events_succeeds}) sweep(faults::fail_command, job);
}

} // namespace
} // namespace client

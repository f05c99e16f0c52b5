/// Other tests trust the layer, so these check it through the plain C API.
#include "fault_layer/faults.hpp"

#include <gtest/gtest.h>

#include <array>
#include <future>

namespace yoke::test {
namespace {

using namespace std::chrono_literals;
using steady = std::chrono::steady_clock;

/// A context, a queue, and a kernel that adds one to each of 64 zeros.
struct rig {
    explicit rig(cl_device_id device) {
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
        queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, nullptr);
        const char* text = "kernel void add(global int* x) { x[get_global_id(0)] += 1; }";
        program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
        clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
        kernel = clCreateKernel(program, "add", nullptr);
        std::array<int, 64> zeros{};
        buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros.data(), nullptr);
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    }
    rig(const rig&) = delete;
    rig& operator=(const rig&) = delete;
    ~rig() {
        clFinish(queue);
        clReleaseMemObject(buffer);
        clReleaseKernel(kernel);
        clReleaseProgram(program);
        clReleaseCommandQueue(queue);
        clReleaseContext(context);
    }

    cl_int launch(cl_event* event = nullptr, std::size_t local = 8) const {
        const std::size_t global = 64;
        return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, &local, 0, nullptr, event);
    }

    int first() const {
        int value = -1;
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr);
        return value;
    }

    cl_int allocate(std::size_t bytes, cl_mem& made) const {
        cl_int status = CL_SUCCESS;
        made = clCreateBuffer(context, 0, bytes, nullptr, &status);
        return status;
    }

    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    cl_mem buffer;
};

cl_int status_of(cl_event event) {
    cl_int status = 1;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    return status;
}

TEST(fault_layer, fails_the_nth_call_of_a_kind_on_one_device) {
    if (ran_with_faults()) return;
    const rig healthy(faults::device(0));
    const rig faulty(faults::device(1));
    faults::fail_call({.call = "clEnqueueNDRangeKernel", .device = faults::device(1), .nth = 2});
    for (const cl_int expected : {CL_SUCCESS, CL_OUT_OF_RESOURCES, CL_SUCCESS}) {
        EXPECT_EQ(healthy.launch(), CL_SUCCESS);
        EXPECT_EQ(faulty.launch(), expected);
    }
    EXPECT_EQ(healthy.first(), 3);
    EXPECT_EQ(faulty.first(), 2);
    EXPECT_EQ(faults::fired(), 1U);
    EXPECT_EQ(faults::calls("clEnqueueNDRangeKernel"), 6U);
    EXPECT_EQ(faults::usage_of(faults::device(1)).work_items, 128U);
    EXPECT_EQ(faults::usage_of().bytes_read, 2 * sizeof(int));
}

TEST(fault_layer, fails_any_call_but_a_retain_or_release_until_healed) {
    if (ran_with_faults()) return;
    const rig device(faults::device(0));
    faults::fail_call({.times = faults::always, .code = CL_OUT_OF_HOST_MEMORY});
    cl_mem buffer = nullptr;
    EXPECT_EQ(device.allocate(4, buffer), CL_OUT_OF_HOST_MEMORY);
    EXPECT_EQ(clFinish(device.queue), CL_OUT_OF_HOST_MEMORY);
    EXPECT_EQ(clRetainKernel(device.kernel), CL_SUCCESS);
    EXPECT_EQ(clReleaseKernel(device.kernel), CL_SUCCESS);
    faults::heal();
    EXPECT_EQ(clFinish(device.queue), CL_SUCCESS);
}

TEST(fault_layer, a_command_that_fails_after_acceptance_shows_only_in_its_event) {
    if (ran_with_faults()) return;
    const rig device(faults::device(0));
    faults::fail_command({.call = "clEnqueueNDRangeKernel"});
    cl_event event = nullptr;
    ASSERT_EQ(device.launch(&event), CL_SUCCESS);
    std::promise<cl_int> told;
    const auto tell = [](cl_event, cl_int status, void* to) {
        static_cast<decltype(told)*>(to)->set_value(status);
    };
    clSetEventCallback(event, CL_COMPLETE, tell, &told);
    EXPECT_EQ(clFinish(device.queue), CL_SUCCESS);
    EXPECT_EQ(device.first(), 0);
    EXPECT_EQ(status_of(event), CL_OUT_OF_RESOURCES);
    EXPECT_EQ(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_EQ(told.get_future().get(), CL_OUT_OF_RESOURCES);
}

TEST(fault_layer, a_failed_command_with_no_event_fails_the_next_event) {
    if (ran_with_faults()) return;
    const rig device(faults::device(0));
    faults::fail_command({});
    cl_event next = nullptr;
    cl_event later = nullptr;
    device.launch();
    device.launch(&next);
    device.launch(&later);
    clFinish(device.queue);
    EXPECT_EQ(status_of(next), CL_OUT_OF_RESOURCES);
    EXPECT_EQ(status_of(later), CL_COMPLETE);
}

TEST(fault_layer, a_slow_device_takes_its_time_by_both_clocks) {
    if (ran_with_faults()) return;
    const rig device(faults::device(0));
    faults::slow_down(faults::device(0), 1ms, 6ms);
    const auto start = steady::now();
    cl_event event = nullptr;
    for (int i = 0; i < 3; ++i) device.launch(&event);
    EXPECT_EQ(device.first(), 3);
    EXPECT_GE(steady::now() - start, 3 * 70ms);
    cl_ulong began = 0;
    cl_ulong ended = 0;
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof began, &began, nullptr);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof ended, &ended, nullptr);
    EXPECT_GE(std::chrono::nanoseconds(ended - began), 70ms);
}

TEST(fault_layer, delays_a_call) {
    if (ran_with_faults()) return;
    const rig device(faults::device(0));
    faults::delay_call("clFlush", nullptr, 100ms);
    const auto start = steady::now();
    clFlush(device.queue);
    EXPECT_GE(steady::now() - start, 100ms);
}

TEST(fault_layer, reports_and_enforces_a_work_group_limit) {
    if (ran_with_faults()) return;
    faults::limit_work_group(nullptr, 12);
    const rig device(faults::device(2));
    std::size_t limit = 0;
    clGetKernelWorkGroupInfo(device.kernel, nullptr, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit,
                             nullptr);
    EXPECT_EQ(limit, 12U);
    EXPECT_EQ(device.launch(nullptr, 16), CL_INVALID_WORK_GROUP_SIZE);
    EXPECT_EQ(device.launch(nullptr, 8), CL_SUCCESS);
}

TEST(fault_layer, enforces_memory_limits_at_creation) {
    if (ran_with_faults()) return;
    faults::limit_allocation(nullptr, 1024);
    faults::limit_memory(nullptr, 2048);
    const rig device(faults::device(0));
    cl_mem held = nullptr;
    cl_mem more = nullptr;
    EXPECT_EQ(device.allocate(1025, held), CL_INVALID_BUFFER_SIZE);
    EXPECT_EQ(device.allocate(1024, held), CL_SUCCESS);
    EXPECT_EQ(device.allocate(1024, more), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    clReleaseMemObject(held);
    EXPECT_EQ(device.allocate(1024, more), CL_SUCCESS);
    EXPECT_EQ(faults::usage_of().most_bytes_held, 1024U + 256U);
}

TEST(fault_layer, enforces_a_memory_limit_at_first_use) {
    if (ran_with_faults()) return;
    faults::limit_memory(nullptr, 1024, faults::refused::at_first_use);
    const rig device(faults::device(0));
    cl_mem large = nullptr;
    ASSERT_EQ(device.allocate(1024, large), CL_SUCCESS);
    const int value = 1;
    EXPECT_EQ(clEnqueueWriteBuffer(device.queue, large, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
              CL_SUCCESS);
    EXPECT_EQ(device.launch(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    clReleaseMemObject(large);
    EXPECT_EQ(device.launch(), CL_SUCCESS);
}

TEST(fault_layer, counts_live_handles) {
    if (ran_with_faults()) return;
    cl_event event = nullptr;
    {
        const rig device(faults::device(0));
        device.launch(&event);
        clRetainEvent(event);
        EXPECT_EQ(faults::live_handles(), 6U);
    }
    clReleaseEvent(event);
    EXPECT_EQ(faults::live_handles(faults::handle::event), 1U);
    clReleaseEvent(event);
    EXPECT_EQ(faults::live_handles(), 0U);
}

TEST(fault_layer, moves_a_disguised_device_to_an_added_platform) {
    if (ran_with_faults()) return;
    cl_platform_id added = faults::add_platform("Added", {faults::device(1)});
    faults::pose_as_discrete_gpu(faults::device(1));
    std::array<cl_platform_id, 3> platforms{};
    cl_uint count = 0;
    clGetPlatformIDs(3, platforms.data(), &count);
    ASSERT_EQ(count, 2U);
    EXPECT_EQ(platforms[1], added);
    clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    EXPECT_EQ(count, 2U);
    cl_device_id gpu = nullptr;
    EXPECT_EQ(clGetDeviceIDs(added, CL_DEVICE_TYPE_GPU, 1, &gpu, nullptr), CL_SUCCESS);
    EXPECT_EQ(gpu, faults::device(1));
}

} // namespace
} // namespace yoke::test

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#include "platform/client.hpp"

#include <fstream>
#include <future>
#include <thread>

namespace client {
namespace {

owned<cl_event> fill_after(cl_command_queue queue, cl_mem memory, cl_int value, cl_event before = nullptr) {
    return event_of(clEnqueueFillBuffer, queue, memory, &value, 4U, 0U, 4U, before != nullptr ? 1U : 0U,
                    before != nullptr ? &before : nullptr);
}

cl_int wait_for(cl_event event) {
    return clWaitForEvents(1, &event);
}

TEST(queues, in_order_hold_all_behind_a_user_event) {
    session& cl = shared();
    const auto memory = cl.buffer({0});
    const auto gate = make(clCreateUserEvent, cl.context);
    const auto first = fill_after(cl.queue, memory, 1, gate);
    const auto second = fill_after(cl.queue, memory, 2);
    EXPECT_EQ(cl.read(memory, cl.new_queue()), ints{0});
    EXPECT_GT(status_of(second), CL_RUNNING);
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    check(wait_for(second));
    EXPECT_EQ(status_of(first), CL_COMPLETE);
    EXPECT_EQ(cl.read(memory), ints{2});
}

TEST(queues, change_their_properties_for_later_commands) {
    session& cl = shared();
    const auto queue = cl.new_queue();
    const auto memory = cl.buffer({0});
    const auto change = [&](cl_command_queue_properties which, cl_bool enables) {
        cl_command_queue_properties before = 99;
        check(clSetCommandQueueProperty(queue, which, enables, &before));
        return before;
    };
    const auto ask_for_time = [](cl_event event) {
        cl_ulong end = 0;
        return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
    };
    const auto gate = make(clCreateUserEvent, cl.context);
    const auto untimed = fill_after(queue, memory, 1, gate);
    EXPECT_EQ(change(CL_QUEUE_PROFILING_ENABLE, CL_TRUE), 0U);
    const auto timed = fill_after(queue, memory, 2);
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_EQ(change(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_TRUE), CL_QUEUE_PROFILING_ENABLE);
    EXPECT_EQ(status_of(timed), CL_COMPLETE);
    EXPECT_EQ(ask_for_time(untimed), CL_PROFILING_INFO_NOT_AVAILABLE);
    EXPECT_EQ(ask_for_time(timed), CL_SUCCESS);

    const auto second_gate = make(clCreateUserEvent, cl.context);
    const auto held = fill_after(queue, memory, 3, second_gate);
    change(CL_QUEUE_PROFILING_ENABLE, CL_FALSE);
    EXPECT_EQ(cl.read(memory, queue), ints{2});
    check(clSetUserEventStatus(second_gate, CL_COMPLETE));
    check(wait_for(held));
    EXPECT_EQ(ask_for_time(held), CL_SUCCESS);
    EXPECT_EQ(info<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES),
              CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    EXPECT_EQ(clSetCommandQueueProperty(queue, CL_QUEUE_ON_DEVICE, CL_TRUE, nullptr), CL_INVALID_VALUE);
}

TEST(queues, out_of_order_pass_a_held_command_but_no_barrier) {
    session& cl = shared();
    const auto queue = cl.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const auto memory = cl.buffer({0});
    const auto gate = make(clCreateUserEvent, cl.context);
    const auto held = fill_after(queue, memory, 1, gate);
    check(wait_for(fill_after(queue, memory, 2)));
    const auto marker = event_of(clEnqueueMarkerWithWaitList, queue, 0U, nullptr);
    EXPECT_EQ(cl.read(memory, queue), ints{2});
    check(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr));
    const auto last = fill_after(queue, memory, 3);
    EXPECT_GT(std::min(status_of(marker), status_of(last)), CL_RUNNING);
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(clFinish(queue));
    EXPECT_EQ(cl.read(memory), ints{3});
}

TEST(events, fail_with_the_user_event_that_they_wait_for) {
    session& cl = shared();
    const auto memory = cl.buffer({0});
    const auto gate = make(clCreateUserEvent, cl.context);
    const auto first = fill_after(cl.queue, memory, 1, gate);
    const auto second = fill_after(cl.new_queue(), memory, 2, first);
    check(clSetUserEventStatus(gate, -1));
    EXPECT_EQ(wait_for(second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_LT(status_of(first), 0);
    EXPECT_EQ(cl.read(memory), ints{0});
}

TEST(events, end_and_call_back_with_nobody_waiting) {
    session& cl = shared();
    const auto memory = cl.buffer({0});
    const auto polled = fill_after(cl.queue, memory, 1);
    check(clFlush(cl.queue));
    while (status_of(polled) > CL_COMPLETE) std::this_thread::yield();
    const auto gate = make(clCreateUserEvent, cl.context);
    static std::array<std::promise<cl_int>, 3> heard;
    for (const cl_int status : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED})
        check(clSetEventCallback(
            fill_after(cl.queue, memory, 2, gate), status,
            [](cl_event, cl_int now, void* data) {
                static_cast<std::promise<cl_int>*>(data)->set_value(now);
            },
            &heard[status]));
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    for (const cl_int status : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED})
        EXPECT_EQ(heard[status].get_future().get(), status);
}

TEST(events, have_times_in_the_order_of_their_queue) {
    session& cl = shared();
    const auto queue = cl.new_queue(CL_QUEUE_PROFILING_ENABLE);
    const auto memory = cl.buffer({0});
    const std::array events{fill_after(queue, memory, 1), fill_after(queue, memory, 2),
                            fill_after(cl.queue, memory, 3)};
    check(clFinish(queue));
    const auto time = [&](std::size_t event, cl_profiling_info name) {
        return info<cl_ulong>(clGetEventProfilingInfo, events[event], name);
    };
    EXPECT_TRUE(std::ranges::is_sorted(
        std::array{time(0, CL_PROFILING_COMMAND_QUEUED), time(0, CL_PROFILING_COMMAND_SUBMIT),
                   time(0, CL_PROFILING_COMMAND_START), time(0, CL_PROFILING_COMMAND_END),
                   time(1, CL_PROFILING_COMMAND_START), time(1, CL_PROFILING_COMMAND_END)}));
    check(clFinish(cl.queue));
    EXPECT_EQ(clGetEventProfilingInfo(events[2], CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
              CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST(queues, serve_many_threads_at_once) {
    session& cl = shared();
    constexpr std::size_t count = 32768;
    const auto x = cl.buffer(counting(count));
    std::vector<std::future<ints>> results;
    results.reserve(4);
    for (cl_int thread = 0; thread < 4; ++thread)
        results.push_back(std::async(std::launch::async, [&, thread, axpy = cl.kernel("axpy")] {
            const auto own = cl.new_queue();
            const cl_command_queue queue = thread < 2 ? cl.queue : own;
            const auto y = cl.buffer(ints(count));
            set_arguments(axpy, x, y, thread);
            ints values(count);
            for (int step = 0; step < 30; ++step) {
                check(clEnqueueWriteBuffer(queue, y, CL_FALSE, 0, 4 * count, values.data(), 0, nullptr,
                                           nullptr));
                cl.launch(axpy, count, queue);
                check(clEnqueueReadBuffer(queue, y, step % 7 == 0, 0, 4 * count, values.data(), 0, nullptr,
                                          nullptr));
            }
            check(clFinish(queue));
            return values;
        }));
    for (cl_int thread = 0; thread < 4; ++thread)
        EXPECT_EQ(results[thread].get(), axpy_of(counting(count), ints(count), 30 * thread));
}

/// A caller that is far ahead is held back, but not for commands that only it can let go.
TEST(queues, take_any_number_of_commands_behind_a_user_event) {
    session& cl = shared();
    const auto memory = cl.buffer({0});
    const auto gate = make(clCreateUserEvent, cl.context);
    const auto other = cl.new_queue();
    const auto first = fill_after(other, memory, 1, gate);
    fill_after(cl.queue, memory, 2, first);
    for (int i = 0; i < 5000; ++i) check(clEnqueueMarkerWithWaitList(cl.queue, 0, nullptr, nullptr));
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_EQ(cl.read(memory), ints{2});
}

TEST(events, may_let_go_a_blocked_thread_from_a_callback) {
    session& cl = shared();
    const auto memory = cl.buffer({0});
    const auto gate = make(clCreateUserEvent, cl.context);
    const auto start = make(clCreateUserEvent, cl.context);
    fill_after(cl.queue, memory, 2, gate);
    auto blocked = std::async(std::launch::async, [&] { return cl.read(memory); });
    const auto open = [](cl_event, cl_int, void* data) {
        clSetUserEventStatus(static_cast<cl_event>(data), CL_COMPLETE);
    };
    check(clSetEventCallback(fill_after(cl.new_queue(), memory, 1, start), CL_COMPLETE, open, gate.get()));
    check(clSetUserEventStatus(start, CL_COMPLETE));
    EXPECT_EQ(blocked.get(), ints{2});
}

TEST(events, have_ended_when_a_later_one_of_another_queue_that_names_them_has) {
    session& cl = shared();
    const auto x = cl.buffer(ints(1U << 20U));
    const auto y = cl.buffer({0});
    const cl_int one = 1;
    const auto first = event_of(clEnqueueFillBuffer, cl.queue, x, &one, 4U, 0U, 4U << 20U, 0U, nullptr);
    const cl_event raw = first;
    check(clEnqueueWriteBuffer(cl.new_queue(), y, CL_TRUE, 0, 4, &one, 1, &raw, nullptr));
    EXPECT_EQ(status_of(first), CL_COMPLETE);
}

std::size_t resident_bytes() {
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return 4096 * pages;
}

/// Calls `step(axpy, x, y, done)`, which must launch `axpy` once among that many commands, and never waits.
template <class Step>
void expect_bounded_memory(cl_command_queue queue, std::size_t commands_in_step, const Step& step) {
    session& cl = shared();
    const std::size_t commands = std::getenv("YOKE_TEST_LARGE") != nullptr ? 1'000'000 : 100'000;
    const auto x = cl.buffer({1});
    const auto y = cl.buffer({0});
    const auto axpy = cl.kernel("axpy");
    set_arguments(axpy, x, y, 1);
    std::size_t early = 0;
    for (std::size_t done = 0; done < commands; done += commands_in_step) {
        step(axpy, x, y, done);
        if (done == 30'000) early = resident_bytes();
    }
    EXPECT_LT(resident_bytes(), early + (8U << 20U));
    EXPECT_EQ(cl.read(y, queue), ints{static_cast<cl_int>(commands / commands_in_step)});
}

TEST(long_loop, of_launches_with_no_event_holds_bounded_memory) {
    session& cl = shared();
    expect_bounded_memory(cl.queue, 1, [&](cl_kernel axpy, auto&&...) { cl.launch(axpy, 1); });
}

TEST(long_loop, of_timed_launches_with_callbacks_holds_bounded_memory) {
    const auto queue = shared().new_queue(CL_QUEUE_PROFILING_ENABLE);
    expect_bounded_memory(queue, 1, [&](cl_kernel axpy, auto&&...) {
        const auto launch = event_of(clEnqueueTask, queue, axpy, 0U, nullptr);
        check(clSetEventCallback(launch, CL_COMPLETE, [](cl_event, cl_int, void*) {}, nullptr));
    });
}

/// Each event is released only after the next one has named it.
TEST(long_loop, of_mixed_commands_holds_bounded_memory) {
    session& cl = shared();
    owned<cl_event> last = event_of(clEnqueueMarkerWithWaitList, cl.queue, 0U, nullptr);
    expect_bounded_memory(cl.queue, 4, [&](cl_kernel axpy, cl_mem x, cl_mem y, std::size_t done) {
        const cl_event before = last;
        static cl_int seen = 0;
        if (done % 4096 == 0)
            check(clEnqueueReadBuffer(cl.queue, y, CL_FALSE, 0, 4, &seen, 0, nullptr, nullptr));
        cl.launch(axpy, 1);
        check(clEnqueueBarrierWithWaitList(cl.queue, 1, &before, nullptr));
        last = fill_after(cl.queue, x, 1);
        last = event_of(clEnqueueMarkerWithWaitList, cl.queue, 0U, nullptr);
    });
}

} // namespace
} // namespace client

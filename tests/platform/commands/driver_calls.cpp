#include "platform/commands/layered.hpp"

#include <map>
#include <thread>

namespace client {
namespace {

using call_counts = std::map<std::string, std::size_t>;

/// The names leave out "cl". All calls that are not among them count as "other".
template <class Action>
call_counts calls_of(const Action& action) {
    const auto so_far = [] {
        call_counts all{{"other", faults::calls()}};
        for (const std::string name :
             {"SetKernelArg", "EnqueueNDRangeKernel", "CreateBuffer", "EnqueueWriteBuffer",
              "EnqueueReadBuffer", "EnqueueMarkerWithWaitList", "Flush", "Finish", "ReleaseEvent",
              "RetainEvent", "GetEventInfo", "WaitForEvents"})
            all["other"] -= all[name] = faults::calls("cl" + name);
        return all;
    };
    call_counts made = so_far();
    action();
    for (const auto& [name, count] : so_far()) made[name] = count - made[name];
    std::erase_if(made, [](const auto& each) { return each.second == 0; });
    return made;
}

constexpr std::size_t launches = 200;

counters warm_counters(session& cl) {
    counters job(cl);
    job.step(cl.queue);
    EXPECT_EQ(cl.read(job.y), ints(job.count, 1));
    return job;
}

/// The loop sets every argument each time, but changes only the number.
void expect_only_the_applications_calls(session& cl) {
    const counters job = warm_counters(cl);
    const auto loop = [&] {
        for (cl_int i = 0; i < cl_int{launches}; ++i) {
            set_arguments(job.axpy, job.x, job.y, 2 * (i % 2));
            job.step(cl.queue);
        }
    };
    EXPECT_EQ(calls_of(loop), (call_counts{{"SetKernelArg", launches}, {"EnqueueNDRangeKernel", launches}}));
    EXPECT_EQ(calls_of([&] { check(clFlush(cl.queue)); }), (call_counts{{"Flush", 1}}));
    EXPECT_EQ(cl.read(job.y), ints(job.count, 1 + launches));
}

TEST(calls_on_nvidia, of_a_launch_are_the_applications) {
    expect_only_the_applications_calls(on_nvidia());
}

TEST(calls_on_nvidia, of_a_launch_with_an_event_are_the_applications) {
    session& cl = on_nvidia();
    const counters job = warm_counters(cl);
    const auto loop = [&] {
        for (std::size_t i = 0; i < launches; ++i) job.step_with_event(cl.queue);
    };
    EXPECT_EQ(calls_of(loop), (call_counts{{"EnqueueNDRangeKernel", launches}, {"ReleaseEvent", launches}}));
    EXPECT_EQ(cl.read(job.y), ints(job.count, 1 + launches));
}

TEST(calls_on_nvidia, of_a_long_loop_have_one_event_for_256_launches) {
    session& cl = on_nvidia();
    const counters job = warm_counters(cl);
    call_counts made = calls_of([&] {
        for (std::size_t i = 0; i < 4096; ++i) job.step(cl.queue);
    });
    EXPECT_LE(made["RetainEvent"] + made["ReleaseEvent"] + made["Flush"], 4 * 4096 / 256);
    EXPECT_EQ(made["EnqueueMarkerWithWaitList"] + made["other"], 0U);
    EXPECT_EQ(cl.read(job.y), ints(job.count, 1 + 4096));
}

TEST(calls_on_nvidia, of_launches_that_were_held_back_have_one_flush) {
    session& cl = on_nvidia();
    const counters job = warm_counters(cl);
    const cl_event gate = clCreateUserEvent(cl.context, nullptr);
    check(clEnqueueBarrierWithWaitList(cl.queue, 1, &gate, nullptr));
    for (std::size_t i = 0; i < launches; ++i) job.step(cl.queue);
    call_counts made = calls_of([&] {
        check(clSetUserEventStatus(gate, CL_COMPLETE));
        check(clFinish(cl.queue));
    });
    check(clReleaseEvent(gate));
    EXPECT_EQ(made["EnqueueNDRangeKernel"], launches);
    EXPECT_LE(made["Flush"], 3U); // with those of the wait
    EXPECT_EQ(cl.read(job.y), ints(job.count, 1 + launches));
}

TEST(calls_on_nvidia, of_a_launch_that_is_read_back_wait_once) {
    session& cl = on_nvidia();
    const counters job = warm_counters(cl);
    call_counts made = calls_of([&] {
        job.step(cl.queue);
        EXPECT_EQ(cl.read(job.y), ints(job.count, 2));
    });
    made.erase("GetEventInfo"); // which is how it waits
    EXPECT_EQ(made, (call_counts{{"EnqueueNDRangeKernel", 1},
                                 {"EnqueueReadBuffer", 1},
                                 {"Flush", 1},
                                 {"RetainEvent", 1},
                                 {"ReleaseEvent", 2}}));
}

/// A second queue, a trial of the new block or a wait would each show. Only a blocking call has ended at the
/// first question.
TEST(calls_on_nvidia, of_early_transfers_are_the_applications) {
    session& cl = on_nvidia();
    check(clFinish(cl.queue));
    const ints values = counting(300000);
    const std::size_t bytes = values.size() * sizeof(cl_int);
    const auto fresh = make(clCreateBuffer, cl.context, 0U, bytes, nullptr);
    const auto with_an_event = [](call_counts calls) {
        calls.insert({{"Flush", 1}, {"RetainEvent", 1}, {"GetEventInfo", 2}, {"ReleaseEvent", 2}});
        return calls;
    };
    const auto write = [&] {
        check(clEnqueueWriteBuffer(cl.queue, fresh, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr));
    };
    EXPECT_EQ(calls_of(write), with_an_event({{"CreateBuffer", 1}, {"EnqueueWriteBuffer", 1}}));
    for (const std::size_t count : {values.size() - 7, std::size_t{1000}}) {
        ints got(count);
        const auto read = [&] {
            check(clEnqueueReadBuffer(cl.queue, fresh, CL_TRUE, 7 * sizeof(cl_int), count * sizeof(cl_int),
                                      got.data(), 0, nullptr, nullptr));
        };
        EXPECT_EQ(calls_of(read), with_an_event({{"EnqueueReadBuffer", 1}}));
        EXPECT_TRUE(got == counting(count, 7));
    }
}

TEST(calls_on_nvidia, let_a_wait_for_an_event_end_before_later_kernels) {
    session& cl = on_nvidia();
    const counters job = warm_counters(cl);
    const healer at_end;
    const auto first = job.step_with_event(cl.queue);
    faults::slow_down(nullptr, {}, std::chrono::milliseconds(500));
    const auto second = job.step_with_event(cl.queue);
    check(wait_for(first));
    EXPECT_GT(status_of(second), CL_COMPLETE);
    check(wait_for(second));
}

TEST(calls_on_nvidia, still_tell_of_a_kernel_that_failed_with_no_event) {
    session& cl = on_nvidia();
    for (const int finishes_before : {0, 5}) { // after brief waits the driver's own is used
        const auto queue = cl.new_queue();
        const counters job = warm_counters(cl);
        for (int i = 0; i < finishes_before; ++i) {
            job.step(queue);
            check(clFinish(queue));
        }
        faults::fail_command({.call = "clEnqueueNDRangeKernel"});
        job.step(queue);
        job.step(queue);
        EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
        EXPECT_EQ(clFinish(queue), CL_SUCCESS);
        EXPECT_THROW(cl.read(job.y, queue), failure);
    }
}

TEST(calls_elsewhere, of_a_launch_are_the_applications) {
    expect_only_the_applications_calls(shared());
}

TEST(calls_elsewhere, ask_each_kernel_once_how_it_ended) {
    session& cl = shared();
    const counters job = warm_counters(cl);
    const auto loop = [&] {
        for (std::size_t i = 0; i < launches; ++i) job.step_with_event(cl.queue);
        check(clFinish(cl.queue));
    };
    EXPECT_EQ(calls_of(loop), (call_counts{{"EnqueueNDRangeKernel", launches},
                                           {"GetEventInfo", launches + 1},
                                           {"RetainEvent", 1},
                                           {"WaitForEvents", 1},
                                           {"ReleaseEvent", launches + 1}}));
}

/// A team of equals times a launch now and then, and a helper waits for that one.
TEST(calls_on_equal_devices, of_a_small_launch_go_to_the_lead_alone) {
    session& cl = shared();
    const counters job = warm_counters(cl);
    for (std::size_t i = 0; i < 1100; ++i) job.step(cl.queue);
    check(clFinish(cl.queue));
    for (int look = 0; look < 60'000 && faults::live_handles(faults::handle::event) != 0; ++look)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    ASSERT_EQ(faults::live_handles(faults::handle::event), 0U) << "the helper has let go of its event";
    call_counts made = calls_of([&] {
        for (std::size_t i = 0; i < launches; ++i) job.step(cl.queue);
    });
    EXPECT_EQ(made, (call_counts{{"EnqueueNDRangeKernel", launches}}));
    EXPECT_EQ(cl.read(job.y), ints(job.count, 1101 + launches));
}

TEST(calls_elsewhere, fail_the_later_events_of_a_queue_until_a_call_has_told) {
    session& cl = shared();
    const counters job = warm_counters(cl);
    const counters other = warm_counters(cl);
    const auto before = other.step_with_event(cl.queue);
    faults::fail_command({.call = "clEnqueueNDRangeKernel"});
    job.step(cl.queue);
    const auto after = event_of(clEnqueueMarkerWithWaitList, cl.queue, 0U, nullptr);
    const cl_event raw = after;
    const auto second_queue = cl.new_queue();
    cl_int seen = 0;
    EXPECT_EQ(clEnqueueReadBuffer(second_queue, other.y, CL_TRUE, 0, 4, &seen, 1, &raw, nullptr),
              CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_EQ(status_of(before), CL_COMPLETE);
    EXPECT_LT(status_of(after), 0);
    EXPECT_EQ(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
    other.step(cl.queue);
    EXPECT_EQ(cl.read(other.y), ints(other.count, 3));
    EXPECT_EQ(clFinish(second_queue), CL_SUCCESS);
}

} // namespace
} // namespace client

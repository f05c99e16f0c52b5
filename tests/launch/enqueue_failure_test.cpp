/// Where the failure of a queued launch shows, and what it spoils.
#include "fault_layer/faults.hpp"
#include "launch/queued_plate.hpp"

namespace yoke::test {
namespace {

TEST(enqueue, a_failure_is_not_lost_behind_a_refusal_a_copy_or_a_lack_of_memory) {
    if (ran_with_faults()) return;
    const team two = weighted_workers({1, 1});
    const team one = two[0];
    const array<float> x(one, std::vector(64, 1.0F));
    array<float> y(one, 64);
    const auto spoil_y = [&] {
        y = array<float>(one, 64);
        y.wait();
        faults::fail_command({.call = "clEnqueueNDRangeKernel"});
        enqueue(one, saxpy(), grid(64).local(8), 2, in(x).split(), inout(y).split());
    };
    const array<float> a(two, std::vector(64, 1.0F));
    array<float> b = a + 1;
    run(two, saxpy(), grid(64).local(8), 2, in(a).split(), inout(b).split());

    spoil_y();
    faults::fail_call({.call = "clEnqueueNDRangeKernel", .device = faults::device(1)});
    enqueue(two, saxpy(), grid(64).local(8), 2, in(a).split(), inout(b).split());
    EXPECT_TRUE(throws<launch_error>([&] { two.wait(); }));

    spoil_y();
    const array<float> moved = y.to(two[1]);
    two[1].queue().finish();
    EXPECT_TRUE(throws<launch_error>([&] { one.wait(); }));
    EXPECT_TRUE(throws<launch_error>([&] { return moved.to_vector(); }));

    spoil_y();
    const array<float> drains_the_stream(one, std::vector(1 << 20, 1.0F));
    const std::vector large(1 << 22, 1.0F);
    one[0].limit_memory(one[0].memory().in_use);
    EXPECT_TRUE(throws<out_of_memory>([&] {
        run(one, kernel_from("first", "kernel void first(global float* a, global float* b) { *b = ++*a; }"),
            grid(1), in(large).unchecked(), inout(y));
    }));
    EXPECT_TRUE(throws<launch_error>([&] { return y.to_vector(); }));
}

TEST(enqueue, a_failure_on_one_worker_spoils_what_its_halo_reaches) {
    if (ran_with_faults()) return;
    queued_plate plate{weighted_workers({1, 1})};
    plate.steps(4).wait();
    const auto fails = [&](const faults::fault& fault) {
        faults::fail_command(fault);
        return throws<launch_error>([&] {
            plate.steps(2);
            return plate.now[queued_plate::w * 48];
        });
    };
    for (const char* const call : {"clEnqueueNDRangeKernel", "clEnqueueReadBuffer"}) {
        EXPECT_TRUE(fails({.call = call, .device = faults::device(0)})) << call;
        plate.now = array<unsigned>(plate.workers, plate.host);
        plate.next = plate.now;
        plate.steps(3);
        EXPECT_EQ(plate.now.to_vector(), plate.host);
    }
}

TEST(enqueue, where_events_are_dear_few_are_made_and_a_failure_still_shows) {
    if (ran_with_faults()) return;
    faults::pose_as_nvidia(faults::device(0));
    queued_plate plate{best_workers(1)};
    plate.steps(2).wait();
    const std::size_t flushes = faults::calls("clFlush");
    plate.steps(300);
    EXPECT_EQ(faults::live_handles(faults::handle::event), 2U);
    EXPECT_EQ(faults::calls("clFlush") - flushes, 2U);
    EXPECT_EQ(plate.now.to_vector(), plate.host);

    faults::fail_command({.call = "clEnqueueNDRangeKernel", .nth = 3});
    const queued_run last = plate.steps(5);
    EXPECT_TRUE(throws<launch_error>([&] { last.wait(); }, {"CL_OUT_OF_RESOURCES"}));
    EXPECT_TRUE(throws<launch_error>([&] { return plate.now.to_vector(); }));
}

TEST(enqueue, each_handle_of_a_repeated_launch_tells_of_its_own) {
    if (ran_with_faults()) return;
    queued_plate plate{best_workers(1)};
    plate.steps(2);
    const queued_run sound = plate.queue_step();
    faults::fail_command({.call = "clEnqueueNDRangeKernel"});
    const queued_run failed = plate.queue_step();
    EXPECT_THROW(failed.wait(), launch_error);
    EXPECT_NO_THROW(sound.wait());
}

TEST(enqueue, an_output_can_be_used_again_after_run_has_thrown) {
    if (ran_with_faults()) return;
    const team one = best_workers(1);
    const array<float> x(one, std::vector(64, 1.0F));
    array<float> y(one, 64);
    const auto launch = [&] { run(one, saxpy(), grid(64).local(8), 2, in(x).split(), inout(y).split()); };
    faults::fail_command({.call = "clEnqueueNDRangeKernel"}); // which then does nothing
    EXPECT_TRUE(throws<launch_error>(launch));
    launch();
    EXPECT_EQ(y.to_vector(), std::vector(64, 2.0F));
}

} // namespace
} // namespace yoke::test

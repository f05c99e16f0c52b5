/// How `run` waits for a launch on arrays, on a driver whose events are dear.
#include "fault_layer/faults.hpp"
#include "launch/kernels.hpp"

#include <thread>

namespace yoke::test {
namespace {

/// Blocking steps of y += x.
struct blocking_loop {
    team one = best_workers(1);
    array<float> x{one, std::vector(64, 1.0F)};
    array<float> y{one, 64};
    float steps = 0;

    /// Returns whether the step was waited for with `clFinish`.
    bool step() {
        const std::size_t finishes = faults::calls("clFinish");
        run(one, saxpy(), grid(64).local(8), 1, in(x).split(), inout(y).split());
        ++steps;
        return faults::calls("clFinish") > finishes;
    }

    /// On a busy machine no launch may be brief for a while.
    bool becomes_brief() {
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
        while (std::chrono::steady_clock::now() < deadline)
            if (step()) return true;
        return false;
    }

    bool is_right() const { return y.to_vector() == std::vector(64, steps); }
};

TEST(blocking_run, where_events_are_dear_a_brief_launch_makes_none_and_a_failure_still_shows) {
    if (ran_with_faults()) return;
    faults::pose_as_nvidia(faults::device(0));
    blocking_loop loop;
    ASSERT_TRUE(loop.becomes_brief());
    const std::size_t flushes = faults::calls("clFlush");
    const bool was_brief = loop.step();
    EXPECT_EQ(faults::calls("clFlush") - flushes, was_brief ? 0U : 1U);

    faults::fail_call({.call = "clFinish"}); // the kernel itself is sound
    ASSERT_TRUE(loop.becomes_brief());
    EXPECT_TRUE(loop.is_right());

    ASSERT_TRUE(loop.becomes_brief());
    faults::fail_command({.call = "clEnqueueNDRangeKernel"});
    EXPECT_THROW(loop.step(), launch_error);
    loop.step();
    EXPECT_TRUE(loop.is_right());
}

TEST(blocking_run, a_launch_that_has_turned_long_is_not_left_to_a_wait_that_spins) {
    if (ran_with_faults()) return;
    faults::pose_as_nvidia(faults::device(0));
    blocking_loop loop;
    ASSERT_TRUE(loop.becomes_brief());
    int spins = 0;
    for (int round = 0; round < 3; ++round) {
        faults::slow_down(nullptr, {}, std::chrono::milliseconds(100));
        spins += loop.step() ? 1 : 0;
        faults::heal();
        loop.step();
    }
    EXPECT_LE(spins, 1);
    EXPECT_TRUE(loop.is_right());
}

TEST(blocking_run, other_threads_may_submit_while_a_brief_launch_is_waited_for) {
    if (ran_with_faults()) return;
    faults::pose_as_nvidia(faults::device(0));
    const auto work = [](int queued_steps) {
        blocking_loop loop;
        for (int round = 0; round < 300; ++round) {
            loop.step();
            for (int step = 0; step < queued_steps; ++step, ++loop.steps)
                enqueue(loop.one, saxpy(), grid(64).local(8), 1, in(loop.x).split(), inout(loop.y).split());
        }
        EXPECT_TRUE(loop.is_right());
    };
    ASSERT_TRUE(blocking_loop().becomes_brief());
    const std::jthread other(work, 2);
    work(0);
}

} // namespace
} // namespace yoke::test

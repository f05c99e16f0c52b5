#include "memory/rig.hpp"

namespace yoke::test {
namespace {

TEST(stream, a_failure_spoils_what_was_made_from_it_and_nothing_that_comes_after) {
    if (ran_with_faults()) return;
    memory_rig rig;
    const detail::pool_block block = rig.pool.acquire(16);
    const detail::ticket earlier = rig.fill(block, 'a');
    faults::fail_command({.call = "clEnqueueFillBuffer"});
    const detail::ticket failed = rig.fill(block, 'b');
    EXPECT_TRUE(throws<launch_error>([&] { rig.stream.wait(rig.fill(block, 'c', {}, failed)); },
                                     {rig.facts.name, "CL_OUT_OF_RESOURCES"}));
    EXPECT_NO_THROW(rig.stream.wait(earlier));
    EXPECT_THROW(rig.stream.wait(failed), launch_error);
    rig.stream.drain();
    EXPECT_NO_THROW(rig.stream.wait(rig.fill(block, 'd')));
}

TEST(stream, waiting_for_all_tells_of_a_failure_once) {
    if (ran_with_faults()) return;
    memory_rig rig;
    const detail::pool_block block = rig.pool.acquire(16);
    faults::fail_command({.call = "clEnqueueFillBuffer"});
    rig.fill(block, 'a');
    EXPECT_THROW(rig.stream.wait_for_all(), launch_error);
    EXPECT_NO_THROW(rig.stream.wait_for_all());
}

} // namespace
} // namespace yoke::test

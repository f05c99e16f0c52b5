#include "base/sizes.hpp"
#include "memory/rig.hpp"

namespace yoke::test {
namespace {

using detail::mib;
using detail::pool_block;

TEST(pool, a_freed_block_serves_a_nearly_equal_request_but_not_a_much_smaller_one) {
    if (ran_with_faults()) return;
    memory_rig rig;
    const ocl::buffer first = rig.pool.acquire(mib).buffer();
    EXPECT_EQ(rig.pool.acquire(mib - 100).buffer(), first);
    EXPECT_NE(rig.pool.acquire(mib / 2).buffer(), first);
    EXPECT_EQ(rig.pool.current_usage().in_use, 0U);
    EXPECT_EQ(rig.pool.current_usage().idle, mib + mib / 2);
}

TEST(pool, a_block_that_is_still_being_written_goes_to_no_other_queue) {
    if (ran_with_faults()) return;
    memory_rig rig;
    const ocl::event gate = ocl::event::user(rig.context);
    pool_block old_owner = rig.pool.acquire(mib);
    const ocl::buffer busy = old_owner.buffer();
    rig.fill(old_owner, 'o', gate);
    old_owner = {};

    const pool_block new_owner = rig.pool.acquire_idle(mib);
    char value = 'n';
    rig.link.upload(new_owner.buffer(), 0, &value, 1);
    gate.complete();
    rig.stream.wait_for_all();
    rig.link.download(new_owner.buffer(), 0, &value, 1);
    EXPECT_EQ(value, 'n');
    EXPECT_EQ(rig.pool.acquire_idle(mib).buffer(), busy);
}

/// Leaves 48 MiB idle on a device that has room for 64, and asks for 56.
void expect_idle_blocks_to_make_room(memory_rig& rig) {
    rig.pool.acquire(48 * mib);
    ASSERT_EQ(rig.pool.current_usage().idle, 48 * mib);
    EXPECT_EQ(rig.pool.acquire(56 * mib).size(), 56 * mib);
    EXPECT_EQ(rig.pool.current_usage().idle, 56 * mib);
}

TEST(pool, is_trimmed_when_its_limit_is_in_the_way) {
    if (ran_with_faults()) return;
    faults::limit_memory(faults::device(0), 64 * mib);
    memory_rig rig;
    expect_idle_blocks_to_make_room(rig);
}

TEST(pool, is_trimmed_when_the_driver_refuses_at_first_use_and_only_then_gives_up) {
    if (ran_with_faults()) return;
    memory_rig rig;
    faults::limit_memory(faults::device(0), 64 * mib, faults::refused::at_first_use);
    expect_idle_blocks_to_make_room(rig);
    EXPECT_TRUE(throws<out_of_memory>([&] { rig.pool.acquire(72 * mib); }, {"72.0 MiB", rig.facts.name}));
    EXPECT_EQ(rig.pool.current_usage().in_use, 0U);
    EXPECT_EQ(rig.pool.acquire(64 * mib).size(), 64 * mib);
}

TEST(pool, rounding_never_passes_the_largest_allocation) {
    if (ran_with_faults()) return;
    faults::limit_allocation(faults::device(0), mib + 1);
    memory_rig rig;
    EXPECT_EQ(rig.pool.acquire(mib + 1).size(), mib + 1);
    EXPECT_TRUE(throws<out_of_memory>([&] { rig.pool.acquire(mib + 2); }, {"one allocation"}));
}

} // namespace
} // namespace yoke::test

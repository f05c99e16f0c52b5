#include "fault_layer/faults.hpp"
#include "rig.hpp"

#include <random>

namespace yoke::test {
namespace {

void expect_legal_cover(const ocl::nd_range& range, ocl::extent items, ocl::size_fit fit, std::size_t limit) {
    ASSERT_EQ(range.local.rank, items.rank);
    std::size_t group = 1;
    for (unsigned d = 0; d < items.rank; ++d) {
        group *= range.local[d];
        EXPECT_EQ(range.global[d] % range.local[d], 0U);
        EXPECT_GE(range.global[d], items[d]);
        EXPECT_LE(range.global[d], fit == ocl::size_fit::exact ? items[d] : items[d] + items[d] / 8);
    }
    EXPECT_LE(group, limit);
}

TEST(work_size, suggestions_cover_the_items_within_any_limit) {
    if (ran_with_faults()) return;
    const device_rig rig;
    const ocl::kernel add(rig.program(), "add");
    std::mt19937 random(3);
    for (const std::size_t limit : {896U, 64U, 12U, 1U}) {
        faults::limit_kernel_work_group(rig.device.get(), limit);
        for (unsigned round = 0; round < 60; ++round) {
            ocl::extent items;
            items.rank = 1 + round % 3;
            for (unsigned d = 0; d < items.rank; ++d) items.values[d] = 1 + random() % 1200;
            for (const ocl::size_fit fit : {ocl::size_fit::exact, ocl::size_fit::round_up})
                expect_legal_cover(ocl::suggest_work_size(add, rig.device, items, fit), items, fit, limit);
        }
    }
}

TEST(work_size, groups_are_as_full_as_the_size_allows) {
    if (ran_with_faults()) return;
    faults::limit_work_group(faults::device(0), 64);
    const device_rig rig(ocl::device::retain(faults::device(0)));
    const ocl::kernel add(rig.program(), "add");
    EXPECT_EQ(ocl::suggest_work_size(add, rig.device, 4096).local, ocl::extent(64));
    EXPECT_EQ(ocl::suggest_work_size(add, rig.device, 1009).local, ocl::extent(1)); // a prime
    EXPECT_EQ(ocl::suggest_work_size(add, rig.device, 1009, ocl::size_fit::round_up).global,
              ocl::extent(1024));
    EXPECT_EQ(ocl::suggest_work_size(add, rig.device, {1009, 640}).local, ocl::extent(1, 64));
    EXPECT_TRUE(
        throws<argument_error>([&] { ocl::suggest_work_size(add, rig.device, {4, 0}); }, {"dimension 1"}));
}

TEST_P(on_driver, a_required_work_group_size_is_followed_or_explained) {
    if (!start()) return;
    const ocl::kernel tiled(rig->program(), "tiled");
    const ocl::nd_range range = ocl::suggest_work_size(tiled, rig->device, {5, 3}, ocl::size_fit::round_up);
    EXPECT_EQ(range.global, ocl::extent(8, 4));
    EXPECT_EQ(range.local, ocl::extent(4, 2));
    const ocl::buffer values = rig->buffer_of({0});
    tiled.set_args(values);
    rig->queue.launch(tiled, range);
    EXPECT_EQ(rig->contents(values), std::vector{1});
    EXPECT_TRUE(throws<argument_error>([&] { ocl::suggest_work_size(tiled, rig->device, {5, 2}); },
                                       {"tiled", "groups of 4", "5 work-items", "round_up"}));
    EXPECT_TRUE(
        throws<argument_error>([&] { ocl::suggest_work_size(tiled, rig->device, 8); }, {"dimension 1"}));
}

} // namespace
} // namespace yoke::test

#include "base/sizes.hpp"
#include "data/element_shares.hpp"

#include <gtest/gtest.h>

#include <set>

namespace yoke::detail {
namespace {

using counts = std::vector<std::size_t>;

device_facts invented(device_kind kind, std::size_t units, std::size_t memory = 16 * gib) {
    return {.vendor = "one vendor",
            .kind = kind,
            .unified_memory = kind != device_kind::discrete_gpu,
            .fp64 = true,
            .compute_units = units,
            .clock = 1000,
            .global_memory = memory};
}

class placement : public testing::Test {
protected:
    std::optional<counts> place(const layout_request& request, const std::vector<double>& weights = {}) {
        std::vector<const device_facts*> pointers;
        pointers.reserve(devices.size());
        for (const device_facts& device : devices) pointers.push_back(&device);
        const auto room = [&](std::size_t member) {
            asked.insert(member);
            return broken.contains(member) ? std::nullopt : std::optional(devices[member].global_memory);
        };
        return place_elements(request, pointers, weights, room,
                              [&](std::size_t member) { return measured.at(member); });
    }

    const device_facts cpu = invented(device_kind::cpu, 256, 64 * gib);
    const device_facts card = invented(device_kind::discrete_gpu, 60);
    std::vector<device_facts> devices{cpu, card};
    std::vector<double> measured; ///< While it is empty, measuring fails the test.
    std::set<std::size_t> broken;
    std::set<std::size_t> asked;
};

TEST_F(placement, a_cpu_beside_a_card_holds_nothing_and_is_not_waited_for) {
    EXPECT_EQ(place({gib, 4}), (counts{0, gib}));
    EXPECT_EQ(asked, std::set<std::size_t>{1});
}

TEST_F(placement, what_does_not_fit_on_the_card_spills_to_the_cpu) {
    EXPECT_EQ(place({20 * gib, 1}), (counts{5 * gib, 15 * gib}));
}

TEST_F(placement, what_fits_nowhere_is_left_for_the_card_to_refuse) {
    EXPECT_EQ(place({100 * gib, 1}), (counts{60 * gib, 40 * gib}));
}

TEST_F(placement, comparable_cards_share_large_arrays_only) {
    devices = {invented(device_kind::discrete_gpu, 20), card, invented(device_kind::discrete_gpu, 4)};
    EXPECT_EQ(place({gib, 4}), (counts{gib / 4, 3 * gib / 4, 0}));
    EXPECT_EQ(place({mib, 4}), (counts{0, mib, 0}));
}

TEST_F(placement, unlike_cards_are_compared_by_measurement_and_not_by_their_units) {
    devices = {invented(device_kind::discrete_gpu, 128), card, invented(device_kind::discrete_gpu, 4), cpu};
    devices[0].vendor = "another vendor";
    devices[2].vendor = "a third vendor";
    measured = {180e9, 3000e9, 1000e9};
    EXPECT_EQ(place({gib, 4}), (counts{0, 3 * gib / 4, gib / 4, 0}));
    EXPECT_EQ(place({mib, 4}), (counts{0, mib, 0, 0}));
}

TEST_F(placement, devices_on_one_memory_bus_do_not_share) {
    devices = {cpu, cpu, cpu};
    EXPECT_EQ(place({gib, 4}), (counts{gib, 0, 0}));
}

TEST_F(placement, a_worker_that_failed_to_start_holds_nothing) {
    broken = {1};
    EXPECT_EQ(place({10, 4}), (counts{10, 0}));
    EXPECT_EQ(place({10, 4}, {1, 1}), (counts{10, 0}));
    EXPECT_EQ(place({10, 4}, {0, 1}), std::nullopt);
}

TEST_F(placement, a_device_without_fp64_is_left_out_of_double_work_only) {
    devices[1].fp64 = false;
    EXPECT_EQ(place({10, 8, true}), (counts{10, 0}));
    EXPECT_EQ(place({10, 8, true}, {1, 4}), (counts{10, 0}));
    EXPECT_EQ(place({10, 4, false}, {1, 4}), (counts{2, 8}));
    devices[0].fp64 = false;
    EXPECT_EQ(place({10, 8, true}), std::nullopt);
}

TEST(part_size, is_within_the_allocation_limit_and_countable_in_32_bits) {
    EXPECT_EQ(most_part_elements({.max_allocation = 4096}, 4), 1024U);
    EXPECT_EQ(most_part_elements({.max_allocation = 4095}, 4), 512U);
    EXPECT_EQ(most_part_elements({.max_allocation = 20 * gib}, 1), 2 * gib);
}

} // namespace
} // namespace yoke::detail

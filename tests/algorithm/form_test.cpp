// Which kernels, and what numbers, cards get that are not here.
#include "algorithm/device/algorithm_form.hpp"
#include "algorithm/histogram/bin_edges.hpp"

#include <gtest/gtest.h>

#include <random>

namespace yoke::detail {
namespace {

device_facts a_card(std::size_t most_items, std::size_t local_memory) {
    return {.name = "invented " + std::to_string(most_items + local_memory),
            .kind = device_kind::discrete_gpu,
            .compute_units = 40,
            .local_memory = local_memory,
            .max_work_group = most_items,
            .max_work_items = {most_items, most_items, 64}};
}

algorithm_form form_of_nvidia(unsigned capability) {
    device_facts card = a_card(1024, 48 * kib);
    card.name += " " + std::to_string(capability);
    card.platform = "NVIDIA CUDA";
    card.nvidia_compute_capability = capability;
    return form_for(card);
}

TEST(form, maxwell_and_later_get_warp_instructions) {
    EXPECT_FALSE(form_of_nvidia(37).ptx);
    for (const unsigned capability : {50, 61, 75, 90})
        EXPECT_TRUE(form_of_nvidia(capability).ptx) << capability;
}

TEST(form, a_unit_of_turing_has_room_for_three_groups) {
    EXPECT_LE(3 * form_of_nvidia(75).numbers.group_memory, 64 * kib);
    EXPECT_EQ(form_of_nvidia(90).numbers.group_memory, 48 * kib);
}

TEST(form, a_low_limit_gives_smaller_groups_down_to_one_warp) {
    for (const auto& [limit, items] : {std::pair(192U, 128U), {64, 64}, {32, 32}}) {
        const algorithm_form form = form_for(a_card(limit, 32 * kib));
        EXPECT_EQ(form.shape, kernel_shape::gpu);
        EXPECT_EQ(form.numbers.sort.group_size(), items);
        EXPECT_EQ(form.numbers.scan.group_size(), items);
    }
    EXPECT_EQ(form_for(a_card(16, 32 * kib)).shape, kernel_shape::cpu);
}

TEST(form, a_warp_is_a_sub_group_or_half_of_a_wide_one) {
    device_facts card = a_card(256, 64 * kib);
    card.sub_groups = {.likely_size = 64};
    EXPECT_EQ(form_for(card).warp_size, 32U);
    EXPECT_EQ(form_for(card).required_sub_group, 0U);
    card.sub_groups = {.likely_size = 64, .sizes = {8, 16}};
    EXPECT_EQ(form_for(card).warp_size, 16U);
    EXPECT_EQ(form_for(card).required_sub_group, 16U);
}

TEST(integer_bins, are_the_same_without_a_division) {
    std::mt19937_64 random(8);
    std::size_t scaled_cases = 0;
    for (int round = 0; round < 3000; ++round) {
        const auto any_up_to = [&](int bits) { return random() >> (63 - random() % bits); };
        const auto low = static_cast<long double>(any_up_to(34)) / 4 - 1000;
        const even_bins bins{1 + any_up_to(29), low, low + 1 + static_cast<long double>(any_up_to(40)) / 2};
        const auto exact = integer_formula(bins, round % 2 == 0 ? scalar_type::i64 : scalar_type::u32);
        const auto scaled = exact ? without_division(*exact, bins.bins) : std::nullopt;
        if (!scaled) continue;
        ++scaled_cases;
        for (int k = 0; k < 50; ++k) { // Around an edge, where rounding would show.
            const std::uint64_t near = (random() % bins.bins * exact->divisor) / exact->factor + k % 3;
            const std::uint64_t beyond =
                k == 0 ? exact->span : std::min(exact->span, near - std::min<std::uint64_t>(near, 1));
            ASSERT_EQ((beyond * scaled->factor + scaled->offset) >> scaled->shift,
                      (beyond * exact->factor + exact->offset) / exact->divisor);
        }
    }
    EXPECT_GT(scaled_cases, 1000U);
}

} // namespace
} // namespace yoke::detail

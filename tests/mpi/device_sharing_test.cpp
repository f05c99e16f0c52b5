#include "mpi/device_sharing.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

namespace yoke::detail {
namespace {

using grant_table = std::vector<std::vector<device_grant>>;

const offered_device cpu_of_16{"cpu", true, true, 16};
const offered_device whole_cpu_of_16{"cpu", true, false, 16};

offered_device gpu_named(const std::string& identity) {
    return {identity, false, false, 100};
}

std::vector<std::size_t> cores_from(std::size_t first, std::size_t count) {
    std::vector<std::size_t> cores(count);
    std::iota(cores.begin(), cores.end(), first);
    return cores;
}

TEST(device_sharing, one_rank_keeps_everything_whole) {
    const std::vector<rank_offer> ranks{{{gpu_named("a"), gpu_named("b"), cpu_of_16}, cores_from(0, 16)}};
    EXPECT_EQ(share_out(ranks), (grant_table{{{0, 0, 100}, {1, 0, 100}, {2, 0, 16}}}));
}

TEST(device_sharing, three_ranks_share_two_gpus_and_sixteen_cores) {
    const std::vector<rank_offer> ranks(3, {{gpu_named("a"), gpu_named("b"), cpu_of_16}, cores_from(0, 16)});
    EXPECT_EQ(share_out(ranks),
              (grant_table{{{0, 0, 100}, {2, 0, 6}}, {{1, 0, 100}, {2, 6, 5}}, {{2, 11, 5}}}));
}

TEST(device_sharing, a_gpu_is_known_by_its_identity_and_not_by_its_place) {
    const std::vector<rank_offer> ranks{{{gpu_named("a"), gpu_named("b")}},
                                        {{gpu_named("b"), gpu_named("a")}}};
    EXPECT_EQ(share_out(ranks), (grant_table{{{0, 0, 100}}, {{0, 0, 100}}}));
}

TEST(device_sharing, a_rank_leaves_a_gpu_to_one_that_sees_no_other) {
    const std::vector<rank_offer> ranks{{{gpu_named("a"), gpu_named("b")}}, {{gpu_named("a")}}};
    EXPECT_EQ(share_out(ranks), (grant_table{{{1, 0, 100}}, {{0, 0, 100}}}));
}

TEST(device_sharing, bound_ranks_get_as_many_units_as_they_have_cores) {
    const std::vector<rank_offer> ranks{
        {{cpu_of_16}, cores_from(0, 2)}, {{cpu_of_16}, cores_from(8, 8)}, {{cpu_of_16}, cores_from(8, 8)}};
    EXPECT_EQ(share_out(ranks), (grant_table{{{0, 0, 2}}, {{0, 2, 4}}, {{0, 6, 4}}}));
}

TEST(device_sharing, a_driver_that_is_already_limited_stays_whole) {
    const std::vector<rank_offer> ranks(2, {{{"cpu", true, true, 4}}, cores_from(0, 16)});
    EXPECT_EQ(share_out(ranks), (grant_table{{{0, 0, 4}}, {{0, 0, 4}}}));
}

TEST(device_sharing, ranks_beyond_the_cores_get_nothing) {
    const std::vector<rank_offer> ranks(3, {{{"cpu", true, true, 2}}, cores_from(0, 2)});
    EXPECT_EQ(share_out(ranks), (grant_table{{{0, 0, 1}}, {{0, 1, 1}}, {}}));
}

TEST(device_sharing, a_cpu_that_cannot_be_divided_is_used_once_for_each_set_of_cores) {
    const std::vector<rank_offer> ranks{{{whole_cpu_of_16}, cores_from(0, 8)},
                                        {{whole_cpu_of_16}, cores_from(0, 8)},
                                        {{whole_cpu_of_16}, cores_from(8, 8)}};
    EXPECT_EQ(share_out(ranks), (grant_table{{{0, 0, 16}}, {}, {{0, 0, 16}}}));
}

TEST(device_sharing, each_gpu_has_one_driver_and_no_rank_that_sees_it_has_two_fewer) {
    std::mt19937 random(8);
    for (int trial = 0; trial < 200; ++trial) {
        std::vector<rank_offer> ranks(1 + random() % 6);
        std::map<std::string, std::vector<std::size_t>> drivers;
        for (rank_offer& rank : ranks)
            for (const char* const name : {"a", "b", "c", "d", "e", "f", "g"})
                if (random() % 3 == 0) rank.devices.push_back(gpu_named(name));
        const grant_table grants = share_out(ranks);
        for (std::size_t rank = 0; rank < ranks.size(); ++rank)
            for (const device_grant& grant : grants[rank])
                drivers[ranks[rank].devices[grant.device].identity].push_back(rank);
        for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
            for (const offered_device& seen : ranks[rank].devices) {
                ASSERT_EQ(drivers[seen.identity].size(), 1U) << "trial " << trial;
                EXPECT_LE(grants[drivers[seen.identity][0]].size(), grants[rank].size() + 1) << trial;
            }
        }
    }
}

TEST(device_sharing, devices_are_named_by_uuid_then_address_then_model) {
    const std::vector<device_facts> devices{{.name = "slice", .uuid = "1", .pci = "0000:3b:00.0"},
                                            {.name = "slice", .uuid = "2", .pci = "0000:3b:00.0"},
                                            {.name = "card", .pci = "0000:5e:00.0"},
                                            {.name = "old", .platform = "p"},
                                            {.name = "old", .platform = "p"}};
    EXPECT_EQ(identities_of(devices, ""), (std::vector<std::string>{"uuid:1", "uuid:2", "pci:0000:5e:00.0",
                                                                    "old on p #0", "old on p #1"}));
}

TEST(device_sharing, a_card_with_no_identity_is_another_one_to_a_rank_that_is_shown_other_cards) {
    const std::vector<device_facts> devices{{.name = "card", .pci = "0000:5e:00.0"}, {.name = "old"}};
    EXPECT_EQ(identities_of(devices, "0,1")[0], identities_of(devices, "0,2")[0]);
    EXPECT_NE(identities_of(devices, "0,1")[1], identities_of(devices, "0,2")[1]);
}

} // namespace
} // namespace yoke::detail

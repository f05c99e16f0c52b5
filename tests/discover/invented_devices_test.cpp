#include "discover/identity.hpp"
#include "discover/selector.hpp"
#include "support/expect.hpp"
#include "yoke/base/error.hpp"

#include <algorithm>
#include <random>

namespace yoke::detail {
namespace {

using indices = std::vector<std::size_t>;
using test::throws;

device_facts gpu_on(std::uintptr_t platform, std::string uuid, std::string pci) {
    return {.name = "Card",
            .platform = "platform " + std::to_string(platform),
            .platform_id = platform,
            .kind = device_kind::discrete_gpu,
            .uuid = std::move(uuid),
            .pci = std::move(pci)};
}

device_facts cpu_on(std::uintptr_t platform, std::string name, std::string uuid = "") {
    device_facts facts = gpu_on(platform, std::move(uuid), "");
    facts.name = std::move(name);
    facts.kind = device_kind::cpu;
    facts.is_host_cpu = true;
    return facts;
}

indices groups(const std::vector<device_facts>& devices) {
    return first_of_same_hardware(devices);
}

TEST(identity, one_gpu_under_three_platforms_is_one_device_by_uuid_or_address) {
    EXPECT_EQ(groups({gpu_on(1, "a", ""), gpu_on(2, "a", ""), gpu_on(3, "a", "")}), (indices{0, 0, 0}));
    EXPECT_EQ(groups({gpu_on(1, "a", "0000:01:00.0"), gpu_on(2, "b", "0000:01:00.0")}), (indices{0, 0}));
}

TEST(identity, a_driver_that_gives_both_links_one_with_only_a_uuid_to_one_with_only_an_address) {
    EXPECT_EQ(groups({gpu_on(1, "a", ""), gpu_on(2, "", "0000:01:00.0"), gpu_on(3, "a", "0000:01:00.0")}),
              (indices{0, 0, 0}));
}

TEST(identity, cards_of_one_name_stay_apart) {
    EXPECT_EQ(groups({gpu_on(1, "", "0000:01:00.0"), gpu_on(2, "", "0000:02:00.0")}), (indices{0, 1}));
    EXPECT_EQ(groups({gpu_on(1, "", "0000:01:00.0"), gpu_on(2, "", "0001:01:00.0")}), (indices{0, 1}));
    EXPECT_EQ(groups({gpu_on(1, "", ""), gpu_on(2, "", "")}), (indices{0, 1}));
}

TEST(identity, a_uuid_that_names_only_the_model_does_not_join_different_addresses) {
    EXPECT_EQ(groups({gpu_on(1, "a", "0000:01:00.0"), gpu_on(2, "a", "0000:02:00.0")}), (indices{0, 1}));
}

TEST(identity, two_devices_of_one_platform_are_never_joined_even_through_a_third) {
    EXPECT_EQ(groups({gpu_on(1, "a", "0000:01:00.0"), gpu_on(1, "a", "0000:01:00.0")}), (indices{0, 1}));
    EXPECT_EQ(groups({cpu_on(1, "x"), cpu_on(2, "y"), cpu_on(2, "y"), cpu_on(2, "y")}),
              (indices{0, 0, 2, 3}));
}

TEST(identity, slices_of_one_card_pair_up_by_uuid_before_address) {
    const std::string at = "0000:01:00.0";
    EXPECT_EQ(groups({gpu_on(1, "a", at), gpu_on(1, "b", at), gpu_on(2, "b", at), gpu_on(2, "a", at)}),
              (indices{0, 1, 1, 0}));
}

TEST(identity, the_host_cpu_is_one_device_whatever_its_names_and_uuids) {
    EXPECT_EQ(groups({cpu_on(1, "Xeon", "model"), cpu_on(2, "pthread", "other"), cpu_on(3, "llvmpipe")}),
              (indices{0, 0, 0}));
}

/// Ranked: 0 GeForce (alias 6), 1 Radeon, 2 Alveo, 3 Iris, 4 Xeon (alias 7, llvmpipe), 5 Oclgrind.
std::vector<device_facts> crowded_machine() {
    const auto device = [](device_facts facts, const char* name, device_kind kind, std::size_t units) {
        facts.name = name;
        facts.kind = kind;
        facts.compute_units = units;
        return facts;
    };
    using enum device_kind;
    std::vector<device_facts> all{device(gpu_on(1, "0123abcd-0000-1111-2222-333344445555", "0000:3b:00.0"),
                                         "GeForce", discrete_gpu, 80),
                                  device(gpu_on(2, "", "0001:3b:00.0"), "Radeon", discrete_gpu, 60),
                                  device(gpu_on(3, "", ""), "Alveo", accelerator, 1),
                                  device(gpu_on(4, "", ""), "Iris", integrated_gpu, 96),
                                  device(cpu_on(5, ""), "Xeon", cpu, 128),
                                  device(gpu_on(6, "", ""), "Oclgrind", other, 999),
                                  device(gpu_on(7, "", "0000:3b:00.0"), "NV170", discrete_gpu, 1),
                                  device(cpu_on(7, ""), "llvmpipe", cpu, 256)};
    all[0].vendor = "NVIDIA Corporation";
    all[0].fp64 = all[4].fp64 = all[4].svm = true;
    all[3].extensions = {"cl_khr_fp16", "cl_APPLE_gl_sharing"};
    all[6].platform_vendor = all[7].platform_vendor = "Mesa";
    return all;
}

/// With a meter by which a card is as fast as it has compute units.
std::vector<ordered_device> ranked(const std::vector<device_facts>& devices) {
    return order_devices(devices,
                         [&](std::size_t at) { return static_cast<double>(devices[at].compute_units); });
}

TEST(ranking, measures_only_unlike_cards_of_one_kind_and_goes_by_that) {
    const std::vector<device_facts> devices = crowded_machine();
    indices measured;
    const std::vector<ordered_device> order = order_devices(devices, [&](std::size_t at) {
        measured.push_back(at);
        return devices[at].name == "Radeon" ? 900e9 : 500e9;
    });
    std::ranges::sort(measured);
    EXPECT_EQ(measured, (indices{0, 1}));
    EXPECT_EQ(order.at(0).facts.name, "Radeon");
    EXPECT_EQ(order.at(1).facts.name, "GeForce");
}

TEST(ranking, is_the_same_in_whatever_order_the_platforms_come) {
    const std::vector<device_facts> by_index = crowded_machine();
    std::vector<device_facts> shuffled = by_index;
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        std::ranges::shuffle(shuffled, random);
        indices order;
        for (const ordered_device& device : ranked(shuffled)) {
            ASSERT_EQ(device.facts.name, by_index.at(device.index).name);
            ASSERT_EQ(device.facts.name, shuffled.at(device.position).name);
            order.push_back(device.index);
        }
        ASSERT_EQ(order, (indices{0, 6, 1, 2, 3, 4, 7, 5}));
    }
}

indices matched(std::string_view selector) {
    indices found;
    for (const ordered_device& device : devices_matching(parse_selector(selector), ranked(crowded_machine())))
        found.push_back(device.index);
    return found;
}

void expect_matches(std::initializer_list<std::pair<const char*, indices>> cases) {
    for (const auto& [selector, expected] : cases) EXPECT_EQ(matched(selector), expected) << selector;
}

TEST(selector, each_term_matches_what_it_names) {
    expect_matches({{"all", {0, 6, 1, 2, 3, 4, 7, 5}},
                    {"best", {0, 6}},
                    {"gpu", {0, 6, 1, 3}},
                    {"cpu", {4, 7}},
                    {"accelerator", {2}},
                    {"fp64", {0, 4}},
                    {"svm", {4}},
                    {"1", {1}},
                    {"7", {7}},
                    {"8", {}},
                    {"99999999999999999999999", {}},
                    {"ext:cl_khr_fp16", {3}},
                    {"ext:cl_khr_fp", {}},
                    {"ext:cl_APPLE_gl_sharing", {3}},
                    {"force", {0}},
                    {"nvidia corp", {0}},
                    {"platform 2", {1}},
                    {"mesa", {6, 7}}});
}

TEST(selector, takes_uuids_and_addresses_as_other_tools_print_them) {
    expect_matches({{"uuid:0123abcd-0000-1111-2222-333344445555", {0, 6}},
                    {"uuid:GPU-0123ABCD", {0, 6}},
                    {"uuid:123", {}},
                    {"pci:0001:3b:00.0", {1}},
                    {"pci:00000000:3B:00.0", {0, 6}},
                    {"pci:3b:00.0", {0, 6, 1}},
                    {"pci:3b:00.1", {}}});
}

TEST(selector, commas_add_and_pluses_narrow) {
    expect_matches({{"gpu+fp64,cpu,!llvmpipe", {0, 4}}, {"3,1,3", {1, 3}}, {"gpu+cpu", {}}});
}

TEST(selector, an_exclusion_binds_its_alternative_or_when_alone_all_of_them) {
    expect_matches({{"gpu+!fp64,cpu", {6, 1, 3, 4, 7}},
                    {"!fp64,gpu,cpu", {6, 1, 3, 7}},
                    {"!gpu,!cpu", {2, 5}},
                    {"!all", {}}});
}

TEST(selector, excluding_hardware_excludes_its_aliases_but_excluding_a_driver_does_not) {
    expect_matches(
        {{"gpu,!0", {1, 3}}, {"gpu,!uuid:0123", {1, 3}}, {"gpu,!6", {0, 1, 3}}, {"cpu,!xeon", {7}}});
}

TEST(selector, best_picks_among_what_the_other_terms_leave) {
    expect_matches({{"best+cpu", {4, 7}}, {"best,!0", {1}}, {"gpu+!best", {1, 3}}, {"best+iris+cpu", {}}});
    expect_matches({{"gpu+!best+!best", {3}}});
}

TEST(selector, ignores_letter_case_blanks_and_leading_zeros) {
    expect_matches({{" GPU + Fp64 ,\t! LLVMpipe , CPU\r\n", {0, 4}}, {"001", {1}}, {"00", {0, 6}}});
}

TEST(selector, the_term_aliases_narrows_nothing) {
    for (const char* text : {"cpu+aliases", "aliases,cpu"}) {
        EXPECT_TRUE(parse_selector(text).keeps_aliases);
        EXPECT_EQ(matched(text), (indices{4, 7}));
    }
    EXPECT_EQ(matched("aliases").size(), 8U);
    EXPECT_FALSE(parse_selector("cpu").keeps_aliases);
}

TEST(selector, a_malformed_one_is_refused_with_the_cause) {
    const std::initializer_list<std::pair<const char*, const char*>> cases{
        {"", "empty term"},    {"gpu,", "empty term"},   {"gpu++cpu", "empty term"}, {"!", "empty term"},
        {"!!gpu", "'!' must"}, {"gpu!cpu", "'!' must"},  {"uuid:xyz", "hex digits"}, {"uuid:", "hex digits"},
        {"pci:3b", "address"}, {"pci:1:2:3", "address"}, {"pci:1.2:3", "address"},   {"pci:g:0.0", "address"},
        {"ext:", "extension"}, {"!aliases", "anyway"}};
    for (const auto& bad : cases)
        EXPECT_TRUE(throws<argument_error>([&] { parse_selector(bad.first); }, {bad.first, bad.second}));
}

TEST(selector, one_past_the_length_limit_is_refused) {
    EXPECT_EQ(matched(std::string(4093, ' ') + "svm"), indices{4});
    EXPECT_TRUE(throws<argument_error>([] { parse_selector(std::string(4097, 'x')); }, {"4097", "4096"}));
}

} // namespace
} // namespace yoke::detail

/// Which launches the platform shares, and where they run. The clients check the results, and these the
/// reports.
#include "platform/exec.hpp"

namespace yoke::test {
namespace {

/// Of those of the sharing client's tests.
std::string report_of(const std::string& tests, words flags, const words& settings = {}) {
    const scratch_folder folder;
    flags.insert(flags.end(), {"--report", folder.path("report")});
    expect_passed(exec(flags, {YOKE_SHARING_CLIENT, "--gtest_filter=" + tests}, settings));
    return folder.read("report");
}

/// The layer shows only PoCL's devices. With a new `cache` no launch has been timed before. Whether a launch
/// is large depends on the cores.
words under_faults(const scratch_folder& cache) {
    return {std::string("YOKE_DRIVER_LAYER=") + YOKE_FAULT_LAYER, "YOKE_DEVICES", "YOKE_SELF_TEST=off",
            "YOKE_CACHE_DIR=" + cache.path(), "POCL_MAX_PTHREAD_COUNT=2"};
}

nlohmann::json timed_kernel(const std::string& tests, const std::string& name) {
    const scratch_folder cache;
    return kernel_in(report_of(tests, {}, under_faults(cache)), name);
}

std::vector<std::size_t> items_by_worker(const nlohmann::json& kernel) {
    std::vector<std::size_t> items;
    for (const nlohmann::json& each : kernel.at("workers")) items.push_back(each.at("items"));
    return items;
}

TEST(sharing, splits_launches_with_offsets_and_sub_buffers) {
    if (team::all().size() < 2) GTEST_SKIP() << "there is only one device";
    const std::string report = report_of("offsets.*:sub_buffers.*", {"--weights", rising_weights()});
    expect_shared(kernel_in(report, "ids"), 3 * 96 + 2 * 144 + 216);
    expect_shared(kernel_in(report, "mix_in"), 7 * 3072);
    expect_shared(kernel_in(report, "look_up"), 2 * 4096);
    expect_whole(kernel_in(report, "hand_on"), "<source>:3");
}

TEST(sharing, leaves_sub_buffers_right_on_one_worker) {
    expect_passed(exec({"--devices", "best"}, {YOKE_SHARING_CLIENT, "--gtest_filter=sub_buffers.*"}));
}

TEST(sharing, keeps_random_programs_right) {
    if (team::all().size() < 2) GTEST_SKIP() << "there is only one device";
    for (const char* const limit : {"YOKE_MEMORY_LIMIT", "YOKE_MEMORY_LIMIT=1"}) { // the second streams many
        const nlohmann::json mix =
            kernel_in(report_of("random_programs.*", {"--weights", rising_weights()}, {limit}), "mix_in");
        EXPECT_TRUE(mix.at("not_split_because").is_null()) << limit << mix;
        EXPECT_GT(mix.at("shared_launches"), mix.at("launches").get<int>() * 3 / 4) << limit << mix;
    }
}

TEST(sharing, keeps_random_programs_right_with_no_weights) {
    const nlohmann::json mix = timed_kernel("random_programs.*", "mix_in");
    EXPECT_GT(mix.at("shared_launches"), 0) << mix;
}

TEST(sharing, streams_a_launch_with_an_offset_on_sub_buffers) {
    const scratch_folder cache;
    words settings = under_faults(cache);
    settings.insert(settings.end(), {"YOKE_MEMORY_LIMIT=1", "YOKE_WEIGHTS=1,2,3"});
    expect_shared(kernel_in(report_of("small_memory.*", {}, settings), "mix_in"), (3U << 18U) - 80'000);
    settings.pop_back();
    report_of("small_memory.*", {}, settings);
}

TEST(sharing, deals_out_a_lone_long_launch) {
    const nlohmann::json rounds = timed_kernel("long_launches.one*", "rounds");
    EXPECT_EQ(rounds.at("shared_launches"), 1) << rounds;
}

TEST(sharing, deals_out_launches_that_were_seen_to_be_long) {
    const nlohmann::json mix = timed_kernel("long_launches.a_few*", "mix_in");
    EXPECT_GE(mix.at("shared_launches"), 2) << mix;
}

/// With no report, which has every launch analysed.
void expect_passed_by_speed(const std::string& tests) {
    const scratch_folder cache;
    expect_passed(exec({}, {YOKE_SHARING_CLIENT, "--gtest_filter=" + tests}, under_faults(cache)));
}

TEST(sharing, spreads_the_buffers_of_a_loop) {
    expect_passed_by_speed("long_launches.a_loop*");
}

TEST(sharing, tells_of_a_chunk_that_failed) {
    expect_passed_by_speed("long_launches.tell*");
}

TEST(sharing, leaves_light_launches_to_the_lead) {
    expect_passed_by_speed("light_launches.*");
}

/// PoCL compiles in a kernel's first launch on a device, which on a busy machine makes that one look slow.
void fill_pocls_cache_for_two_queues() {
    static const scratch_folder cache;
    static const child_result ignored =
        exec({}, {YOKE_SHARING_CLIENT, "--gtest_filter=shared_input.*"}, under_faults(cache));
}

TEST(sharing, lets_two_queues_read_one_buffer_on_two_devices) {
    fill_pocls_cache_for_two_queues();
    expect_passed_by_speed("shared_input.*");
}

TEST(sharing, runs_independent_launches_on_different_devices) {
    fill_pocls_cache_for_two_queues();
    const nlohmann::json add = timed_kernel("busy_lead.*", "add_shuffled");
    expect_whole(add, "'y' is written at an index");
    EXPECT_EQ(items_by_worker(add), (std::vector<std::size_t>{5 * 64, 2 * 64, 0}));
}

TEST(sharing, sends_no_launch_to_a_device_that_is_far_slower_or_lacks_a_feature) {
    EXPECT_EQ(items_by_worker(timed_kernel("unfit_members.*", "halve_shuffled")),
              (std::vector<std::size_t>{6 * 64, 0, 0}));
}

TEST(sharing, goes_on_without_a_member_that_cannot_run_a_kernel) {
    const scratch_folder cache;
    words settings = under_faults(cache);
    settings.emplace_back("YOKE_WEIGHTS=1,2,3");
    const std::string report = report_of("weak_members.*", {}, settings);
    for (const auto& [name, reason] : {std::pair{"in_wide_groups", "limit of 32"},
                                       {"with_fp64", "double precision"},
                                       {"with_local", "local memory"},
                                       {"with_image", "image"},
                                       {"by_macro", "macros"}}) {
        const nlohmann::json kernel = kernel_in(report, name);
        EXPECT_EQ(kernel.at("shared_launches"), 1) << kernel;
        EXPECT_NE(kernel.at("workers").at(2).at("note").dump().find(reason), std::string::npos) << kernel;
    }
}

TEST(sharing, takes_the_parts_of_a_device_for_workers) {
    if (team::matching("cpu")[0].properties().compute_units < 2) GTEST_SKIP() << "the CPU has one core";
    const words halves{"--devices", "cpu+best+parts:2", "--weights", "1,1"};
    EXPECT_EQ(items_by_worker(kernel_in(report_of("sub_buffers.are_read*", halves), "mix_in")),
              std::vector<std::size_t>(2, 7 * 3072 / 2));
    const scratch_folder cache;
    const auto build_log = [&] {
        return exec(halves, {YOKE_SHARING_CLIENT, "--gtest_filter=sub_buffers.that*"},
                    {"YOKE_CACHE_DIR=" + cache.path(), "YOKE_SELF_TEST=off", "YOKE_LOG=build"})
            .err;
    };
    EXPECT_NE(build_log().find("compiled"), std::string::npos);
    EXPECT_EQ(build_log().find("compiled"), std::string::npos) << "a part's programs come from the cache too";
    for (const char* const wrong : {"cpu+parts:100000", "parts:0", "!parts:2"}) {
        const child_result refused = exec({"--devices", wrong}, {"true"});
        EXPECT_EQ(refused.status, 2);
        EXPECT_NE(refused.err.find("'parts:'"), std::string::npos) << refused.err;
    }
}

} // namespace
} // namespace yoke::test

// The search for tuning numbers, on invented calls and on miscompiled real ones, and what is kept of it.
#include "algorithm/device/kept_tuning.hpp"
#include "algorithm/device/tuning_knobs.hpp"
#include "algorithm/tune/knob_search.hpp"
#include "compile/cache_files.hpp"
#include "discover/self_test.hpp"
#include "fault_layer/faults.hpp"
#include "support/child_process.hpp"
#include "support/expect.hpp"
#include "support/scratch_folder.hpp"
#include "support/teams.hpp"
#include "team/worker_state.hpp"

#include <fmt/core.h>
#include <yoke/yoke.hpp>

#include <filesystem>
#include <fstream>
#include <random>

namespace yoke::test {
namespace {

using namespace detail;
using namespace std::chrono_literals;

/// The seconds of an invented call with these numbers at this size; 0 for a wrong result. It may throw.
using invented_cost = std::function<double(const tile_tuning& tile, std::size_t size)>;

std::array<invented_cost, 2> invented_costs;
constexpr std::size_t small_size = 10;
constexpr std::size_t large_size = 100;

/// Each time is off by about 4%, and one in twenty is twice as long.
template <std::size_t Which>
timed_call invented_call(const workload_input& input) {
    static std::atomic<unsigned> seed = 0;
    const auto last = std::make_shared<double>();
    return {"call", input.order.size(),
            [last, size = input.order.size(), random = std::mt19937(++seed)]() mutable {
                *last = invented_costs[Which](tuning_trial::current()->numbers()->scan, size);
                return (*last + 1e-9) * std::lognormal_distribution(0.0, 0.04)(random) *
                       (random() % 20 == 0 ? 2 : 1);
            },
            [last] { return *last != 0; }};
}

/// Begins at 8 warps and 4 rows.
tuned_group search_invented(
    invented_cost searched, invented_cost guarded = [](auto&&...) { return 1.0; },
    std::chrono::seconds limit = 3600s) {
    invented_costs = {std::move(searched), std::move(guarded)};
    const device_facts device{.max_work_group = 512, .max_work_items = {512, 1, 1}};
    algorithm_form form{kernel_shape::gpu};
    form.numbers.scan = {.warps = 8, .rows = 4};
    const workload_input small(best_workers(1), small_size);
    const workload_input large(best_workers(1), large_size);
    const auto end = std::chrono::steady_clock::now() + limit;
    return search_knobs({"invented", kernel_shape::gpu, {"scan."}, {invented_call<0>}, {invented_call<1>}},
                        {device, form, small, large, end, end});
}

double with_more_warps_faster(const tile_tuning& tile, std::size_t /*size*/) {
    return (1 + 0.3 * std::abs(double(tile.rows) - 4)) / double(tile.warps);
}

TEST(knob_search, finds_the_fastest_numbers_within_the_devices_limit) {
    const tuned_group found = search_invented([](const tile_tuning& tile, std::size_t /*size*/) {
        return (1 + 0.3 * std::abs(double(tile.rows) - 2)) / double(tile.warps);
    });
    EXPECT_EQ(found.numbers, "scan.warps=16,scan.rows=2");
    ASSERT_EQ(found.gains.size(), 4U);
    EXPECT_EQ(found.gains[1].elements, large_size);
    EXPECT_NEAR(found.gains[1].built_in_seconds / found.gains[1].tuned_seconds, 3.2, 0.3);
}

TEST(knob_search, keeps_nothing_that_only_noise_favours) {
    for (int attempt = 0; attempt < 50; ++attempt)
        ASSERT_EQ(search_invented([](auto&&...) { return 1.0; }).numbers, "") << attempt;
}

TEST(knob_search, keeps_nothing_that_loses_at_the_other_size_or_on_a_guarded_call) {
    const auto from = [](std::size_t warps, double seconds) {
        return [=](const tile_tuning& tile, std::size_t /*size*/) {
            return tile.warps >= warps ? seconds : 1.0;
        };
    };
    const auto lopsided = [](const tile_tuning& tile, std::size_t size) {
        return tile.warps == 8 ? 1.0 : size == large_size ? 0.3 : 1.2;
    };
    EXPECT_EQ(search_invented(lopsided).numbers, "");
    EXPECT_EQ(search_invented(with_more_warps_faster, from(12, 1.2)).numbers, "");
    EXPECT_EQ(search_invented(with_more_warps_faster, from(16, 1.2)).numbers, "scan.warps=12");
    EXPECT_EQ(search_invented(with_more_warps_faster, from(16, 0)).numbers, "scan.warps=12");
}

TEST(knob_search, drops_and_reports_candidates_that_fail_or_are_wrong_at_any_size) {
    const tuned_group found = search_invented([](const tile_tuning& tile, std::size_t size) {
        if (tile.rows == 3) throw error("no room");
        return tile.rows == 5 || (tile.warps == 16 && size == 1001) ? 0 : with_more_warps_faster(tile, size);
    });
    EXPECT_EQ(found.numbers, "scan.warps=12");
    std::string reasons;
    for (const auto& [numbers, reason] : found.dropped) reasons += fmt::format("[{}: {}]", numbers, reason);
    EXPECT_TRUE(
        mentions(reasons, {"[scan.rows=3: no room]", "[scan.rows=5: call of 10 elements gives a wrong",
                           "[scan.warps=16: call of 1001 elements gives a wrong"}));
}

TEST(knob_search, keeps_nothing_without_time_or_right_results_to_begin_with) {
    const tuned_group late = search_invented(with_more_warps_faster, with_more_warps_faster, 0s);
    EXPECT_TRUE(late.ran_out_of_time && late.numbers.empty());
    EXPECT_TRUE(mentions(search_invented([](auto&&...) { return 0.0; }).failure, {"wrong result"}));
}

TEST(knob_groups, name_real_knobs_and_none_twice) {
    tuning numbers;
    const std::vector<tuning_knob> knobs = knobs_of(numbers);
    for (const knob_group& group : knob_groups())
        for (const std::string& name : group.knobs) {
            const knob_group one{.knobs = {name}};
            EXPECT_TRUE(std::ranges::any_of(knobs, [&](const auto& knob) { return one.has_knob(knob.name); }))
                << name;
        }
    for (const tuning_knob& knob : knobs)
        EXPECT_LE(
            std::ranges::count_if(knob_groups(), [&](const auto& each) { return each.has_knob(knob.name); }),
            1)
            << knob.name;
}

TEST(knob_groups, have_calls_that_agree_with_the_host) {
    const workload_input input(best_workers(1), 5003);
    for (const knob_group& group : knob_groups()) {
        if (group.shape != kernel_shape::cpu && std::getenv("YOKE_TEST_LARGE") == nullptr) continue;
        for (const auto& kinds : {group.searched, group.guarded})
            for (const workload make : kinds) {
                const timed_call call = make(input);
                EXPECT_FALSE(call.is_right()) << call.name;
                for (int run = 0; run < 2; ++run) EXPECT_TRUE(call.run() > 0 && call.is_right()) << call.name;
            }
    }
    if (std::getenv("YOKE_TEST_LARGE") == nullptr)
        GTEST_SKIP() << "a GPU's calls are many builds: set YOKE_TEST_LARGE";
}

/// Each test runs in a process with an empty cache, and the kernels of another vendor's GPU.
class kept_numbers : public testing::Test {
protected:
    bool ran_apart() const {
        return ran_with_faults({"YOKE_CACHE", "YOKE_CACHE_DIR=" + cache_.path(), "YOKE_KERNELS=portable"});
    }
    static worker device() { return team::matching("0")[0]; }
    static const device_facts& facts() { return device().state()->facts(); }
    static std::string kept() { return kept_tuning(list_devices("0").devices.at(0)); }

    /// As a later process would find it.
    static tile_tuning reduce_tile() {
        reread_kept_tuning();
        return form_for(facts()).numbers.reduce;
    }

    /// Puts `text` in each program that has that value of a macro.
    static void plant(const char* macro, std::size_t value, std::string_view text) {
        const std::string line = fmt::format("#define {} {}\n", macro, value);
        faults::miscompile(nullptr, line, fmt::format("{}{}\n", line, text));
    }

private:
    scratch_folder cache_;
};

TEST_F(kept_numbers, are_those_of_a_real_winner_and_leave_other_groups_alone) {
    if (ran_apart()) return;
    const tile_tuning built_in = reduce_tile();
    std::vector<std::size_t> rows;
    const knob_group only_rows{.knobs = {"reduce.rows"}};
    for (const tuning& near : neighbours_of(form_for(facts()).numbers, only_rows, 1, {}, facts()))
        rows.push_back(near.reduce.rows);
    ASSERT_EQ(rows.size(), 2U);
    plant("ROWS", built_in.rows, R"(
        static expr0_vector slowly(expr0_vector v) { for (volatile int n = 0; n < 5000; n = n + 1) {} return v; }
        #undef EXPR0_VECTOR
        #define EXPR0_VECTOR(i) slowly(expr0_elements(i, EXPR_ARGUMENTS)))");
    plant("ROWS", rows[1], "#undef EXPR0_VECTOR\n#define EXPR0_VECTOR(i) ((expr0_vector)0)");
    for (std::size_t warps = 1; warps <= 32; ++warps)
        if (warps != built_in.warps) plant("GROUP_SIZE", 32 * warps, "#error planted");
    ASSERT_TRUE(keep_tuning(facts(), "partner_span=5"));

    const tuning_report report = tune(device(), {.groups = {"reduce"}, .seconds = 3600, .elements = 40'001});
    ASSERT_EQ(report.groups.size(), 1U);
    std::string reasons;
    for (const auto& [numbers, reason] : report.groups[0].dropped)
        reasons += fmt::format("[{}: {}]", numbers, reason);
    EXPECT_TRUE(mentions(reasons, {fmt::format("[reduce.rows={}: sum", rows[1]), "wrong result", "planted"}));
    const std::size_t winner = reduce_tile().rows;
    EXPECT_TRUE(winner != built_in.rows && winner != rows[1]) << winner;
    EXPECT_EQ(report.numbers, fmt::format("partner_span=5,reduce.rows={}", winner));
    EXPECT_EQ(kept(), report.numbers);

    const tuning_report late = tune(device(), {.groups = {"reduce"}, .seconds = 1e-9, .elements = 1000});
    EXPECT_TRUE(late.groups.at(0).ran_out_of_time);
    EXPECT_EQ(kept(), report.numbers);
}

TEST_F(kept_numbers, yield_to_the_variables_and_hold_for_one_device_and_form) {
    if (ran_apart()) return;
    const tile_tuning built_in = reduce_tile();
    ASSERT_TRUE(keep_tuning(facts(), "reduce.warps=3,reduce.rows=7"));
    setenv("YOKE_TUNING", "reduce.rows=9", 1);
    EXPECT_EQ(std::pair(reduce_tile().warps, reduce_tile().rows), std::pair(std::size_t{3}, std::size_t{9}));
    EXPECT_TRUE(throws<argument_error>([] { tune(device()); }, {"YOKE_TUNING", "unset"}));
    unsetenv("YOKE_TUNING");

    device_facts other = facts();
    ++other.compute_units;
    EXPECT_EQ(form_for(other).kept_changes, "");
    other = facts();
    other.driver_version += "b";
    reread_kept_tuning();
    EXPECT_EQ(form_for(other).kept_changes, "");
    for (const auto& [name, value] : {std::pair{"YOKE_KERNELS", "cpu"}, {"YOKE_CACHE", "off"}}) {
        setenv(name, value, 1);
        EXPECT_EQ(reduce_tile().rows, built_in.rows) << name;
        setenv("YOKE_KERNELS", "portable", 1);
    }
    EXPECT_FALSE(keep_tuning(facts(), "reduce.rows=6"));
    unsetenv("YOKE_CACHE");
    EXPECT_EQ(reduce_tile().rows, 7U);
    forget_tuning();
    EXPECT_EQ(kept(), "");
}

TEST_F(kept_numbers, are_ignored_whole_if_anything_is_wrong_with_them) {
    if (ran_apart()) return;
    const std::size_t built_in = reduce_tile().rows;
    for (const char* const changes :
         {"reduce.rows=7,retired=1", "reduce.rows=7,reduce.warps=33", "reduce.rows=7"}) {
        ASSERT_TRUE(keep_tuning(facts(), changes));
        if (changes == std::string("reduce.rows=7"))
            for (const auto& file : std::filesystem::directory_iterator(*cache_folder() + "/tuning"))
                std::ofstream(file.path(), std::ios::app) << "x";
        EXPECT_EQ(reduce_tile().rows, built_in) << changes;
        EXPECT_EQ(kept(), "");
    }
}

TEST_F(kept_numbers, outlast_trimming_and_yield_for_a_program_that_they_do_not_fit) {
    if (ran_apart()) return;
    setenv("YOKE_CACHE_MIB", "0", 1);
    ASSERT_TRUE(keep_tuning(facts(), "histogram.rows=7"));
    plant("ROWS", 7, "#error planted");
    const array<int> x(device(), {0, 2, 2});
    const auto builds_of_a_histogram = [&] {
        const std::size_t before = faults::calls("clBuildProgram");
        EXPECT_EQ(histogram(x, 3).to_vector(), (std::vector<std::uint64_t>{1, 0, 2}));
        return faults::calls("clBuildProgram") - before;
    };
    {
        const tuning_trial built_in(nullptr);
        builds_of_a_histogram();
    }
    EXPECT_GT(builds_of_a_histogram(), 0U) << "the kept tile is tried";
    trim_cache();
    reread_kept_tuning();
    EXPECT_EQ(kept(), "histogram.rows=7");
}

TEST_F(kept_numbers, are_shown_by_the_command_until_it_forgets_them) {
    if (ran_apart()) return;
    const auto printed = [](std::vector<std::string> words) {
        words.insert(words.begin(), YOKE_COMMAND);
        words.insert(words.end(), {"--devices", "0", "--json"});
        const child_result result = run_child(words);
        EXPECT_EQ(result.status, 0) << result.err;
        return result.out;
    };
    ASSERT_TRUE(keep_tuning(facts(), "reduce.rows=7"));
    EXPECT_TRUE(mentions(printed({"tune", "--show"}), {"reduce.rows=7"}));
    EXPECT_TRUE(mentions(printed({"devices"}), {"reduce.rows=7"}));
    printed({"tune", "--forget"});
    reread_kept_tuning();
    EXPECT_EQ(kept(), "");
}

TEST_F(kept_numbers, are_what_the_self_test_tests) {
    if (ran_apart()) return;
    unsetenv("YOKE_KERNELS");
    const std::string untuned = algorithm_test_text(facts());
    ASSERT_TRUE(keep_tuning(facts(), "shortest_run=4096"));
    EXPECT_NE(algorithm_test_text(facts()), untuned);
    const built_in_forms_only as_in_the_self_test;
    EXPECT_EQ(form_for(facts()).numbers.shortest_run, 4096U);
}

} // namespace
} // namespace yoke::test

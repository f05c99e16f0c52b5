/// yoke among an application's threads, locale, processor time and memory.
#include "fault_layer/faults.hpp"
#include "reliability/jobs.hpp"
#include "support/child_process.hpp"
#include "support/expect.hpp"
#include "support/sample.hpp"
#include "support/scratch_folder.hpp"
#include "support/teams.hpp"

#include <algorithm>
#include <clocale>
#include <ctime>
#include <latch>
#include <locale>
#include <malloc.h>
#include <sstream>
#include <thread>

namespace yoke::test {
namespace {

using namespace std::chrono_literals;

/// Calls `action(0)` to `action(7)` on threads that all begin at the same moment.
void on_eight_threads(const std::function<void(int)>& action) {
    std::latch start(8);
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (int index = 0; index < 8; ++index)
        threads.emplace_back([&, index] {
            start.arrive_and_wait();
            action(index);
        });
}

TEST(guest, eight_threads_on_a_cold_cache_share_one_build_per_device) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return;
    const kernel& add = jobs::add_kernel();
    const int rounds = 1000 / sample_step();
    on_eight_threads([&](int thread) {
        const team workers = weighted_workers({1, 1, 1});
        std::vector<int> values(96);
        for (int round = 0; round < rounds; ++round)
            run(workers, add, grid(96).local(32), inout(values).split(), thread);
        EXPECT_EQ(values, std::vector<int>(96, rounds * thread));
    });
    for (std::size_t device = 0; device < 3; ++device)
        EXPECT_EQ(faults::calls("clBuildProgram", faults::device(device)), 1U);
}

TEST(guest, eight_threads_may_make_the_first_call_at_once) {
    if (ran_in_child()) return;
    on_eight_threads([](int thread) {
        const team workers = weighted_workers({1, 1, 1});
        for (int round = 0; round < 10; ++round) {
            EXPECT_TRUE(jobs::fused_expression(workers, 100 * thread + round));
            EXPECT_TRUE(jobs::split_launch(team::all(), 100 * thread + round));
        }
    });
}

/// Makes the locale "commas" in `folder`, so that the test needs none to be installed.
void make_comma_locale(const scratch_folder& folder) {
    std::string letters = "<escape_char> /\nCHARMAP\n";
    for (int code = 0; code < 128; ++code) {
        std::array<char, 32> line{};
        std::snprintf(line.data(), line.size(), "<U%04X> /x%02x\n", code, code);
        letters += line.data();
    }
    const std::string numbers =
        "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"<U002E>\"\ngrouping 3;3\nEND LC_NUMERIC\n";
    run_child({"localedef", "-c", "-f", folder.write("letters", letters + "END CHARMAP\n"), "-i",
               folder.write("numbers", numbers), folder.path("commas")});
}

TEST(guest, a_decimal_comma_and_digit_grouping_change_nothing) {
    const scratch_folder folder;
    make_comma_locale(folder);
    if (ran_in_child({"LOCPATH=" + folder.path(), "YOKE_CACHE_DIR=" + folder.path("cache")})) return;
    std::locale::global(std::locale(std::locale::classic(), "commas", std::locale::numeric));
    ASSERT_EQ(std::to_string(1.5), "1,500000");
    ASSERT_EQ((std::ostringstream() << 1234.5).str(), "1.234,5");

    trace recording(folder.path("trace.json"));
    const array<float> x{2};
    EXPECT_EQ(array<float>(x * 1.5F + 1234).to_vector(), std::vector<float>{1237});
    const source text = source::from_string("kernel void f(global float* x) { *x = *x * 1.5f + N; }");
    std::vector<float> values{2};
    run(team::all(), kernel(text.define("N", 1234), "f"), grid(1), inout(values));
    EXPECT_EQ(values[0], 1237);

    std::vector<int> many(4096);
    const run_report report = run(best_workers(1), jobs::add_kernel(), grid(4096).local(32), inout(many), 1);
    EXPECT_TRUE(mentions((std::ostringstream() << report).str(), {"4096"}));

    recording.finish();
    const std::string json = folder.read("trace.json");
    ASSERT_TRUE(mentions(json, {"\"ts\":"}));
    for (std::size_t at = json.find("\"ts\":"); at != std::string::npos; at = json.find("\"ts\":", at + 1)) {
        const std::string time = json.substr(at + 5, json.find_first_of("\"}", at + 5) - (at + 5));
        EXPECT_LE(std::ranges::count(time, '.'), 1) << time;
        EXPECT_GE(time.find(','), time.size() - 1) << time;
    }
}

TEST(guest, waiting_for_a_long_kernel_takes_no_processor) {
    if (ran_with_faults()) return;
    faults::pose_as_discrete_gpu(faults::device(0));
    const team workers = weighted_workers({1, 1, 0});
    std::vector<int> values(64);
    array<int> resident(workers, values);
    const auto launch = [&] {
        run(workers, jobs::add_kernel(), grid(64).local(32), inout(values).split(), 1);
    };
    const auto assign = [&] {
        resident = 3 * resident + resident;
        resident.wait();
    };
    for (const std::function<void()>& work : {std::function<void()>(launch), std::function<void()>(assign)}) {
        faults::heal();
        work();
        faults::slow_down(nullptr, 0ns, 2s);
        // A kernel's way into the disk cache takes a compiler's time, so only a later wait may be the quiet
        // one.
        double least = 2;
        for (int attempt = 0; attempt < 10 && least >= 0.2; ++attempt) {
            const auto start = std::chrono::steady_clock::now();
            const std::clock_t before = std::clock();
            work();
            least = std::min(least, static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC);
            EXPECT_GE(std::chrono::steady_clock::now() - start, 2s);
        }
        EXPECT_LT(least, 0.2);
    }
}

TEST(guest, events_and_memory_stay_bounded_over_100000_operations) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return;
    array<int> counts = array<int>::filled(best_workers(1), 16, 0);
    std::size_t most_events = 0;
    const auto count_to = [&](int operations) {
        for (int done = 0; done < operations; ++done) {
            counts = counts + 1;
            if (done % 97 == 0)
                most_events = std::max(most_events, faults::live_handles(faults::handle::event));
        }
    };
    const auto footprint = [&] {
        counts.wait();
        return std::tuple(faults::live_handles(), faults::usage_of().bytes_held, mallinfo2().uordblks);
    };
    count_to(10000);
    const auto [handles, device_bytes, host_bytes] = footprint();
    count_to(90000);
    const auto [later_handles, later_device_bytes, later_host_bytes] = footprint();
    EXPECT_LE(most_events, 512U);
    EXPECT_EQ(later_handles, handles);
    EXPECT_EQ(later_device_bytes, device_bytes);
    EXPECT_LT(later_host_bytes, host_bytes + 8 * 90000) << "more than 8 bytes for each operation";
    EXPECT_EQ(counts.to_vector(), std::vector<int>(16, 100000));
}

} // namespace
} // namespace yoke::test

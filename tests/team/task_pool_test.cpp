#include "support/teams.hpp"
#include "team/application.hpp"

#include <cmath>
#include <latch>
#include <set>

namespace yoke::test {
namespace {

using namespace std::chrono_literals;
using int_task = std::function<int(worker)>;

/// Gets a future once the pool has let go of it. The standard library counts an exception's owners where
/// ThreadSanitizer cannot see, so a last release by the pool's thread would look like a race.
template <class Result>
void get_when_idle(const task_pool& pool, std::future<Result> outcome) {
    pool.wait();
    outcome.get();
}

TEST(task_pool, all_workers_run_at_once_and_each_is_current_in_its_task) {
    task_pool pool(best_workers(3));
    std::latch all_have_begun(3);
    std::vector<std::future<std::uint64_t>> ids(3);
    for (auto& id : ids)
        id = pool.submit([&](const worker& on) {
            all_have_begun.arrive_and_wait();
            EXPECT_EQ(team::current(), team(on));
            EXPECT_EQ(array<int>({1}).team(), team(on));
            return on.id();
        });
    std::set<std::uint64_t> seen;
    for (auto& id : ids) seen.insert(id.get());
    EXPECT_EQ(seen.size(), 3U);
}

TEST(task_pool, a_busy_worker_leaves_the_rest_to_the_free_one) {
    task_pool pool(best_workers(2));
    std::latch has_begun(1);
    std::latch may_end(1);
    auto slow = pool.submit([&](const worker& on) {
        has_begun.count_down();
        may_end.wait();
        return on.id();
    });
    has_begun.wait();
    std::set<std::uint64_t> others;
    for (int i = 0; i < 20; ++i) others.insert(pool.submit([](const worker& on) { return on.id(); }).get());
    may_end.count_down();
    EXPECT_EQ(others.size(), 1U);
    EXPECT_FALSE(others.contains(slow.get()));
}

TEST(task_pool, futures_carry_values_that_only_move_and_exceptions_of_any_type) {
    task_pool pool(best_workers(1));
    auto thrown = pool.submit([](const worker&) { throw std::domain_error("mine"); });
    auto moved =
        pool.submit([given = std::make_unique<int>(7)](const worker&) mutable { return std::move(given); });
    EXPECT_TRUE(throws<std::domain_error>([&] { get_when_idle(pool, std::move(thrown)); }, {"mine"}));
    EXPECT_EQ(*moved.get(), 7);
}

TEST(task_pool, a_failure_of_queued_work_reaches_the_task_that_queued_it) {
    if (ran_with_faults()) return;
    task_pool pool(best_workers(1));
    const auto fill = [](const worker&) { array<int>::filled(1000, 1); };
    pool.submit(fill).get();
    faults::fail_command({.call = "clEnqueueNDRangeKernel"});
    faults::fail_command({.call = "clEnqueueFillBuffer"});
    EXPECT_TRUE(
        throws<launch_error>([&] { get_when_idle(pool, pool.submit(fill)); }, {"CL_OUT_OF_RESOURCES"}));
    faults::heal();
    EXPECT_NO_THROW(pool.submit(fill).get());
}

TEST(task_pool, invoke_all_gives_results_in_order_with_state_for_each_worker) {
    task_pool pool(best_workers(3));
    per_worker<array<int>> ones(pool.workers(), [](const worker&) { return array<int>::filled(1000, 1); });
    per_worker<int> done(pool.workers());
    std::vector<int_task> tasks(60);
    for (int i = 0; i < 60; ++i)
        tasks[i] = [&, i](const worker& on) {
            EXPECT_EQ(ones[on].team(), team(on));
            ++done[on];
            return static_cast<int>(sum(ones[on])) + i;
        };
    auto results = pool.invoke_all(tasks);
    for (int i = 0; i < 60; ++i) EXPECT_EQ(results[i].get(), 1000 + i);
    int total = 0;
    for (const int count : done) total += count;
    EXPECT_EQ(total, 60);
    EXPECT_TRUE(pool.invoke_all(std::vector<int_task>{}).empty());
    EXPECT_TRUE(
        throws<argument_error>([&] { per_worker<int>{pool.workers()[0]}[pool.workers()[1]]; }, {"not in"}));
}

TEST(task_pool, a_timeout_cancels_only_its_own_tasks_that_have_not_started) {
    task_pool pool(best_workers(1));
    std::latch may_end(1);
    pool.submit([&](const worker&) { may_end.wait(); });
    auto waiting = pool.submit([](const worker&) { return 1; });
    bool has_run = false;
    auto late =
        pool.invoke_all(std::vector<int_task>(2, [&](const worker&) { return has_run = true; }), 10ms);
    may_end.count_down();
    for (auto& each : late) EXPECT_TRUE(throws<task_cancelled>([&] { each.get(); }, {"0.01 s"}));
    EXPECT_EQ(waiting.get(), 1);
    pool.wait();
    EXPECT_FALSE(has_run);
    EXPECT_TRUE(throws<argument_error>(
        [&] { pool.invoke_all(std::vector<int_task>{}, std::chrono::duration<double>(std::nan(""))); }));
}

TEST(task_pool, a_task_may_submit_more_but_not_wait_for_its_pool) {
    std::atomic<int> done = 0;
    {
        task_pool pool(best_workers(2));
        pool.submit([&](const worker&) {
            EXPECT_TRUE(throws<argument_error>([&] { pool.wait(); }, {"wait for itself"}));
            for (int i = 0; i < 50; ++i) pool.submit([&](const worker&) { ++done; });
        });
    }
    EXPECT_EQ(done, 50);
}

TEST(task_pool, a_removed_worker_leaves_its_tasks_to_the_others_and_the_last_one_explains) {
    const application app;
    const team lent({adopt(app.queue), adopt(app.device, app.context)});
    task_pool pool(lent);
    const auto id_of = [](const worker& on) { return on.id(); };
    remove(lent[0]);
    for (int i = 0; i < 5; ++i) EXPECT_EQ(pool.submit(id_of).get(), lent[1].id());
    remove(lent[1]);
    EXPECT_TRUE(throws<worker_removed>([&] { get_when_idle(pool, pool.submit(id_of)); }));
}

TEST(task_pool, a_worker_that_cannot_start_leaves_its_tasks_to_the_others) {
    if (ran_with_faults()) return;
    faults::fail_call({.call = "clCreateContext", .device = faults::device(0), .times = faults::always});
    task_pool pool(team::of(on_pocl()));
    for (int i = 0; i < 5; ++i)
        EXPECT_NE(pool.submit([](const worker& on) { return on.device().get(); }).get(), faults::device(0));
}

} // namespace
} // namespace yoke::test

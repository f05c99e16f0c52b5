/// PoCL aborts the process if a kernel starts on a wider grid than before while it runs elsewhere.
#include "team/application.hpp"

namespace yoke::test {
namespace {

TEST(wider_launch, may_begin_while_the_same_kernel_runs_on_two_other_workers) {
    if (ran_in_child({"POCL_MAX_PTHREAD_COUNT=4"})) return;
    const kernel count(source::from_string(R"(
        kernel void count(global int* to, int rounds) {
            volatile int counted = 0;
            while (counted < rounds) counted = counted + 1;
            to[get_global_id(0)] = counted;
        })"),
                       "count");
    const team workers = team::of(on_pocl());
    const auto count_on = [&](const worker& counter, std::size_t items, int rounds) {
        std::vector<int> counts(items);
        run(counter, count, grid(items).local(1), out(counts), rounds);
        EXPECT_EQ(counts, steps(items, rounds, 0));
    };
    for (const worker& each : workers) count_on(each, 1, 1);

    const std::future<void> slow = std::async(std::launch::async, count_on, workers[0], 1, 300'000'000);
    const std::future<void> other = std::async(std::launch::async, count_on, workers[1], 1, 300'000'000);
    for (std::size_t items = 2; slow.wait_for(std::chrono::milliseconds(30)) != std::future_status::ready;
         ++items)
        count_on(workers[2], items, 1);
    other.wait();
}

} // namespace
} // namespace yoke::test

/// What launches on arrays move, hold and wait for.
#include "fault_layer/faults.hpp"
#include "launch/queued_plate.hpp"

namespace yoke::test {
namespace {

std::size_t bytes_through_the_host() {
    return faults::usage_of().bytes_read + faults::usage_of().bytes_written;
}

TEST(enqueue, a_step_makes_no_wait_on_the_callers_thread_and_moves_just_the_halos_that_changed) {
    if (ran_with_faults()) return;
    queued_plate plate{weighted_workers({1, 1, 1})};
    plate.steps(4).wait();
    const std::size_t before = bytes_through_the_host();
    const std::size_t waits = faults::waits_of_this_thread();
    const queued_run last = plate.steps(30);
    EXPECT_EQ(faults::waits_of_this_thread(), waits);
    last.wait();
    EXPECT_GT(faults::waits_of_this_thread(), waits);
    constexpr std::size_t halo_bytes = 4 * queued_plate::row_bytes * 2; // each way at two cuts, down and up
    EXPECT_EQ(bytes_through_the_host() - before, 30 * halo_bytes);
    for (int again = 0; again < 5; ++again) plate.queue_step().wait();
    EXPECT_EQ(bytes_through_the_host() - before, 31 * halo_bytes);
    EXPECT_EQ(plate.now.to_vector(), plate.host);
}

TEST(enqueue, sums_into_an_array_are_queued_too) {
    if (ran_with_faults()) return;
    const team workers = weighted_workers({1, 2, 1});
    const kernel count =
        kernel_from("count", R"(kernel void count(global const uint* keys, global uint* bins) {
        atomic_add(bins + keys[get_global_id(0)] % 8, 1);
    })");
    const array<unsigned> keys(workers, counting<unsigned>(64));
    array<unsigned> bins(workers, std::vector(8, 100U));
    const array<unsigned> before = bins;
    const auto step = [&] {
        return enqueue(workers, count, grid(64).local(8), in(keys).split(), accumulate(bins));
    };
    for (int round = 0; round < 2; ++round) step().wait();
    const std::size_t waits = faults::waits_of_this_thread();
    step();
    EXPECT_EQ(faults::waits_of_this_thread(), waits);
    EXPECT_EQ(bins.to_vector(), std::vector(8, 124U));
    EXPECT_EQ(before.to_vector(), std::vector(8, 100U));
}

TEST(enqueue, an_expression_fetches_from_another_worker_only_what_has_changed) {
    if (ran_with_faults()) return;
    array<unsigned> x(weighted_workers({1, 1}), counting<unsigned>(64));
    array<unsigned> y;
    const auto bytes_for_a_shift = [&] {
        const std::size_t before = faults::usage_of().bytes_read;
        y = x.slice(0, 60) + x.slice(4, 64);
        y.wait();
        return faults::usage_of().bytes_read - before;
    };
    bytes_for_a_shift();
    EXPECT_EQ(bytes_for_a_shift(), 0U);
    x += 1;
    EXPECT_EQ(bytes_for_a_shift(), 4 * sizeof(unsigned));
    EXPECT_EQ(y[30], 31U + 35U);
}

TEST(chunks_with_arrays, give_back_their_scratch_copies_as_they_go) {
    if (ran_with_faults({"YOKE_ZERO_COPY=off"})) return;
    faults::pose_as_discrete_gpu(faults::device(0));
    const team one = best_workers(1);
    const kernel look_up =
        kernel_from("look_up", R"(kernel void look_up(global uint* table, global uint* to) {
        to[get_global_id(0)] = table[get_global_id(0) % 7];
    })");
    const array<unsigned> table(one, counting<unsigned>(1 << 20));
    std::vector<unsigned> to(1 << 22);
    one[0].limit_memory(9 << 20); // the table, one copy, and small slices
    const run_report report = run(one, look_up, grid(to.size()).local(64), in(table), out(to).split());
    EXPECT_GT(report.workers[0].chunks, 4U);
    EXPECT_EQ(to.back(), (to.size() - 1) % 7);
}

TEST(enqueue, a_long_loop_holds_bounded_memory) {
    if (ran_with_faults()) return;
    queued_plate plate{weighted_workers({1, 1})};
    std::size_t most_events = 0;
    for (int round = 0; round < 15; ++round) {
        plate.steps(40);
        most_events = std::max(most_events, faults::live_handles(faults::handle::event));
    }
    EXPECT_EQ(plate.now.to_vector(), plate.host);
    // A step is 4 commands on each worker, so at most 128 steps are open, each with a user event and a block.
    EXPECT_LE(most_events, 2 * (512 + 128 + 4));
    EXPECT_LE(faults::live_handles(faults::handle::memory), 2 * (128 + 12));
}

} // namespace
} // namespace yoke::test

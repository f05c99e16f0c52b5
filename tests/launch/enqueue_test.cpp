/// Launches that are queued and not waited for: their order and their checks.
#include "launch/queued_plate.hpp"
#include "support/drivers.hpp"

#include <thread>
#include <unistd.h>

namespace yoke::test {
namespace {

TEST(enqueue, is_ordered_with_expressions_and_algorithms) {
    for (const team& workers : teams_of_one_to_three()) {
        queued_plate plate{workers};
        plate.steps(7);
        const array<unsigned> earlier = plate.now;
        const std::vector<unsigned> earlier_host = plate.host;
        plate.now += 1;
        for (unsigned& value : plate.host) ++value;
        plate.steps(6);
        EXPECT_EQ(sum(plate.now), std::accumulate(plate.host.begin(), plate.host.end(), std::uint64_t{0}));
        EXPECT_EQ(plate.now.to_vector(), plate.host);
        EXPECT_EQ(earlier.to_vector(), earlier_host);
    }
}

TEST(enqueue, works_across_platforms) {
    if (ran_with_second_platform()) return;
    const team both(
        {team::of({second_platform_devices().front()})[0], team::of({pocl_devices().front()})[0]});
    queued_plate plate{both.with_weights({2, 1})};
    plate.steps(50);
    EXPECT_EQ(plate.now.to_vector(), plate.host);
}

TEST(enqueue, halos_pass_between_devices_that_have_no_threads) {
    if (ran_in_child({"POCL_DEVICES=basic basic"})) return;
    alarm(120);
    queued_plate plate{team::matching("portable").with_weights({1, 1})};
    plate.steps(20);
    EXPECT_EQ(plate.now.to_vector(), plate.host);
}

TEST(enqueue, threads_may_loop_on_the_same_workers_and_read_the_same_array) {
    const team workers = weighted_workers({1, 2, 1});
    queued_plate shared{workers};
    shared.steps(3);
    queued_plate expected{workers};
    expected.steps(3);
    expected.steps(1);
    const auto loop = [&] {
        queued_plate own{workers};
        for (int round = 0; round < 10; ++round) {
            own.now = shared.now;
            own.queue_step(0);
        }
        EXPECT_EQ(own.next.to_vector(), expected.host);
        own.host = shared.host;
        own.steps(20);
        EXPECT_EQ(own.now.to_vector(), own.host);
    };
    const std::jthread other(loop);
    loop();
}

TEST(enqueue, gives_a_report_and_refuses_host_memory) {
    queued_plate plate{weighted_workers({1, 2})};
    const queued_run last = plate.steps(2);
    last.wait();
    EXPECT_EQ(items_by_worker(last.report()), (std::vector<std::size_t>{24 * 32, 24 * 64}));
    EXPECT_TRUE(throws<argument_error>(
        [&] { enqueue(plate.workers, plate.code, grid(24, 96), in(plate.host), out(plate.next), 24, 1); },
        {"argument 1", "host memory", "use run"}));
    queued_run().wait();
}

TEST(enqueue, a_repeated_launch_is_checked_as_the_first_was) {
    const team one = best_workers(1);
    array<float> x(one, std::vector(64, 1.0F));
    array<float> y(one, 64);
    const auto launch = [&](double a, array<float>& from, array<float>& to) {
        return enqueue(one, saxpy(), grid(64).local(8), a, in(from).split(), inout(to).split());
    };
    launch(2, x, y);
    EXPECT_EQ(launch(3, x, y).report().builds.compiled, 0U);
    const array<float> five = y;
    launch(4, x, y);
    array<float> longer(one, 72);
    array<float> elsewhere(team::all()[1], 64);
    EXPECT_TRUE(throws<argument_error>([&] { launch(1e300, x, y); }, {"'a'", "1e+300"}));
    EXPECT_TRUE(throws<argument_error>([&] { launch(1, y, y); }, {"same array"}));
    EXPECT_TRUE(throws<argument_error>([&] { launch(1, longer, y); }, {"72 elements"}));
    EXPECT_TRUE(throws<argument_error>([&] { launch(1, elsewhere, y); }, {"different teams"}));
    EXPECT_EQ(five.to_vector(), std::vector(64, 5.0F));
    EXPECT_EQ(y.to_vector(), std::vector(64, 9.0F));
}

TEST(enqueue, comes_after_the_applications_commands_and_keeps_its_data_alive) {
    const ocl::device device = pocl_devices().front();
    const ocl::context context(device);
    const ocl::queue queue(context, device);
    const worker mine = adopt(queue);
    {
        array<float> y(mine, std::vector(64, 1.0F));
        const ocl::event gate = ocl::event::user(context);
        {
            const ocl::buffer lent(context, 64 * sizeof(float));
            const array<float> twos(mine, std::vector(64, 2.0F));
            queue.fill(lent, 0, lent.size(), 100.0F, gate);
            enqueue(mine, saxpy(), grid(64).local(8), 3, in(buffer_view<float>(lent)), inout(y));
            enqueue(mine, saxpy(), grid(64).local(8), 10, in(twos), inout(y));
        }
        const array<float> in_freed_memory(mine, 64);
        gate.complete();
        EXPECT_EQ(y.to_vector(), std::vector(64, 321.0F));
    }
    remove(mine);
}

} // namespace
} // namespace yoke::test

/// yoke inside a program that has its own contexts and queues.
#include "support/sample.hpp"
#include "team/application.hpp"

namespace yoke::test {
namespace {

/// Fills 1,000 elements with 1, adds 1 and sums them, on a queue that is lent for just that.
std::int64_t sum_of_twos_on(const ocl::queue& queue) {
    const worker mine = adopt(queue.get());
    std::int64_t total = 0;
    {
        const scoped_team use(mine);
        array<int> values = array<int>::filled(1000, 1);
        values = values + 1;
        total = sum(values);
    }
    remove(mine);
    return total;
}

class adopted_queue : public testing::TestWithParam<driver> {};
INSTANTIATE_TEST_SUITE_P(on, adopted_queue, testing::Values(driver::pocl, driver::second),
                         testing::PrintToStringParamName());

TEST_P(adopted_queue, works_in_order_out_of_order_and_with_profiling) {
    const std::vector<ocl::device> devices = devices_for_test(GetParam());
    if (devices.empty()) return;
    for (const cl_command_queue_properties mode :
         {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE})
        EXPECT_EQ(sum_of_twos_on(application(devices[0], mode).queue), 2000) << mode;
}

TEST(adoption, works_after_first_use) {
    EXPECT_EQ(sum(array<int>::filled(1000, 1)), 1000);
    EXPECT_EQ(sum_of_twos_on(application().queue), 2000);
}

TEST(adoption, a_queue_on_the_second_device_of_a_context_works_there) {
    if (ran_with_faults()) return;
    const std::vector<ocl::device> devices = pocl_devices();
    const ocl::context pair({devices.at(0), devices.at(1)});
    EXPECT_EQ(sum_of_twos_on(ocl::queue(pair, devices[1])), 2000);
    EXPECT_EQ(faults::usage_of(devices[0].get()).work_items, 0U);
    EXPECT_GT(faults::usage_of(devices[1].get()).work_items, 0U);
}

TEST(adoption, a_sub_device_works) {
    const ocl::device whole = pocl_devices().at(0);
    if (whole.info<CL_DEVICE_MAX_COMPUTE_UNITS>() < 2) GTEST_SKIP() << "one core cannot be divided";
    EXPECT_EQ(sum_of_twos_on(application(whole.partition_by_counts({1}).at(0)).queue), 2000);
}

TEST(adoption, removal_puts_every_reference_count_back) {
    if (ran_with_faults()) return;
    const application app;
    const auto counts = [&] {
        return std::pair(app.context.info<CL_CONTEXT_REFERENCE_COUNT>(),
                         app.queue.info<CL_QUEUE_REFERENCE_COUNT>());
    };
    app.queue.marker().wait(); // a PoCL queue that has been used keeps a reference to itself
    const auto before = counts();
    const std::size_t handles = faults::live_handles();
    const worker mine = adopt(app.queue);
    std::vector<int> to(8);
    run(mine, shift_kernel(), grid(8).local(8), in(steps(8)), out(to), 1);
    EXPECT_EQ(sum(array<int>(mine, to)), 36);
    EXPECT_GT(faults::live_handles(faults::handle::program), 0U);
    remove(mine);
    EXPECT_EQ(faults::live_handles(), handles);

    // The driver's threads let go of their last command a moment after it has ended.
    app.queue.marker().wait();
    for (int patience = 5000; patience > 0 && counts() != before; --patience)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    EXPECT_EQ(counts(), before);
}

/// One life of a context. Each new context has to load its programs again, which takes far longer than all
/// the rest, so only some rounds have kernels.
void adopt_use_and_remove(const ocl::device& device, int round, int kernels_every) {
    const application app(device);
    const worker mine = round % 2 == 0 ? adopt(app.queue) : adopt(app.device, app.context);
    {
        const scoped_team use(mine);
        array<int> values{round, 2, 3};
        values.set(1, 5);
        EXPECT_EQ(values.to_vector(), (std::vector{round, 5, 3}));
        EXPECT_TRUE(throws<worker_in_use>([&] { remove(mine); }));
        if (round % kernels_every == 0) {
            EXPECT_EQ(sum(values), round + 8);
            const ocl::buffer to(app.context, 8 * sizeof(int));
            run(mine, shift_kernel(), grid(8).local(8), in(steps(8)), out(to), round);
            EXPECT_EQ(app.contents(to), steps(8, round));
        }
    }
    remove(mine);
}

TEST(adoption, eight_threads_adopt_use_and_remove_contexts_for_a_thousand_rounds) {
    if (ran_with_faults()) return;
    const int rounds = 1000 / sample_step();
    const int kernels_every = std::getenv("YOKE_TEST_LARGE") != nullptr ? 1 : std::min(125, rounds / 2 + 1);
    const std::vector<ocl::device> devices = pocl_devices();
    const std::vector<worker> registered = workers();
    const std::size_t handles = faults::live_handles();
    {
        std::vector<std::jthread> threads(8);
        for (std::size_t t = 0; t < threads.size(); ++t)
            threads[t] = std::jthread([&, t] {
                for (int round = 0; round < rounds; ++round)
                    adopt_use_and_remove(devices[t % devices.size()], round, kernels_every);
            });
    }
    EXPECT_GE(faults::calls("clCreateContext"), 8U * rounds);
    EXPECT_EQ(faults::live_handles(), handles);
    EXPECT_EQ(workers(), registered);
}

} // namespace
} // namespace yoke::test

/// Loops on arrays with no weights, on devices that the fault layer makes slow. The delays leave the cores
/// free, so the devices work side by side as separate ones would.
#include "fault_layer/faults.hpp"
#include "launch/kernels.hpp"

#include <yoke/ocl.hpp>

namespace yoke::test {
namespace {

using namespace std::chrono_literals;

/// Each step mixes three rows, and the host follows along.
struct mixing_loop {
    static constexpr std::size_t w = 8;
    static constexpr std::size_t h = 400;

    team workers;
    std::vector<unsigned> host = counting<unsigned>(w * h);
    array<unsigned> now{workers, host};
    array<unsigned> next{workers, w* h};
    queued_run last = {};

    void step() {
        static const kernel mix = kernel_from("mix_rows", R"(
            kernel void mix_rows(global const uint* from, global uint* to) {
                const size_t i = get_global_id(0), n = get_global_size(0);
                to[i] = (i >= 8 ? from[i - 8] : 1) + 3 * from[i] + (i + 8 < n ? 5 * from[i + 8] : 2);
            })");
        last = enqueue(workers, mix, grid(w * h).local(w), in(now).split().halo(w), out(next).split());
        std::swap(now, next);
        const std::vector<unsigned> old = host;
        for (std::size_t i = 0; i < old.size(); ++i)
            host[i] = (i >= w ? old[i - w] : 1) + 3 * old[i] + (i + w < old.size() ? 5 * old[i + w] : 2);
    }

    /// Makes no wait of its own. Returns whether `is_done` came to hold.
    template <class IsDone>
    bool steps_until(const IsDone& is_done) {
        for (int count = 0; count < 2000 && !is_done(); ++count) step();
        return is_done();
    }

    double part_on(std::size_t member) const { return static_cast<double>(now.shares()[member]) / (w * h); }
    std::string note_of(std::size_t member) const { return last.report().workers.at(member).note; }
};

/// Two workers that can be removed, on the layer's first two devices.
team two_lent_workers() {
    return team::of(std::vector{ocl::context(ocl::device::retain(faults::device(0))),
                                ocl::context(ocl::device::retain(faults::device(1)))});
}

TEST(balance, shares_follow_the_workers_speeds_with_no_wait_in_a_driver_and_then_keep_no_worker_in_use) {
    if (ran_with_faults()) return;
    const team workers = two_lent_workers();
    faults::slow_down(faults::device(0), 30us);
    faults::slow_down(faults::device(1), 10us);
    {
        mixing_loop loop{workers};
        loop.step();
        const std::size_t waits = faults::waits_of_this_thread();
        for (int step = 1; step < 16; ++step) loop.step();
        EXPECT_EQ(faults::waits_of_this_thread(), waits);
        EXPECT_TRUE(loop.steps_until([&] { return std::abs(loop.part_on(1) - 0.75) < 0.07; }))
            << loop.part_on(1);

        const array<unsigned> copy = loop.now; // the next output but one gets new storage
        for (int step = 0; step < 3; ++step) loop.step();
        EXPECT_GT(loop.part_on(1), 0.5);
        EXPECT_EQ(loop.now.to_vector(), loop.host);
        loop.step();
    }
    for (const worker& each : workers) remove(each);
}

TEST(balance, shares_go_back_when_company_is_no_faster) {
    if (ran_with_faults()) return;
    mixing_loop loop{two_lent_workers()};
    faults::slow_down(faults::device(0), 5us);
    faults::slow_down(faults::device(1), {}, 150ms);
    EXPECT_TRUE(loop.steps_until([&] { return loop.part_on(1) > 0; }));
    EXPECT_TRUE(loop.steps_until(
        [&] { return loop.part_on(1) == 0 && loop.note_of(1).find("no faster") != std::string::npos; }));
    EXPECT_EQ(loop.now.to_vector(), loop.host);
}

TEST(balance, a_worker_that_cannot_build_or_run_or_has_no_room_gets_no_share) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return;
    const team workers = two_lent_workers();
    const auto expect_left_out = [&](const char* reason) {
        faults::slow_down(faults::device(0), 5us);
        mixing_loop loop{workers};
        loop.step();
        EXPECT_TRUE(loop.steps_until([&] { return loop.note_of(1).starts_with("left "); })) << reason;
        for (int step = 0; step < 4; ++step) loop.step();
        EXPECT_TRUE(mentions(loop.note_of(1), {reason}));
        EXPECT_EQ(loop.part_on(1), 0) << reason;
        EXPECT_EQ(loop.now.to_vector(), loop.host);
        faults::heal();
    };
    faults::fail_call({.call = "clBuildProgram", .device = faults::device(1), .times = faults::always});
    expect_left_out("clBuildProgram");
    faults::fail_call(
        {.call = "clEnqueueNDRangeKernel", .device = faults::device(1), .times = faults::always});
    expect_left_out("clEnqueueNDRangeKernel");
    workers[1].limit_memory(1024);
    expect_left_out("no room");
}

TEST(balance, a_loop_goes_on_where_it_is_if_memory_runs_out_during_a_move) {
    if (ran_with_faults()) return;
    mixing_loop loop{two_lent_workers()};
    faults::slow_down(faults::device(0), 5us);
    faults::fail_call({.call = "clCreateBuffer",
                       .device = faults::device(1),
                       .times = faults::always,
                       .code = CL_MEM_OBJECT_ALLOCATION_FAILURE});
    EXPECT_TRUE(loop.steps_until([] { return faults::fired() > 0; }));
    loop.step();
    EXPECT_EQ(loop.part_on(1), 0);
    EXPECT_EQ(loop.now.to_vector(), loop.host);
}

TEST(balance, blocking_runs_with_host_data_and_expressions_between_them_are_balanced_too) {
    if (ran_with_faults()) return;
    const team workers = two_lent_workers();
    const kernel reverse = kernel_from("reverse", R"(
        kernel void reverse(global const uint* from, global uint* to, global const uint* factor) {
            to[get_global_id(0)] = *factor * from[get_global_size(0) - 1 - get_global_id(0)];
        })");
    std::vector<unsigned> host = counting<unsigned>(3200);
    array<unsigned> now(workers, host);
    array<unsigned> next(workers, host.size());
    faults::slow_down(nullptr, 10us);
    for (int step = 0, spread = 0; step < 1000 && spread < 4; ++step) {
        run(workers, reverse, grid(host.size()).local(8), in(now), out(next).split(), in(std::vector{3U}));
        next += 1;
        std::swap(now, next);
        std::ranges::reverse(host);
        for (unsigned& value : host) value = 3 * value + 1;
        spread += now.shares()[1] > 0 ? 1 : 0;
    }
    EXPECT_GT(next.shares()[1], 0U);
    EXPECT_EQ(now.to_vector(), host);
}

TEST(balance, a_lent_queue_that_is_held_back_does_not_hang_the_loop) {
    if (ran_with_faults()) return;
    mixing_loop loop{two_lent_workers()};
    loop.step();
    loop.last.wait();
    const ocl::event gate = ocl::event::user(loop.workers[0].context());
    loop.workers[0].queue().marker(gate);
    for (int step = 0; step < 40; ++step) loop.step();
    gate.complete();
    EXPECT_EQ(loop.now.to_vector(), loop.host);
}

TEST(balance, a_card_and_a_cpu_pay_nothing_for_it) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return;
    faults::pose_as_discrete_gpu(faults::device(0));
    faults::set_info(faults::device(0), CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{1000});
    mixing_loop loop{two_lent_workers()};
    faults::slow_down(faults::device(0), 2us);
    for (int step = 0; step < 40; ++step) {
        loop.step();
        loop.last.wait();
    }
    EXPECT_EQ(loop.now.to_vector(), loop.host);
    EXPECT_EQ(faults::calls("clBuildProgram", faults::device(1)), 0U);
    EXPECT_TRUE(mentions(loop.note_of(1), {"not expected to pay"}));
}

} // namespace
} // namespace yoke::test

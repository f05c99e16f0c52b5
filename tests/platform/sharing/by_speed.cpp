/// Launches on three devices with no weights. The fault layer gives kernels their length, and counts.
#include "fault_layer/faults.hpp"
#include "platform/sharing/views.hpp"

namespace client {
namespace {

namespace faults = yoke::test::faults;
using namespace std::chrono_literals;

constexpr std::size_t large = 8192;

constexpr const char* speed_text = R"(
kernel void rounds(global int* x, int n) {
    for (int i = 0; i < n; ++i) x[get_global_id(0)] += get_group_id(0);
}
kernel void add_shuffled(global const int* x, global int* y, int n) { y[x[get_global_id(0)] % n] += 1; }
kernel void halve_shuffled(global const int* x, global int* y, int n) {
    y[x[get_global_id(0)] % n] += (int)((double)n / (2 * n) + 0.5);
})";

owned<cl_kernel> speed_kernel(const char* name) {
    static const cl_program program = shared().built(speed_text).release();
    return make(clCreateKernel, program, name);
}

std::size_t items_on(std::size_t device) {
    return faults::usage_of(faults::device(device)).work_items;
}

ints after_rounds(cl_int rounds) {
    ints values(large, 1);
    for (std::size_t i = 0; i < large; ++i) values[i] += rounds * static_cast<cl_int>(i / mix_group);
    return values;
}

TEST(long_launches, one_alone_leaves_its_caller_free) {
    session& cl = shared();
    const auto rounds = speed_kernel("rounds");
    const auto x = cl.buffer(ints(large, 1));
    const auto queue = cl.new_queue(CL_QUEUE_PROFILING_ENABLE);
    faults::slow_down(nullptr, 1ms); // enough to outlast the others' builds on a busy machine
    set_arguments(rounds, x, 3);
    const auto launch =
        event_of(clEnqueueNDRangeKernel, queue, rounds, 1U, nullptr, &large, &mix_group, 0U, nullptr);
    EXPECT_GT(status_of(launch), CL_COMPLETE);
    EXPECT_EQ(cl.read(x, queue), after_rounds(3));
    EXPECT_GE(info<cl_ulong>(clGetEventProfilingInfo, launch, CL_PROFILING_COMMAND_END) -
                  info<cl_ulong>(clGetEventProfilingInfo, launch, CL_PROFILING_COMMAND_START),
              1'000'000 * large / 3);
}

TEST(long_launches, a_few_are_queued_at_once) {
    session& cl = shared();
    const auto mix = mix_kernel(); // it has no loop, so only its time can tell
    const ints a = counting(large);
    ints model(large, 1);
    const std::array buffers{cl.buffer(a), cl.buffer(model)};
    faults::slow_down(nullptr, 50us);
    set_arguments(mix, buffers[0], buffers[1], buffers[1]);
    const auto queue_and_finish = [&](int launches) {
        for (int step = 0; step < launches; ++step) {
            check(clEnqueueNDRangeKernel(cl.queue, mix, 1, nullptr, &large, &mix_group, 0, nullptr, nullptr));
            mix_in(a.data(), model.data(), model.data(), 0, large);
        }
        check(clFinish(cl.queue));
    };
    queue_and_finish(4);
    EXPECT_GT(faults::calls("clEnqueueNDRangeKernel"), 4U) << "the later ones are dealt out in chunks";

    // On a busy machine the others may be long in building, or seem slow at first.
    for (int step = 0, shared_steps = 0; step < 100 && shared_steps < 2; ++step) {
        const std::size_t before = items_on(1) + items_on(2);
        queue_and_finish(1);
        if (items_on(1) + items_on(2) > before) ++shared_steps;
    }
    EXPECT_EQ(cl.read(buffers[1]), model);
}

TEST(long_launches, a_loop_on_much_data_leaves_it_on_the_devices) {
    session& cl = shared();
    const auto mix = mix_kernel();
    const ints a = counting(1U << 21U); // far more than is used, and too much to move for each launch
    ints model(large, 1);
    const std::array buffers{cl.buffer(a), cl.buffer(model)};
    faults::slow_down(nullptr, 5us);
    set_arguments(mix, buffers[0], buffers[1], buffers[1]);
    for (int step = 0; step < 2000 && items_on(1) + items_on(2) < 2 * large; ++step) {
        check(clEnqueueNDRangeKernel(cl.queue, mix, 1, nullptr, &large, &mix_group, 0, nullptr, nullptr));
        mix_in(a.data(), model.data(), model.data(), 0, large);
        if (step % 8 == 0) check(clFinish(cl.queue));
    }
    EXPECT_EQ(cl.read(buffers[1]), model);
    EXPECT_GE(items_on(1) + items_on(2), 2 * large);
    EXPECT_LT(faults::usage_of().bytes_read, 2 * 4 * a.size());
}

TEST(long_launches, tell_of_a_failure_and_work_afterwards) {
    session& cl = shared();
    const auto rounds = speed_kernel("rounds");
    for (const bool fails : {true, false}) {
        const auto x = cl.buffer(ints(large, 1));
        if (fails) faults::fail_command({.call = "clEnqueueNDRangeKernel", .nth = 8});
        faults::slow_down(nullptr, 20us);
        set_arguments(rounds, x, 3);
        check(clEnqueueNDRangeKernel(cl.queue, rounds, 1, nullptr, &large, &mix_group, 0, nullptr, nullptr));
        if (fails)
            EXPECT_THROW(cl.read(x), failure);
        else
            EXPECT_EQ(cl.read(x), after_rounds(3));
    }
}

TEST(light_launches, cost_no_build_and_stay_on_the_lead) {
    session& cl = shared();
    const auto mix = mix_kernel();
    const auto rounds = speed_kernel("rounds");
    const std::size_t builds = faults::calls("clBuildProgram");
    const ints a = counting(large);
    ints model(large, 1);
    const std::array buffers{cl.buffer(a), cl.buffer(model), cl.buffer(ints(mix_group * 2, 1))};
    set_arguments(mix, buffers[0], buffers[1], buffers[1]);
    set_arguments(rounds, buffers[2], 1);
    const std::size_t small = 2 * mix_group;
    for (int step = 0; step < 10; ++step) {
        check(clEnqueueNDRangeKernel(cl.queue, mix, 1, nullptr, &large, &mix_group, 0, nullptr, nullptr));
        check(clEnqueueNDRangeKernel(cl.queue, rounds, 1, nullptr, &small, &mix_group, 0, nullptr, nullptr));
        mix_in(a.data(), model.data(), model.data(), 0, large);
    }
    EXPECT_EQ(cl.read(buffers[1]), model);
    EXPECT_EQ(cl.read(buffers[2]).back(), 11);
    EXPECT_EQ(faults::calls("clBuildProgram"), builds);
    EXPECT_EQ(items_on(0), 10 * (large + small));
}

/// Two queues, each with buffers of its own, and a kernel that cannot be split and whose length is known.
struct two_queues {
    static constexpr std::size_t items = 64;

    explicit two_queues(const char* name) : function(speed_kernel(name)) {
        faults::slow_down(nullptr, 0ns, 600ms);
        launch(0, 0);
        launch(0, 0);
        finish();
    }

    void launch(std::size_t queue, std::size_t data, cl_event after = nullptr) {
        set_arguments(function, places[data], sums[data], cl_int{items});
        last = event_of(clEnqueueNDRangeKernel, queues[queue], function, 1U, nullptr, &items, &mix_group,
                        after != nullptr ? 1U : 0U, after != nullptr ? &after : nullptr);
        check(clFlush(queues[queue]));
        ++launches[data];
    }

    void finish() const {
        for (const auto& each : queues) check(clFinish(each));
        for (std::size_t i = 0; i < 2; ++i) EXPECT_EQ(cl.read(sums[i]), ints(items, launches[i]));
    }

    static std::array<std::size_t, 3> launches_by_device() {
        return {items_on(0) / items, items_on(1) / items, items_on(2) / items};
    }

    session& cl = shared();
    owned<cl_kernel> function;
    std::array<owned<cl_command_queue>, 2> queues{cl.new_queue(), cl.new_queue()};
    std::array<owned<cl_mem>, 2> places{cl.buffer(counting(items)), cl.buffer(counting(items))};
    std::array<owned<cl_mem>, 2> sums{cl.buffer(ints(items)), cl.buffer(ints(items))};
    std::array<cl_int, 2> launches{};
    owned<cl_event> last;
};

TEST(busy_lead, passes_on_only_what_is_independent) {
    two_queues job("add_shuffled");
    job.launch(0, 0);
    job.launch(1, 0, job.last);
    job.finish();
    EXPECT_EQ(job.launches_by_device(), (triple{4, 0, 0})) << "the second needs the first one's result";

    faults::slow_down(faults::device(1), 0ns, 100ms);
    job.launch(0, 0);
    job.launch(1, 1);
    EXPECT_EQ(job.launches_by_device(), (triple{5, 1, 0}));
    job.finish();

    job.launch(1, 1);
    job.finish();
    EXPECT_EQ(job.launches_by_device(), (triple{5, 2, 0})) << "it stays beside its data";
}

TEST(shared_input, is_copied_once_for_the_second_queue) {
    two_queues job("add_shuffled");
    check(clRetainMemObject(job.places[0]));
    job.places[1].reset(job.places[0].get());
    faults::slow_down(nullptr, 0ns, 300ms);
    // On a busy machine the first launch may be nearly over when the second comes, which then stays.
    for (int round = 0; round < 4 && items_on(1) == 0; ++round) {
        for (std::size_t step = 0; step < 2; ++step) job.launch(step, step);
        job.finish();
    }
    const std::size_t on_lead = job.launches_by_device()[0];
    const std::size_t sent = faults::usage_of(faults::device(1)).bytes_written;
    for (std::size_t step = 0; step < 4; ++step) job.launch(step % 2, step % 2);
    job.finish();
    EXPECT_EQ(job.launches_by_device(), (triple{on_lead + 2, 3, 0}));
    EXPECT_EQ(faults::usage_of(faults::device(1)).bytes_written, sent);
}

TEST(small_memory, streams_sub_buffers_of_a_parent_that_no_device_holds) {
    session& cl = shared();
    faults::limit_memory(nullptr, 1U << 20U);
    const std::size_t size = 3U << 18U; // three times that
    ints model = counting(2 * size);
    const auto parent = cl.buffer(model);
    const std::array halves{sub_buffer(parent, 0, size), sub_buffer(parent, size, size)};
    const auto mix = mix_kernel();
    set_arguments(mix, halves[0], halves[1], halves[1]);
    const std::size_t offset = 80'000;
    const std::size_t items = size - offset;
    check(clEnqueueNDRangeKernel(cl.queue, mix, 1, &offset, &items, &mix_group, 0, nullptr, nullptr));
    mix_in(model.data(), &model[size], &model[size], offset, items);
    EXPECT_TRUE(cl.read(parent) == model);
}

TEST(unfit_members, get_nothing_from_a_busy_lead) {
    faults::call_at_start([] {
        faults::set_info(nullptr, CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{64});
        faults::hide_fp64(faults::device(1));
        faults::set_info(faults::device(2), CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{1});
    });
    two_queues job("halve_shuffled");
    for (std::size_t step = 0; step < 4; ++step) job.launch(step % 2, step % 2);
    job.finish();
    EXPECT_EQ(job.launches_by_device(), (triple{6, 0, 0}));
}

} // namespace
} // namespace client

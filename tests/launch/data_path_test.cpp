/// What a launch allocates and moves, as the fault layer counts it.
#include "fault_layer/faults.hpp"
#include "launch/kernels.hpp"

namespace yoke::test {
namespace {

constexpr std::size_t mib = 1 << 20;

/// Poses device 0 as a GPU, and returns its worker.
worker posed_gpu() {
    faults::pose_as_discrete_gpu(faults::device(0));
    const worker gpu = team::matching("gpu")[0];
    checked_saxpy(gpu, grid(256).local(256)); // what starting and building move is not counted
    return gpu;
}

TEST(data_path, data_larger_than_a_device_streams_through_it) {
    if (ran_with_faults()) return;
    faults::limit_memory(faults::device(0), 8 * mib);
    faults::limit_allocation(faults::device(0), 2 * mib);
    const run_report report = checked_saxpy(posed_gpu(), grid(6 * mib).local(256));
    EXPECT_GE(report.workers[0].chunks, 12U);
    EXPECT_LE(faults::usage_of(faults::device(0)).most_bytes_held, 8 * mib);
}

TEST(data_path, an_undeclared_array_that_does_not_fit_is_refused_with_the_way_out) {
    if (ran_with_faults()) return;
    faults::limit_allocation(faults::device(0), 2 * mib);
    const worker gpu = posed_gpu();
    std::vector<float> x(mib);
    std::vector<float> y(mib);
    EXPECT_TRUE(throws<out_of_memory>([&] { run(gpu, saxpy(), grid(mib).local(256), 2, in(x), inout(y)); },
                                      {"4.0 MiB", "2.0 MiB", "declare a split"}));
    checked_saxpy(gpu, grid(mib).local(256));
}

TEST(data_path, each_byte_moves_once_and_an_overwritten_output_is_not_uploaded) {
    if (ran_with_faults()) return;
    const worker gpu = posed_gpu();
    const kernel code = kernel_from("copy", R"(kernel void copy(global const int* x, global int* y) {
        y[get_global_id(0)] = x[get_global_id(0)];
    })");
    const std::vector<int> x = counting<int>(5 * mib);
    std::vector<int> plain(x.size());
    std::vector<int, host_allocator<int>> pinned(x.size());
    for (const std::span<int> y : {std::span(plain), std::span(pinned)}) {
        const faults::usage before = faults::usage_of(faults::device(0));
        run(gpu, code, grid(x.size()).local(256), in(x).split(), out(y).split().overwrite());
        const faults::usage after = faults::usage_of(faults::device(0));
        EXPECT_TRUE(std::ranges::equal(x, y));
        EXPECT_EQ((after.bytes_written - before.bytes_written) / 1024,
                  20U * 1024); // a new block takes a byte
        EXPECT_EQ(after.bytes_read - before.bytes_read, 20 * mib);
    }
}

TEST(data_path, a_cpu_device_works_in_the_users_memory) {
    if (ran_with_faults()) return;
    const team workers = weighted_workers({1, 2, 4});
    checked_saxpy(workers, grid(7 * 256).local(256));
    const faults::usage before = faults::usage_of();
    checked_saxpy(workers, grid(mib).local(256));
    EXPECT_EQ(faults::usage_of().bytes_written, before.bytes_written);
    EXPECT_EQ(faults::usage_of().bytes_read, before.bytes_read);
}

TEST(data_path, a_repeated_launch_allocates_nothing) {
    if (ran_with_faults()) return;
    const worker gpu = posed_gpu();
    const std::size_t buffers = faults::calls("clCreateBuffer");
    const std::size_t handles = faults::live_handles();
    for (int round = 0; round < 50; ++round) checked_saxpy(gpu, grid(256).local(256));
    EXPECT_EQ(faults::calls("clCreateBuffer"), buffers);
    EXPECT_EQ(faults::live_handles(), handles);
    EXPECT_EQ(gpu.memory().in_use, 0U);
}

} // namespace
} // namespace yoke::test

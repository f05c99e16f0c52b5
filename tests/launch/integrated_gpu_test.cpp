/// Zero copy on PoCL in the guise of integrated GPUs, whose drivers share some buffers and copy others.
#include "fault_layer/faults.hpp"
#include "launch/kernels.hpp"

namespace yoke::test {
namespace {

template <class T>
using page_vector = std::vector<T, host_allocator<T>>;

constexpr std::size_t floats = 1 << 18;

worker posed_integrated_gpu(const faults::host_sharing& sharing) {
    faults::pose_as_integrated_gpu(faults::device(0), sharing);
    const team gpus = team::matching("gpu");
    const worker& gpu = gpus[gpus.size() - 1]; // after any discrete one
    checked_saxpy(gpu, grid(256).local(256));  // what starting and building move is not counted
    return gpu;
}

struct traffic {
    std::size_t copied = 0; ///< By yoke's reads and writes.
    std::size_t mapped = 0; ///< In buffers over the host's memory.
    run_report report;
};

/// Runs saxpy on `size` floats that begin `skip` into a page, and checks them and those around them.
traffic saxpy_within_pages(const team& workers, std::size_t skip, std::size_t size, std::size_t local = 0) {
    page_vector<float> all_x(skip + size + 1024);
    std::iota(all_x.begin(), all_x.end(), 0.0F);
    page_vector<float> all_y(all_x.size(), 1);
    const std::span<const float> x(&all_x[skip], size);
    const std::span<float> y(&all_y[skip], size);
    const faults::usage before = faults::usage_of(faults::device(0));
    traffic seen{.report = run(workers, saxpy(), grid(size).local(local == 0 ? 256 : local), 2, in(x).split(),
                               inout(y).split())};
    for (std::size_t i = 0; i < all_y.size(); ++i)
        if (all_y[i] != (i >= skip && i < skip + size ? 2 * all_x[i] + 1 : 1)) {
            ADD_FAILURE() << "element " << i << " is " << all_y[i] << "\n" << seen.report;
            break;
        }
    const faults::usage after = faults::usage_of(faults::device(0));
    seen.copied = after.bytes_written + after.bytes_read - before.bytes_written - before.bytes_read;
    for (std::size_t i = before.host_buffers.size(); i < after.host_buffers.size(); ++i) {
        const std::span<const std::byte> bytes = after.host_buffers[i];
        const auto lies_in = [&](std::span<const std::byte> whole) {
            return std::greater_equal{}(bytes.data(), whole.data()) &&
                   std::less_equal{}(bytes.data() + bytes.size(), whole.data() + whole.size());
        };
        EXPECT_TRUE(lies_in(std::as_bytes(x)) || lies_in(std::as_bytes(y)));
        seen.mapped += bytes.size();
    }
    return seen;
}

TEST(integrated_gpu, works_in_aligned_memory_and_copies_the_rest) {
    if (ran_with_faults()) return;
    const worker gpu = posed_integrated_gpu({.start = 4096, .length = 64});
    const traffic aligned = saxpy_within_pages(gpu, 0, floats + 256);
    EXPECT_EQ(aligned.copied, 0U);
    EXPECT_EQ(aligned.mapped, 2 * sizeof(float) * (floats + 256));

    const traffic shifted = saxpy_within_pages(gpu, 64, floats);
    EXPECT_EQ(shifted.mapped, 0U);
    EXPECT_TRUE(mentions(shifted.report.workers[0].note, {"copies 'y'", "4096", "host_allocator"}));
    EXPECT_EQ(saxpy_within_pages(gpu, 0, floats + 1, 5).mapped, 0U);
    EXPECT_EQ(saxpy_within_pages(gpu, 0, 1024).mapped, 0U);
}

TEST(integrated_gpu, needs_only_whole_lines_where_its_driver_does) {
    if (ran_with_faults()) return;
    EXPECT_EQ(saxpy_within_pages(posed_integrated_gpu({.start = 64, .length = 64}), 64, floats).copied, 0U);
}

TEST(integrated_gpu, gets_copies_if_its_driver_always_copies) {
    if (ran_with_faults()) return;
    EXPECT_EQ(saxpy_within_pages(posed_integrated_gpu({.longest = 0}), 0, floats).mapped, 0U);
}

TEST(integrated_gpu, gets_copies_if_zero_copy_is_off) {
    if (ran_with_faults({"YOKE_ZERO_COPY=off"})) return;
    EXPECT_EQ(saxpy_within_pages(posed_integrated_gpu({}), 0, floats).mapped, 0U);
}

TEST(integrated_gpu, gets_a_copy_of_memory_that_its_driver_refuses_and_reports_a_failed_map) {
    if (ran_with_faults()) return;
    const worker gpu = posed_integrated_gpu({});
    faults::fail_call({.call = "clCreateBuffer", .device = faults::device(0), .code = CL_OUT_OF_HOST_MEMORY});
    const traffic seen = saxpy_within_pages(gpu, 0, floats);
    EXPECT_TRUE(faults::fired() == 1 && seen.copied > 0 && seen.mapped >= floats * sizeof(float));
    faults::fail_command({.call = "clEnqueueMapBuffer", .device = faults::device(0)});
    EXPECT_TRUE(throws<launch_error>([&] { saxpy_within_pages(gpu, 0, floats); }));
}

/// This driver passes the probe, and yet keeps a copy of every real buffer, all of which a map writes back.
TEST(integrated_gpu, is_right_beside_others_although_its_driver_copies_after_all) {
    if (ran_with_faults()) return;
    faults::pose_as_discrete_gpu(faults::device(1));
    const worker gpu = posed_integrated_gpu({.longest = 4096});
    faults::slow_down(faults::device(0), {}, std::chrono::milliseconds(50)); // so that it writes back last
    const worker card = team::matching("gpu")[0];
    const worker cpu = team::matching("cpu")[0];
    for (const team& pair : {team({gpu, card}).with_weights({1, 2}), team({cpu, gpu}).with_weights({1, 2})}) {
        EXPECT_GT(saxpy_within_pages(pair, 0, floats).mapped, floats * sizeof(float) / 2);
        saxpy_within_pages(pair, 0, 5 * floats / 4, 5); // The cut is within a line.

        // Each chunk's writes lie between the other's, and its reads reach across the cut.
        const kernel planes = kernel_from("planes", R"(
            kernel void planes(global const int* from, global int* to) {
                const int n = 1 << 16, i = get_global_id(0);
                for (int k = 64 * i; k < 64 * i + 64; ++k) {
                    to[k] = from[max(k - 1, 0)];
                    to[n + k] = -from[k];
                }
            })");
        constexpr int n = 1 << 16;
        page_vector<int> from(n);
        std::iota(from.begin(), from.end(), 0);
        page_vector<int> to(2 * from.size(), 7);
        run(pair, planes, grid(n / 64).local(256), from,
            to); // The driver's compiling would change the order.
        std::ranges::fill(to, 7);
        const run_report report = run(pair, planes, grid(n / 64).local(256), from, to);
        EXPECT_TRUE(report.workers[0].items != 0 && report.workers[1].items != 0) << report;
        for (int i = 0; i < n; ++i) ASSERT_EQ(std::pair(to[i], to[n + i]), std::pair(std::max(i - 1, 0), -i));
    }
    EXPECT_EQ(faults::overlapping_host_buffers(), 0U);
}

} // namespace
} // namespace yoke::test

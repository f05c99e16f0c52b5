#include "rig.hpp"

#include <dlfcn.h>

#include <atomic>
#include <thread>

namespace {
std::atomic<int> host_transfers = 0;
}

// yoke's and SYCL's calls of these three find them here first. yoke writes one byte to each new block, to
// make the driver allocate it.
#define COUNT_AND_CALL(name, ...)                                                                            \
    host_transfers += bytes > 1 ? 1 : 0;                                                                     \
    return reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))(__VA_ARGS__)

// NOLINTBEGIN(readability-identifier-naming): OpenCL's names
cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t bytes,
                           void* to, cl_uint count, const cl_event* after, cl_event* done) {
    COUNT_AND_CALL(clEnqueueReadBuffer, queue, memory, blocks, offset, bytes, to, count, after, done);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset,
                            size_t bytes, const void* from, cl_uint count, const cl_event* after,
                            cl_event* done) {
    COUNT_AND_CALL(clEnqueueWriteBuffer, queue, memory, blocks, offset, bytes, from, count, after, done);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t bytes, cl_uint count, const cl_event* after, cl_event* done,
                         cl_int* status) {
    COUNT_AND_CALL(clEnqueueMapBuffer, queue, memory, blocks, flags, offset, bytes, count, after, done,
                   status);
}
// NOLINTEND(readability-identifier-naming)

namespace {

using yoke::array;
using namespace yoke::test;

class buffers : public testing::TestWithParam<order> {
protected:
    void TearDown() override { yoke::remove(mine); }

    sycl::queue queue = opencl_queue(GetParam());
    yoke::worker mine = yoke::adopt(queue);
    yoke::kernel add{yoke::source::from_string("kernel void add(global const int* x, global int* y) {"
                                               "    y[get_global_id(0)] += x[get_global_id(0)]; }"),
                     "add"};
};
YOKE_IN_EACH_ORDER(buffers);

TEST_P(buffers, pass_both_ways_without_the_host) {
    const sycl::buffer<int> x(5000);
    const sycl::buffer<int> y(5000);
    const int before = host_transfers;
    count_into(queue, x);
    const array<int> values = yoke::copy_from_buffer(mine, x);
    yoke::copy_to_buffer(mine, 3 - values + values, y);
    yoke::with_buffers(
        mine,
        [&](const auto& from, const auto& to) {
            yoke::run(mine, add, yoke::grid(to.size()), yoke::in(from), yoke::inout(to));
        },
        x, y);
    EXPECT_EQ(host_transfers, before);

    EXPECT_EQ(values.to_vector(), counting(5000));
    const int after_yokes_download = host_transfers;
    EXPECT_EQ(seen_by_kernel(queue, y), counting(5000, 3));
    EXPECT_GT(after_yokes_download, before);
    EXPECT_GT(host_transfers, after_yokes_download);
}

/// SYCL keeps a kernel from OpenCL until the host task before it has ended.
TEST_P(buffers, wait_for_commands_that_sycl_holds_back_on_any_queue) {
    sycl::queue other(queue.get_context(), queue.get_device());
    sycl::buffer<int> buffer(100);
    sycl::buffer<int> old_values(100);
    const auto hold_back = [&] {
        other.submit([&](sycl::handler& handler) {
            const sycl::accessor held(buffer, handler, sycl::read_write_host_task);
            handler.host_task([] { std::this_thread::sleep_for(std::chrono::milliseconds(200)); });
        });
    };
    count_into(other, buffer);
    hold_back();
    count_into(other, buffer, 40);
    const array<int> values = yoke::copy_from_buffer(mine, buffer);
    EXPECT_EQ(values.to_vector(), counting(100, 40));

    const array<int> next = values + 1;
    hold_back();
    other.submit([&](sycl::handler& handler) {
        handler.copy(sycl::accessor(buffer, handler, sycl::read_only),
                     sycl::accessor(old_values, handler, sycl::write_only));
    });
    yoke::copy_to_buffer(mine, next, buffer);
    EXPECT_EQ(seen_by_kernel(other, buffer), counting(100, 41));
    EXPECT_EQ(seen_by_kernel(other, old_values), counting(100, 40));
}

TEST_P(buffers, may_be_over_host_memory_const_or_of_two_dimensions) {
    const std::vector<int> source = counting(12);
    std::vector<int> target(12, 100);
    {
        const sycl::buffer<const int, 2> x(source.data(), {3, 4});
        const sycl::buffer<int, 2> y(target.data(), {3, 4});
        EXPECT_EQ(yoke::copy_from_buffer(mine, x).to_vector(), source);
        yoke::copy_to_buffer(mine, array<float>(mine, {200.5F, 300.5F}), y, 10);
        yoke::with_buffers(
            mine,
            [&](const yoke::buffer_view<const int>& from, const yoke::buffer_view<int>& to) {
                yoke::run(yoke::team::current(), add, yoke::grid(12), yoke::in(from), yoke::inout(to));
            },
            x, y);
    }
    EXPECT_EQ(target, (std::vector{100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 210, 311}));
}

TEST_P(buffers, are_used_in_part_by_index_and_never_as_a_sub_buffer) {
    sycl::buffer<int> whole(3072);
    count_into(queue, whole);
    const array<int> values = yoke::copy_from_buffer(mine, whole, 1024, 1024);
    EXPECT_EQ(values.to_vector(), counting(1024, 1024));
    yoke::copy_to_buffer(mine, values * 0, whole, 1024);

    const sycl::buffer<int> middle(whole, 1024, 1024);
    using yoke::argument_error;
    EXPECT_TRUE(throws<argument_error>([&] { (void)yoke::copy_from_buffer(mine, middle); }, {"sub-buffer"}));
    EXPECT_TRUE(throws<argument_error>([&] { yoke::copy_to_buffer(mine, values, middle); }, {"sub-buffer"}));
    EXPECT_TRUE(throws<argument_error>([&] { yoke::with_buffers(mine, [](const auto& /*view*/) {}, middle); },
                                       {"sub-buffer"}));
    EXPECT_TRUE(
        throws<argument_error>([&] { (void)yoke::copy_from_buffer(mine, whole, 9, 3064); }, {"3072"}));
    std::vector<int> expected = counting(3072);
    std::fill_n(expected.begin() + 1024, 1024, 0);
    EXPECT_EQ(seen_by_kernel(queue, whole), expected);
}

TEST_P(buffers, take_elements_from_another_platform) {
    const yoke::team pocl = yoke::team::of(yoke::ocl::filters::platform_name("Portable Computing Language"));
    const sycl::buffer<int> buffer(100);
    yoke::copy_to_buffer(mine, array<int>(pocl, counting(100, 9)), buffer);
    EXPECT_EQ(seen_by_kernel(queue, buffer), counting(100, 9));
}

TEST_P(buffers, may_be_empty) {
    const sycl::buffer<int> none(sycl::range<1>(0));
    const array<int> values = yoke::copy_from_buffer(mine, none);
    EXPECT_TRUE(values.empty());
    yoke::copy_to_buffer(mine, values, none);
    std::size_t size = 1;
    yoke::with_buffers(mine, [&](const auto& view) { size = view.size(); }, none);
    EXPECT_EQ(size, 0U);
}

TEST_P(buffers, keep_their_elements_after_an_error) {
    const sycl::buffer<int> buffer(10);
    count_into(queue, buffer);
    const array<int> four(mine, 4);
    using yoke::argument_error;
    EXPECT_TRUE(
        throws<argument_error>([&] { yoke::copy_to_buffer(mine, four, buffer, 7); }, {"4", "7", "10"}));
    EXPECT_TRUE(throws<argument_error>([&] { yoke::copy_to_buffer(mine, four, buffer, SIZE_MAX); }));
    const auto forget_an_argument = [&](const auto& view) {
        yoke::run(mine, add, yoke::grid(10), yoke::in(view));
    };
    EXPECT_TRUE(
        throws<argument_error>([&] { yoke::with_buffers(mine, forget_an_argument, buffer); }, {"'y'"}));
    EXPECT_EQ(seen_by_kernel(queue, buffer), counting(10));
}

} // namespace

#include "fault_layer/faults.hpp"
#include "rig.hpp"

#include <future>

namespace yoke::test {
namespace {

TEST_P(on_driver, buffers_are_written_filled_copied_migrated_and_read) {
    if (!start()) return;
    const ocl::buffer first(rig->context, 16);
    const ocl::buffer second = rig->buffer_of({0, 0, 0, 0});
    const std::array values{1, 2};
    rig->queue.fill(first, 0, 16, 7);
    rig->queue.write(first, 4, 8, values.data());
    rig->queue.copy(first, 4, second, 0, 12);
    rig->queue.migrate(second, CL_MIGRATE_MEM_OBJECT_HOST);
    EXPECT_EQ(rig->contents(first), (std::vector{7, 1, 2, 7}));
    EXPECT_EQ(rig->contents(second), (std::vector{1, 2, 7, 0}));
}

TEST_P(on_driver, commands_on_nothing_succeed_and_change_nothing) {
    if (!start()) return;
    const ocl::buffer values = rig->buffer_of({1});
    const ocl::kernel add(rig->program(), "add");
    add.set_args(values, 1);
    ocl::wait({rig->queue.write(values, 0, 0, nullptr), rig->queue.read(values, 4, 0, nullptr),
               rig->queue.fill(values, 0, 0, 9), rig->queue.copy(values, 0, values, 0, 0),
               rig->queue.write_rect(values, {}, {4, 0}, nullptr), rig->queue.launch(add, {0})});
    EXPECT_EQ(ocl::scoped_map<int>(rig->queue, values, CL_MAP_READ, 1).size(), 0U);
    EXPECT_EQ(rig->contents(values), std::vector{1});
}

TEST_P(on_driver, a_sub_buffer_of_a_sub_buffer_is_a_window_on_the_whole) {
    if (!start()) return;
    const std::size_t step = rig->device.info<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8;
    std::vector<int> expected(step, 0);
    const ocl::buffer whole = rig->buffer_of(expected);
    const ocl::buffer outer = whole.sub_buffer(step, 2 * step);
    const ocl::buffer inner = outer.sub_buffer(step, sizeof(int));
    const ocl::kernel add(rig->program(), "add");
    add.set_args(inner, 5);
    rig->queue.launch(add, {1, 1}).wait();
    expected[2 * step / sizeof(int)] = 5;
    EXPECT_EQ(rig->contents(whole), expected);
    EXPECT_TRUE(throws<argument_error>([&] { outer.sub_buffer(step, step + 1); }, {"does not fit"}));
}

TEST_P(on_driver, rectangles_move_between_pitches) {
    if (!start()) return;
    const ocl::buffer grid = rig->buffer_of(std::vector(12, 0)); // 3 rows of 4
    const ocl::buffer packed = rig->buffer_of(std::vector(4, 0));
    const std::vector<int> host = counting(9); // 3 rows of 3
    const ocl::extent two_by_two{2 * sizeof(int), 2};
    const ocl::rect_layout in_grid{{2 * sizeof(int), 1}, 4 * sizeof(int)};
    rig->queue.write_rect(grid, in_grid, two_by_two, host.data(), {{sizeof(int), 1}, 3 * sizeof(int)});
    EXPECT_EQ(rig->contents(grid), (std::vector{0, 0, 0, 0, 0, 0, 4, 5, 0, 0, 7, 8}));
    rig->queue.copy_rect(grid, in_grid, packed, {}, two_by_two);
    EXPECT_EQ(rig->contents(packed), (std::vector{4, 5, 7, 8}));
    std::vector<int> back(6);
    rig->queue.read_rect(grid, in_grid, two_by_two, back.data(), {sizeof(int), 3 * sizeof(int)}).wait();
    EXPECT_EQ(back, (std::vector{0, 4, 5, 0, 7, 8}));
}

TEST_P(on_driver, a_scoped_map_gives_its_changes_back_when_it_ends) {
    if (!start()) return;
    const ocl::buffer values = rig->buffer_of({1, 2, 3, 4});
    {
        ocl::scoped_map<int> first(rig->queue, values, CL_MAP_READ | CL_MAP_WRITE, 1, 2);
        const ocl::scoped_map<int> moved = std::move(first);
        EXPECT_EQ(values.info<CL_MEM_MAP_COUNT>(), 1U);
        for (int& value : moved) value *= 10;
    }
    EXPECT_EQ(values.info<CL_MEM_MAP_COUNT>(), 0U);
    ocl::scoped_map<const int> all(rig->queue, values);
    EXPECT_EQ(std::vector(all.begin(), all.end()), (std::vector{1, 20, 30, 4}));
    all.unmap();
    EXPECT_EQ(all.size(), 0U);
    EXPECT_TRUE(
        throws<argument_error>([&] { ocl::scoped_map<int>(rig->queue, values, CL_MAP_READ, 3, 2).size(); },
                               {"2 elements from index 3", "holds 4"}));
}

TEST(buffer, tells_when_it_is_destroyed) {
    const device_rig rig;
    bool destroyed = false;
    ocl::buffer values(rig.context, 4);
    values.on_destroyed([&] { destroyed = true; });
    EXPECT_FALSE(destroyed);
    values = {};
    EXPECT_TRUE(destroyed);
}

constexpr cl_image_format four_ints{CL_RGBA, CL_SIGNED_INT32};

TEST_P(on_driver, images_are_filled_written_copied_mapped_and_read) {
    if (!start()) return;
    const auto formats = ocl::image::formats(rig->context, CL_MEM_OBJECT_IMAGE2D);
    EXPECT_EQ(std::ranges::count_if(formats,
                                    [](cl_image_format each) {
                                        return each.image_channel_order == CL_RGBA &&
                                               each.image_channel_data_type == CL_SIGNED_INT32;
                                    }),
              1);
    const ocl::image wide(rig->context, four_ints, {3, 2});
    const ocl::image narrow(rig->context, four_ints, {1, 2});
    EXPECT_EQ(wide.size(), ocl::extent(3, 2));
    const std::array nines{9, 9, 9, 9};
    const std::array pixel{1, 2, 3, 4};
    const ocl::buffer column = rig->buffer_of(counting(8));
    rig->queue.fill(wide, {}, nines.data());
    rig->queue.write(wide, {.origin = {2, 1}}, pixel.data());
    rig->queue.copy(column, 0, wide, {{0, 0}, {1, 2}});
    rig->queue.copy(wide, {.origin = {2, 0}}, narrow, {});
    rig->queue.copy(narrow, {}, column, 0);
    EXPECT_EQ(rig->contents(column), (std::vector{9, 9, 9, 9, 1, 2, 3, 4}));

    std::vector<int> row(12);
    rig->queue.read(wide, {.origin = {0, 1}}, row.data()).wait();
    EXPECT_EQ(row, (std::vector{4, 5, 6, 7, 9, 9, 9, 9, 1, 2, 3, 4}));
    const ocl::mapping mapped = rig->queue.map(wide, CL_MAP_READ, {});
    mapped.ready.wait();
    EXPECT_EQ(static_cast<int*>(mapped.data)[mapped.row_pitch / sizeof(int) + 1], 5);
    rig->queue.unmap(wide, mapped.data).wait();
    EXPECT_TRUE(throws<argument_error>([&] { rig->queue.read(wide, {{2, 0}, {2, 1}}, row.data()); },
                                       {"2 pixels from 2", "image of 3"}));
}

TEST_P(on_driver, a_kernel_reads_an_image_through_a_sampler) {
    if (!start()) return;
    std::vector<int> pixels = counting(16);
    const ocl::image picture(rig->context, four_ints, {2, 2}, CL_MEM_COPY_HOST_PTR, pixels.data());
    const ocl::sampler clamped(rig->context, ocl::sampler::coordinates::pixels, CL_ADDRESS_CLAMP_TO_EDGE,
                               CL_FILTER_NEAREST);
    const ocl::kernel sample(rig->program("kernel void sample(read_only image2d_t from, sampler_t how,"
                                          "global int4* to) { *to = read_imagei(from, how, (int2)(9, 0)); }"),
                             "sample");
    const ocl::buffer pixel(rig->context, 4 * sizeof(int));
    sample.set_args(picture, clamped, pixel);
    rig->queue.launch(sample, {1, 1});
    EXPECT_EQ(rig->contents(pixel), (std::vector{4, 5, 6, 7}));
}

TEST(image, its_size_has_one_number_for_each_dimension_and_layer) {
    const device_rig rig;
    EXPECT_EQ(ocl::image(rig.context, four_ints, 5).size(), ocl::extent(5));
    EXPECT_EQ(ocl::image(rig.context, four_ints, {5, 4, 3}).size(), ocl::extent(5, 4, 3));
    cl_image_desc layers{};
    layers.image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY;
    layers.image_width = 5;
    layers.image_height = 4;
    layers.image_array_size = 2;
    EXPECT_EQ(ocl::image::from_description(rig.context, four_ints, layers).size(), ocl::extent(5, 4, 2));
    layers.image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY;
    EXPECT_EQ(ocl::image::from_description(rig.context, four_ints, layers).size(), ocl::extent(5, 2));
    EXPECT_TRUE(
        throws<argument_error>([&] { ocl::image(rig.context, four_ints, {}).get(); }, {"needs a size"}));
}

TEST_P(on_driver, a_launch_has_its_local_size_offset_and_local_memory) {
    if (!start()) return;
    const ocl::buffer values = rig->buffer_of(counting(8));
    const ocl::kernel reverse(rig->program(), "reverse");
    reverse.set_args(values.get(), ocl::local_bytes{3 * sizeof(int)});
    rig->queue.launch_without_event(reverse, {.global = 6, .local = 3, .offset = 2});
    EXPECT_EQ(rig->contents(values), (std::vector{0, 1, 4, 3, 2, 7, 6, 5}));
    EXPECT_TRUE(throws<argument_error>([&] { rig->queue.launch(reverse, {{6, 1}, 3}); }, {"6 x 1", "rank"}));
}

TEST_P(on_driver, wait_lists_and_barriers_order_an_out_of_order_queue) {
    if (!start()) return;
    const ocl::queue loose(rig->context, rig->device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    EXPECT_FALSE(loose.is_in_order());
    const ocl::buffer values = rig->buffer_of({0});
    const ocl::kernel add(rig->program(), "add");
    add.set_args(values, 2);

    const ocl::event gate = ocl::event::user(rig->context);
    const ocl::event filled = loose.fill(values, 0, 4, 40, {ocl::event(), gate});
    std::vector<ocl::event> many(9, loose.marker(gate)); // longer than a list that needs no allocation
    many[3] = {};
    many[8] = filled;
    const ocl::event added = loose.launch(add, {1, 1}, many);
    loose.barrier(added);
    const ocl::buffer result(rig->context, 4); // a GPU's driver may block in a read to pageable memory
    const ocl::event copied = loose.copy(values, 0, result, 0, 4);
    loose.flush();
    EXPECT_FALSE(added.done());
    gate.complete();
    copied.wait();
    EXPECT_EQ(rig->contents(result), std::vector{42});
}

TEST_P(on_driver, a_callback_hears_the_end_of_a_command_once) {
    if (!start()) return;
    const ocl::event gate = ocl::event::user(rig->context);
    const ocl::event marker = rig->queue.marker(gate);
    std::promise<cl_int> early;
    marker.on_done([](cl_int) { throw std::runtime_error("must not reach the driver"); });
    marker.on_done([&](cl_int status) { early.set_value(status); });
    std::future<cl_int> heard = early.get_future();
    EXPECT_EQ(heard.wait_for(std::chrono::milliseconds(5)), std::future_status::timeout);
    gate.complete();
    marker.wait();
    EXPECT_EQ(heard.get(), CL_COMPLETE);
    int late = 0;
    marker.on_done([&](cl_int) { ++late; });
    EXPECT_EQ(late, 1);
}

TEST_P(on_driver, a_failed_user_event_throws_its_code_and_tells_its_callback) {
    if (!start()) return;
    const ocl::event gate = ocl::event::user(rig->context);
    const auto told = std::make_shared<std::promise<cl_int>>();
    gate.on_done([told](cl_int status) { told->set_value(status); });
    EXPECT_TRUE(throws<argument_error>([&] { gate.fail(1); }, {"negative"}));
    gate.fail(CL_OUT_OF_RESOURCES);
    EXPECT_TRUE(gate.done());
    EXPECT_TRUE(throws<ocl::error>([&] { gate.wait(); }, {"clWaitForEvents", "a user event"}));
    std::future<cl_int> heard = told->get_future();
    ASSERT_EQ(heard.wait_for(std::chrono::seconds(5)), std::future_status::ready);
    EXPECT_LT(heard.get(), 0);
}

TEST(event, waiting_for_several_sees_a_failure_that_finish_hides_and_still_waits_for_all) {
    if (ran_with_faults()) return;
    const device_rig rig;
    const device_rig slow(pocl_devices().at(1));
    const ocl::buffer values = slow.buffer_of({1});
    const ocl::kernel add(slow.program(), "add");
    add.set_args(values, 1);
    faults::fail_command({.call = "clEnqueueFillBuffer", .code = CL_MEM_OBJECT_ALLOCATION_FAILURE});
    faults::slow_down(slow.device.get(), std::chrono::milliseconds(100));
    const ocl::event failed = rig.queue.fill(rig.buffer_of({1}), 0, 4, 0);
    const ocl::event late = slow.queue.launch(add, {1, 1});
    rig.queue.finish();
    EXPECT_TRUE(throws<ocl::error>([&] { ocl::wait({failed, late}); }, {"CL_MEM_OBJECT_ALLOCATION_FAILURE"}));
    EXPECT_EQ(late.status(), CL_COMPLETE);
}

TEST_P(on_driver, only_a_profiling_queue_gives_times) {
    if (!start()) return;
    const ocl::buffer values(rig->context, 1 << 20);
    const ocl::event timed =
        ocl::queue(rig->context, rig->device, CL_QUEUE_PROFILING_ENABLE).fill(values, 0, 1 << 20, 1);
    timed.wait();
    const ocl::event_times times = timed.times();
    EXPECT_LE(times.queued, times.submitted);
    EXPECT_LE(times.submitted, times.started);
    EXPECT_LT(times.started, times.ended);
    const ocl::event plain = rig->queue.fill(values, 0, 4, 1);
    plain.wait();
    EXPECT_TRUE(throws<ocl::error>([&] { plain.times(); }, {"CL_PROFILING_INFO_NOT_AVAILABLE"}));
}

} // namespace
} // namespace yoke::test

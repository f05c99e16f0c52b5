/// The application's cl_mem as an argument of `run`.
#include "team/application.hpp"

namespace yoke::test {
namespace {

const grid& lent_grid() {
    static const grid items = grid(96).local(8);
    return items;
}

class lent_buffer : public testing::TestWithParam<driver> {};
INSTANTIATE_TEST_SUITE_P(on, lent_buffer, testing::Values(driver::pocl, driver::second),
                         testing::PrintToStringParamName());

TEST_P(lent_buffer, is_used_after_what_is_on_the_queue_and_mixes_with_host_data) {
    const std::vector<ocl::device> devices = devices_for_test(GetParam());
    if (devices.empty()) return;
    const application app(devices[0], CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const worker mine = adopt(app.queue);
    const ocl::buffer from = app.buffer_of(steps(96, -1, 0));
    const ocl::buffer to = app.buffer_of(steps(96, -1, 0));
    run(mine, shift_kernel(), lent_grid(), in(steps(96)), out(to), 1);
    EXPECT_EQ(app.contents(to), steps(96, 1));

    late_gate gate(app.context);
    app.queue.copy(to, 0, from, 0, to.size(), gate.event());
    gate.open_soon();
    std::vector<int> on_host(96);
    run(mine, shift_kernel(), lent_grid(), in(from.get()), out(on_host), 10);
    EXPECT_EQ(on_host, steps(96, 11));
    remove(mine);
}

TEST(lent_buffers, never_pass_through_the_host) {
    if (ran_with_faults({"YOKE_ZERO_COPY=off"})) return;
    const application app;
    const worker mine = adopt(app.queue);
    const ocl::buffer from = app.buffer_of(steps(96));
    const ocl::buffer to(app.context, from.size(), CL_MEM_HOST_NO_ACCESS);
    run(mine, shift_kernel(), lent_grid(), in(from.get()), out(to.get()), 1);

    const faults::usage before = faults::usage_of();
    const std::size_t maps = faults::calls("clEnqueueMapBuffer");
    const run_report report = run(mine, shift_kernel(), lent_grid(), in(buffer_view<const int>(to)).split(),
                                  out(buffer_view<int>(from.get())).split(), 1);
    EXPECT_EQ(faults::usage_of().bytes_read, before.bytes_read);
    EXPECT_EQ(faults::usage_of().bytes_written, before.bytes_written);
    EXPECT_EQ(faults::calls("clEnqueueMapBuffer"), maps);
    EXPECT_TRUE(mentions(report.not_split_because.value_or(""), {"'to'", "cl_mem"}));
    EXPECT_EQ(app.contents(from), steps(96, 2));
}

TEST(lent_buffers, an_input_is_shared_by_the_workers_of_its_context_and_can_be_verified) {
    const team shared = team::shared_context("portable").with_weights({1, 1, 1});
    const ocl::buffer from(shared[0].context(), 96 * sizeof(int));
    const std::vector<int> values = steps(96);
    late_gate gate(shared[0].context());
    shared[2].queue().write(from, 0, from.size(), values.data(), gate.event());
    std::vector<int> to(96);
    gate.open_soon();
    const run_report report = run(shared, shift_kernel(), lent_grid().verify(),
                                  in(buffer_view<int>(from)).split(), out(to).split(), 3);
    EXPECT_EQ(to, steps(96, 3));
    for (const run_report::share& share : report.workers) EXPECT_EQ(share.items, 32U) << report;
}

TEST(lent_buffers, workers_of_other_contexts_are_left_out) {
    const application app;
    const worker mine = adopt(app.queue);
    const worker other = team::all()[0];
    const ocl::buffer from = app.buffer_of(steps(96));
    std::vector<int> to(96);
    const run_report report = run(team({other, mine}).with_weights({1, 1}), shift_kernel(), lent_grid(),
                                  in(from), out(to).split(), 1);
    EXPECT_EQ(to, steps(96, 1));
    EXPECT_EQ(report.workers[1].items, 96U);
    EXPECT_TRUE(mentions(report.workers[0].note, {"another context"}));

    run(team({other, mine}), shift_kernel(), lent_grid(), in(to), out(from), 1);
    EXPECT_EQ(app.contents(from), steps(96, 2));
    EXPECT_TRUE(throws<argument_error>([&] { run(other, shift_kernel(), lent_grid(), in(from), out(to), 1); },
                                       {"'from'", "another context"}));
    remove(mine);
}

TEST(lent_buffers, a_wrong_type_size_access_or_overlap_is_refused_and_nothing_changes) {
    const application app;
    const worker mine = adopt(app.queue);
    const std::size_t half = app.device.info<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() * 4; // a multiple, in bytes
    const std::vector<int> values = steps(2 * half / sizeof(int));
    const ocl::buffer memory = app.buffer_of(values);
    const auto refuses = [&](const argument& from, const argument& to, std::string_view words) {
        return throws<argument_error>([&] { run(mine, shift_kernel(), lent_grid(), from, to, 1); }, {words});
    };
    EXPECT_TRUE(refuses(in(values), out(buffer_view<float>(memory)), "elements of float"));
    EXPECT_TRUE(refuses(in(values), out(buffer_view<int>(memory, 95)).split(), "95 elements for 96"));
    EXPECT_TRUE(refuses(in(values), out(app.buffer_of(values, CL_MEM_READ_ONLY)), "CL_MEM_READ_ONLY"));
    EXPECT_TRUE(refuses(in(app.buffer_of(values, CL_MEM_WRITE_ONLY)), out(memory), "CL_MEM_WRITE_ONLY"));
    EXPECT_TRUE(refuses(in(memory), out(memory), "overlaps that of argument 1"));
    EXPECT_TRUE(refuses(in(memory), out(memory.sub_buffer(half, half)), "overlaps"));
    EXPECT_TRUE(throws<argument_error>([&] { buffer_view<int>(memory, values.size() + 1); }, {"holds"}));
    EXPECT_TRUE(throws<argument_error>([] { in(cl_mem{}); }, {"null buffer"}));
    const ocl::image picture(app.context, {CL_RGBA, CL_UNORM_INT8}, {4, 4});
    EXPECT_TRUE(throws<argument_error>([&] { in(picture.get()); }, {"image"}));
    EXPECT_EQ(app.contents(memory), values);

    const ocl::buffer upper = memory.sub_buffer(half, half);
    run(mine, shift_kernel(), lent_grid(), in(memory.sub_buffer(0, half)), out(upper), 1);
    EXPECT_EQ(app.contents(upper)[95], 96);
    remove(mine);
}

} // namespace
} // namespace yoke::test

#include "team/application.hpp"

#include <latch>

namespace yoke::test {
namespace {

bool is_registered(const worker& one) {
    return std::ranges::count(workers(), one) == 1;
}

/// The refusal changes nothing: the worker is still there, and still works.
void expect_in_use(const worker& mine) {
    EXPECT_TRUE(throws<worker_in_use>([&] { remove(mine); }, {mine.name(), "still uses it"}));
    EXPECT_TRUE(is_registered(mine));
    EXPECT_EQ(array<int>(mine, {4, 5}).to_vector(), (std::vector{4, 5}));
}

TEST(registry, an_adopted_worker_has_the_applications_objects_and_never_joins_all) {
    const application app;
    const team before = team::all();
    const worker mine = adopt(app.queue.get());
    EXPECT_EQ(mine.queue(), app.queue);
    EXPECT_EQ(mine.context(), app.context);
    EXPECT_EQ(mine.device(), app.device);
    EXPECT_TRUE(is_registered(mine));
    EXPECT_EQ(team::all(), before);
    EXPECT_EQ(std::ranges::count(team::matching("all"), mine), 0);
    remove(mine);
    EXPECT_FALSE(is_registered(mine));
}

TEST(registry, a_worker_reports_what_its_driver_does) {
    const application app;
    const worker mine = adopt(app.device.get(), app.context.get());
    const worker_properties is = mine.properties();
    EXPECT_TRUE(mentions(app.device.name(), {is.name}));
    EXPECT_EQ(is.platform, "Portable Computing Language");
    EXPECT_EQ(is.kind, device_kind::cpu);
    EXPECT_EQ(is.compute_units, app.device.info<CL_DEVICE_MAX_COMPUTE_UNITS>());
    EXPECT_EQ(is.memory_bytes, app.device.info<CL_DEVICE_GLOBAL_MEM_SIZE>());
    EXPECT_TRUE(is.adopted);
    EXPECT_FALSE(team::all()[0].properties().adopted);
    EXPECT_NE(mine.queue(), app.queue);
    remove(mine);
}

TEST(registry, null_objects_and_a_device_outside_the_context_are_refused) {
    const application app;
    const std::vector<worker> before = workers();
    EXPECT_TRUE(throws<argument_error>([] { adopt(ocl::queue()); }, {"null queue"}));
    EXPECT_TRUE(throws<argument_error>([&] { adopt(app.device, ocl::context()); }, {"null context"}));
    EXPECT_TRUE(throws<argument_error>([&] { adopt(pocl_devices().at(1), app.context); }, {"not among"}));
    EXPECT_EQ(workers(), before);
}

TEST(registry, removing_an_unknown_or_a_built_in_worker_are_different_errors) {
    const worker built_in = team::all()[0];
    const worker gone = adopt(application().queue);
    remove(gone);
    const std::vector<worker> before = workers();
    EXPECT_TRUE(throws<worker_removed>([&] { remove(gone); }, {"unknown"}));
    EXPECT_TRUE(throws<argument_error>([&] { remove(built_in); }, {"built in"}));
    EXPECT_EQ(workers(), before);
    EXPECT_EQ(array<int>(built_in, {4, 5}).to_vector(), (std::vector{4, 5}));
}

TEST(registry, an_array_an_expression_and_an_svm_buffer_keep_their_worker) {
    const worker mine = adopt(application().queue);
    std::optional<array<int>> values = array<int>(mine, {1, 2});
    expect_in_use(mine);
    std::optional<expr<int>> later = *values + 1;
    values.reset();
    expect_in_use(mine);
    later.reset();
    {
        const svm_buffer<int> shared(mine, 1);
        expect_in_use(mine);
    }
    EXPECT_NO_THROW(remove(mine));
}

TEST(registry, a_scope_a_launch_and_a_task_on_another_thread_keep_their_worker) {
    const worker mine = adopt(application().queue);
    const auto while_held_by = [&](const std::function<void(const std::function<void()>&)>& hold) {
        std::latch is_held(1);
        std::latch was_refused(1);
        const std::jthread holder(hold, [&] {
            is_held.count_down();
            was_refused.wait();
        });
        is_held.wait();
        expect_in_use(mine);
        was_refused.count_down();
    };
    while_held_by([&](const auto& pause) {
        const scoped_team use(mine);
        pause();
    });
    while_held_by([&](const auto& pause) {
        std::vector<int> to(8);
        run(mine, shift_kernel(), grid(8).local(8).on_progress([&](double) { pause(); }), in(steps(8)),
            out(to), 1);
    });
    while_held_by([&](const auto& pause) { task_pool(mine).submit([&](const worker&) { pause(); }).get(); });
    EXPECT_NO_THROW(remove(mine));
}

TEST(registry, old_handles_throw_and_no_id_shifts_or_comes_back) {
    const application app;
    const worker first = adopt(app.queue);
    const worker second = adopt(app.device, app.context);
    const std::uint64_t second_id = second.id();
    const team both({first, second});
    remove(first);
    const worker third = adopt(app.queue);
    EXPECT_EQ(second.id(), second_id);
    EXPECT_GT(third.id(), second_id);
    EXPECT_TRUE(std::ranges::is_sorted(workers(), {}, &worker::id));

    EXPECT_TRUE(throws<worker_removed>([&] { first.queue(); }, {"worker " + std::to_string(first.id())}));
    EXPECT_TRUE(throws<worker_removed>([&] { first.memory(); }));
    EXPECT_TRUE(throws<worker_removed>([&] { const scoped_team use(both); }));
    EXPECT_TRUE(throws<worker_removed>([&] { array<int>(both, {1}); }));
    std::vector<int> to(8);
    EXPECT_TRUE(
        throws<worker_removed>([&] { run(both, shift_kernel(), grid(8), in(steps(8)), out(to), 1); }));
    remove(second);
    remove(third);
}

TEST(registry, removal_waits_for_queued_work) {
    const application app;
    const worker mine = adopt(app.queue);
    late_gate gate(app.context);
    {
        array<int> values = array<int>::filled(mine, 1000, 1);
        values = values + 1;
        values.wait();
        app.queue.barrier(gate.event());
        gate.open_soon();
        values = values + 1;
    }
    remove(mine);
    EXPECT_TRUE(gate.event().done());
}

TEST(registry, a_removal_that_races_with_users_either_wins_or_changes_nothing) {
    const application app;
    for (int round = 0; round < 100; ++round) {
        const worker mine = adopt(app.queue);
        const std::jthread user([&] {
            try {
                for (int i = 0; i < 5; ++i)
                    EXPECT_EQ(array<int>(mine, {i, round}).to_vector(), (std::vector{i, round}));
            } catch (const worker_removed&) {
                EXPECT_FALSE(is_registered(mine));
            }
        });
        while (throws<worker_in_use>([&] { remove(mine); })) std::this_thread::yield();
        EXPECT_FALSE(is_registered(mine));
    }
}

} // namespace
} // namespace yoke::test

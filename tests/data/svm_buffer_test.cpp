#include "data/svm_rig.hpp"

#include <list>

namespace yoke::test {
namespace {

TEST_P(each_grain, fills_copies_and_migrations_are_queued_in_order) {
    if (!start()) return;
    svm_buffer<int> a(shared(), 1000, kind());
    svm_buffer<int> b = filled<int>(4);
    const std::vector<int> given{1, 2, 3};
    late_gate gate(shared()[0].context());
    const ocl::event filling = a.fill(9, gate.event());
    EXPECT_FALSE(filling.done());
    gate.open_soon(); // by another thread, since a GPU's driver may block in a copy of pageable memory
    a.migrate(shared()[shared().size() - 1]);
    a.copy_from(given, 997);
    a.migrate_to_host();
    a.copy_to({b.data(), b.size()}, 996);

    EXPECT_EQ(contents_of(b), (std::vector{9, 1, 2, 3}));

    const std::vector<int, svm_allocator<int>> mapped({7, 8}, svm_allocator<int>(shared(), kind()));
    b.copy_from(mapped, 1);
    EXPECT_EQ(contents_of(b), (std::vector{9, 7, 8, 3}));

    using odd = std::array<char, 135>; // no pattern of OpenCL has this size
    odd pattern{};
    std::ranges::copy(steps(pattern.size(), -60), pattern.begin());
    EXPECT_EQ(contents_of(filled(11, pattern)), std::vector(11, pattern));
}

TEST_P(each_grain, freeing_waits_for_work_in_flight_so_the_next_owner_sees_only_its_own_values) {
    if (!start()) return;
    const worker& last = shared()[shared().size() - 1];
    const ocl::queue outside(last.context(), last.device());
    for (const ocl::queue& queue : {last.queue(), outside}) {
        late_gate gate(last.context());
        ocl::event writing;
        {
            svm_buffer<int> old(shared(), 1000, kind());
            const int stale = 13;
            writing = queue.svm_fill(old.data(), 1000 * sizeof stale, &stale, sizeof stale, gate.event());
            if (queue == outside) old.keep_until(writing);
            gate.open_soon();
        }
        EXPECT_TRUE(writing.done());
        const svm_buffer<int> fresh = filled(1000, 5);
        writing.wait();
        EXPECT_EQ(contents_of(fresh), steps(1000, 5, 0));
    }
}

TEST(svm_buffer, moves_and_may_be_empty_and_leaves_no_handle_behind) {
    if (ran_with_faults()) return;
    const team shared = team::shared_context();
    {
        svm_buffer<int> none;
        EXPECT_TRUE(none.map().empty());
        EXPECT_TRUE(none.fill(1).done());
        EXPECT_TRUE(svm_buffer<int>(shared, 0).map().empty());
        svm_buffer<int> some(shared, 3);
        const int* const address = some.data();
        none = std::move(some);
        EXPECT_EQ(none.data(), address);
        const svm_map<int> outlives = svm_buffer<int>(shared, 2).map();
        outlives[1] = 4;
        const std::list<int, svm_allocator<int>> nodes({1, 2, 3}, svm_allocator<int>(shared));
        EXPECT_EQ(faults::live_handles(faults::handle::svm), 5U);
    }
    EXPECT_EQ(faults::live_handles(faults::handle::svm), 0U);
    EXPECT_EQ(faults::calls("clEnqueueSVMMap"), faults::calls("clEnqueueSVMUnmap"));
}

TEST(svm_buffer, wrong_teams_sizes_and_ranges_are_refused) {
    const team shared = team::shared_context("portable");
    const team apart = team::of(on_pocl());
    EXPECT_FALSE(has_svm(apart, svm_kind::coarse));
    EXPECT_TRUE(throws<argument_error>([&] { svm_buffer<int>(apart, 1); }, {"has 3", "shared_context"}));
    EXPECT_TRUE(throws<argument_error>([&] { svm_buffer<int>(shared, SIZE_MAX / 2); }));
    EXPECT_TRUE(throws<out_of_memory>([&] { svm_buffer<char>(shared, std::size_t{1} << 50); }, {"SVM"}));

    svm_buffer<int> buffer(shared, 4);
    std::vector<int> three(3);
    EXPECT_TRUE(
        throws<argument_error>([&] { buffer.copy_from(three, 2); }, {"3 elements at index 2", "holds 4"}));
    EXPECT_TRUE(throws<argument_error>([&] { buffer.copy_to(three, SIZE_MAX); }, {"holds 4"}));
    EXPECT_TRUE(throws<argument_error>([&] { buffer.migrate(apart[0]); }, {"not among"}));
    const svm_map<int> mapped = buffer.map();
    EXPECT_TRUE(throws<argument_error>([&] { buffer.fill(0); }, {"mapped"}));
}

TEST(svm_buffer, a_failed_fill_is_thrown_by_the_next_map_even_if_a_later_command_worked) {
    if (ran_with_faults()) return;
    svm_buffer<int> buffer(team::shared_context(), 4);
    faults::fail_command({.call = "clEnqueueSVMMemFill"});
    const ocl::event failed = buffer.fill(1);
    while (!failed.done()) std::this_thread::yield();
    const std::vector one{1};
    buffer.copy_from(one);
    EXPECT_TRUE(throws<launch_error>([&] { buffer.map(); }, {"CL_OUT_OF_RESOURCES"}));
    buffer.fill(2);
    EXPECT_EQ(contents_of(buffer), steps(4, 2, 0));
}

TEST(svm_buffer, may_be_a_global_with_work_queued_at_exit) {
    if (ran_in_child()) return;
    static svm_buffer<int> buffer;
    static std::optional<std::vector<int, svm_allocator<int>>> values;
    buffer = svm_buffer<int>(team::shared_context(), 1 << 20);
    values.emplace(3, 7, svm_allocator<int>(team::shared_context()));
    buffer.fill(1);
    EXPECT_EQ(values->back(), 7);
}

} // namespace
} // namespace yoke::test

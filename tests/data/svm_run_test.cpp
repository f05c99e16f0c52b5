/// Shared virtual memory as an argument of `run`.
#include "data/svm_rig.hpp"

namespace yoke::test {
namespace {

using svm_ints = std::vector<int, svm_allocator<int>>;

const kernel& walk_kernel() {
    static const kernel walk(source::from_string(svm_list_source), "walk");
    return walk;
}

TEST_P(each_grain, run_takes_pointers_inside_allocations_and_splits_unless_coarse_memory_is_written) {
    if (!start()) return;
    const team even = shared().with_weights(std::vector<double>(shared().size(), 1));
    svm_ints from(svm_allocator<int>(shared(), kind()));
    for (int i = 0; i < 100; ++i) from.push_back(i);
    svm_buffer<int> to(shared(), 100, kind());
    to.fill(-1);

    const run_report report =
        run(even, shift_kernel(), grid(96).local(8), in(std::span(from).subspan(3, 96)).split(),
            out(std::span(to.data() + 1, 96)).split(), 10);
    std::vector<int> expected = steps(100, 12);
    expected[0] = expected[97] = expected[98] = expected[99] = -1;
    EXPECT_EQ(contents_of(to), expected);
    EXPECT_EQ(report.not_split_because.has_value(), kind() == svm_kind::coarse) << report;
    EXPECT_EQ(report.workers[0].items, kind() == svm_kind::coarse ? 96 : 96 / even.size()) << report;

    from.resize(96);
    run(even, shift_kernel(), grid(96).local(8).verify(), in(to), out(from).split(), 1);
    EXPECT_EQ(from.front(), 0);
    EXPECT_EQ(from.back(), 108);
}

TEST_P(each_grain, run_follows_pointers_into_allocations_that_are_declared) {
    if (!start()) return;
    for (const worker& walker : shared()) {
        svm_buffer<node> a(shared(), 10, kind());
        std::vector<node, svm_allocator<node>> b(10, svm_allocator<node>(shared(), kind()));
        build_list(a.map().data(), b.data(), 10, 100);
        std::vector<int> values(16);
        run(walker, walk_kernel(), grid(1), in(svm_view(a.data() + 2, 1).reaching({&b[7]})), out(values));
        EXPECT_EQ(values, steps(16, 104));
    }
    // The allocations are gone, and the kernel must not remember them.
    std::vector<int> value(1);
    run(shared()[0], walk_kernel(), grid(1), in(std::vector<node>{{7, nullptr}}), out(value));
    EXPECT_EQ(value[0], 7);
}

TEST_P(each_grain, run_takes_the_applications_own_allocations) {
    if (!start()) return;
    const ocl::context context = shared()[0].context();
    std::vector<int> ordinary(100);
    const cl_mem_flags grain = kind() == svm_kind::fine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0;
    int* const memory = kind() == svm_kind::system
                            ? ordinary.data()
                            : static_cast<int*>(clSVMAlloc(context.get(), CL_MEM_READ_WRITE | grain, 400, 0));
    run(shared(), shift_kernel(), grid(96).local(8), in(steps(96)),
        out(svm_view(context, memory + 4, 96, kind())), 1);
    std::vector<int> written(96);
    shared()[0].queue().svm_copy(memory + 4, written.data(), 96 * sizeof(int)).wait();
    EXPECT_EQ(written, steps(96, 1));
    if (kind() != svm_kind::system) clSVMFree(context.get(), memory);
}

TEST(svm_in_run, is_not_copied_and_is_unmapped_for_just_the_launch) {
    if (ran_with_faults({"YOKE_ZERO_COPY=off"})) return;
    const team shared = team::shared_context();
    const svm_ints from(8, 1, svm_allocator<int>(shared));
    svm_buffer<int> to(shared, 8);
    run(shared[0], shift_kernel(), grid(8).local(8), in(from), out(to), 1);

    const auto open_maps = [] {
        return faults::calls("clEnqueueSVMMap") - faults::calls("clEnqueueSVMUnmap");
    };
    const faults::usage before = faults::usage_of();
    std::size_t open_in_launch = 9;
    const grid watched = grid(8).local(8).on_progress([&](double) { open_in_launch = open_maps(); });
    run(shared[0], shift_kernel(), watched, in(svm_view(from.data(), 8).reaching({to.data()})), out(to), 2);
    EXPECT_EQ(open_in_launch, 0U);
    EXPECT_EQ(open_maps(), 1U);
    EXPECT_EQ(faults::calls("clSetKernelExecInfo"), 1U);
    EXPECT_EQ(faults::usage_of().bytes_written, before.bytes_written);
    EXPECT_EQ(faults::usage_of().bytes_read, before.bytes_read);
    EXPECT_EQ(contents_of(to), steps(8, 3, 0));

    EXPECT_TRUE(throws<argument_error>([&] { run(shared, shift_kernel(), grid(8), in(from), out(to)); },
                                       {"missing"}));
    EXPECT_EQ(open_maps(), 1U);
}

TEST(svm_in_run, is_host_memory_to_a_team_of_other_contexts) {
    svm_buffer<int> from(team::shared_context(), 96);
    svm_buffer<int> to(team::shared_context(), 96);
    from.fill(4);
    run(team::all(), shift_kernel(), grid(96).local(8), in(from).split(), out(to).split(), 1);
    EXPECT_EQ(contents_of(to), steps(96, 5, 0));
}

TEST(svm_in_run, wrong_ranges_overlaps_and_contexts_are_refused) {
    const team shared = team::shared_context("portable");
    svm_buffer<int> memory(shared, 16);
    const svm_buffer<int> elsewhere(team::of(on_pocl())[0], 1);
    std::vector<int> host(8);
    const auto refuses = [&](const grid& items, const argument& from, const argument& to,
                             std::string_view words) {
        return throws<argument_error>([&] { run(shared, shift_kernel(), items, from, to, 1); }, {words});
    };
    const svm_view front(memory.data(), 8);
    EXPECT_TRUE(refuses(grid(8), in(svm_view(memory.data() + 9, 8)), out(host), "32 bytes from byte 36"));
    EXPECT_TRUE(refuses(grid(8), in(front), out(std::span(memory.data() + 7, 8)), "overlaps"));
    EXPECT_TRUE(refuses(grid(8), in(svm_view(host.data(), 8)), out(memory), "give its svm_view a context"));
    EXPECT_TRUE(refuses(grid(8), in(front.reaching({elsewhere.data()})), out(host), "another context"));
    EXPECT_TRUE(refuses(grid(8), in(svm_view(elsewhere.data(), 1)), out(host), "another context"));
    EXPECT_TRUE(refuses(grid(8).verify(), in(front.reaching({memory.data()})), out(host).split(), "verify"));
}

} // namespace
} // namespace yoke::test

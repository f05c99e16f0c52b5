/// Which launches are rounded up unseen, and to groups of what shape.
#include "compile/device_rig.hpp"
#include "compile/kernel_variants.hpp"
#include "launch/launch_shape.hpp"

#include <gtest/gtest.h>

namespace yoke::test {
namespace {

constexpr const char* blind_kernel = "kernel void k(global int* a) { a[get_global_id(0)] = 1; }\n";

bool is_padded(const std::string& text, const grid& items = grid(1'000'003),
               device_kind best = device_kind::discrete_gpu) {
    const kernel code(source::from_string(text), "k");
    return detail::gains_from_padding({team::current(), code, items.request(), {}}, best);
}

ocl::extent group_on_a_gpu(const ocl::extent& items, ocl::size_fit fit) {
    return detail::choose_local_size(items, {256, 32, {1024, 1024, 64}}, fit).local;
}

TEST(local_size, groups_have_256_items_in_rows_of_64) {
    EXPECT_EQ(group_on_a_gpu(1'000'000, ocl::size_fit::round_up), ocl::extent(256));
    EXPECT_EQ(group_on_a_gpu({9973, 9973}, ocl::size_fit::round_up), ocl::extent(64, 4));
    EXPECT_EQ(group_on_a_gpu({1920, 1080}, ocl::size_fit::exact), ocl::extent(64, 4));
    EXPECT_EQ(group_on_a_gpu({512, 512, 512}, ocl::size_fit::exact), ocl::extent(64, 4, 1));
    EXPECT_EQ(group_on_a_gpu({4, 100'003}, ocl::size_fit::round_up), ocl::extent(4, 64));
}

TEST(local_size, a_group_that_is_nearly_full_beats_a_small_one_of_whole_batches_unless_those_come_first) {
    EXPECT_EQ(group_on_a_gpu(1'000'000, ocl::size_fit::exact), ocl::extent(250));
    EXPECT_EQ(detail::choose_local_size(1'000'000, {256, 32, {256, 1, 1}, true}, ocl::size_fit::exact).local,
              ocl::extent(160));
}

TEST(padding, is_for_large_grids_that_no_full_group_divides_and_for_small_ones_with_only_poor_groups) {
    for (const grid& items :
         {grid(1'000'000), grid(128 * 10'007), grid(1000, 1000), grid(6000, 6000), grid(10'007)})
        EXPECT_TRUE(is_padded(blind_kernel, items)) << items.request().extents[0];
    for (const grid& items :
         {grid(100'000'000), grid(1920, 1080), grid(100'000), grid(1009), grid(1'000'003).round_up()})
        EXPECT_FALSE(is_padded(blind_kernel, items)) << items.request().extents[0];
}

TEST(padding, is_only_for_grids_with_poor_groups_on_a_cpu) {
    EXPECT_FALSE(is_padded(blind_kernel, grid(1000, 1000), device_kind::cpu));
    EXPECT_FALSE(is_padded(blind_kernel, grid(8000, 7998), device_kind::cpu));
    EXPECT_TRUE(is_padded(blind_kernel, grid(3001, 3001), device_kind::cpu));
}

TEST(padding, is_not_kept_away_by_what_other_kernels_do_or_by_names_of_variables) {
    EXPECT_TRUE(is_padded(std::string(blind_kernel) + R"(
        void meet(void) { barrier(CLK_LOCAL_MEM_FENCE); }
        kernel void other(local int* shared) { meet(); })"));
    EXPECT_TRUE(is_padded("kernel void k(__read_only image2d_t a, int group_count, int first_local_row) {}"));
}

TEST(padding, is_kept_from_kernels_whose_items_may_work_together) {
    for (const char* text : {
             "kernel void k(local int* a) {}",
             "__attribute__((reqd_work_group_size(1, 1, 1))) kernel void k() {}",
             "typedef local int shared; kernel void k() { shared a; }",
             "#define SHARED local\nkernel void k(SHARED int* a) {}",
             "void f() { barrier(1); } void g() { f(); } kernel void k() { g(); }",
             "#define F f\nvoid meet() { barrier(1); } void F() { meet(); } kernel void k() { f(); }",
             "#define HEAD void f()\nvoid meet() { barrier(1); } HEAD { meet(); } kernel void k() { f(); }",
             "#define B {\n#define E }\nvoid m() { barrier(1); } void f() B m(); E kernel void k() { f(); }",
             "#undef get_local_id\nkernel void k(global int* a) { *a = get_local_id(0); }",
             "kernel void k(global int* a) { *a = sub_group_reduce_add(1); }",
         })
        EXPECT_FALSE(is_padded(text)) << text;
}

TEST(padding, needs_no_buffer_among_the_parameters) {
    const kernel code(source::from_string("kernel void k(int a) {}"), "k");
    EXPECT_TRUE(detail::skips_padding(best_rig().build(*variant_of(code, detail::kernel_variant::padded))));
}

TEST(padding, leaves_useful_groups_to_a_kernel_that_asks_about_them) {
    const std::string asking = "kernel void k(global int* a) { a[get_group_id(0)] = 1; }";
    EXPECT_TRUE(is_padded(asking, grid(2 * 1'000'003)));
    EXPECT_FALSE(is_padded(asking, grid(1'000'000)));
}

} // namespace
} // namespace yoke::test

#include "compile/device_rig.hpp"
#include "support/child_process.hpp"
#include "support/expect.hpp"

#include <cstdlib>
#include <unistd.h>

namespace yoke::test {
namespace {

using detail::kernel_form;
using sizes = std::array<std::size_t, 3>;

constexpr std::size_t answers_per_item = 32;

/// Each item writes all that it can learn of the launch. `shift` is 0, but no compiler knows.
constexpr std::string_view ids_text = R"(
long in_a_helper(uint d) { return get_group_id(d) * 1000 + get_num_groups(d); }
kernel void k(global long* out, uint shift) {
    size_t item = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) +
                  get_global_id(0) - get_global_offset(0);
    global long* next = out + item * 32;
    for (uint d = shift; d < get_work_dim(); ++d) {
        *next++ = get_global_id(d);
        *next++ = get_global_size(d);
        *next++ = get_global_offset(d);
        *next++ = get_local_id(d);
        *next++ = get_local_size(d);
        *next++ = in_a_helper(d);
#if __OPENCL_C_VERSION__ >= 200
        *next++ = get_enqueued_local_size(d);
#endif
    }
    *next++ = get_work_dim();
    *next++ = in_a_helper(1) * 1000000 + in_a_helper(2);
#if __OPENCL_C_VERSION__ >= 200
    *next++ = get_global_linear_id();
    *next++ = get_local_linear_id();
#endif
})";

/// The reference is the driver's own launch of the text as it is.
void expect_chunks_equal_whole(const device_rig& rig, unsigned rank, const std::string& options) {
    SCOPED_TRACE(rig.facts.name + ", rank " + std::to_string(rank) + " " + options);
    const detail::grid_cut cut{rank, rank - 1};
    sizes global{12, 15, 10};
    const sizes local{2, 3, 2};
    std::fill(global.begin() + rank, global.end(), 1);
    const std::size_t count = global[0] * global[1] * global[2] * answers_per_item;
    const std::size_t groups = global[rank - 1] / local[rank - 1];

    const auto plain = ocl::program::from_source(rig.context, ids_text);
    plain.build(options);
    const ocl::kernel whole(plain, "k");
    const ocl::buffer all = rig.upload(std::vector<cl_long>(count, -1));
    whole.set_args(all, 0U);
    rig.launch(whole, detail::range_of_chunk(kernel_form::unsplittable, cut, global, local, {0, groups}));

    const auto built = rig.build(kernel(source::from_string(ids_text).options(options), "k"), cut);
    ASSERT_EQ(built.form, kernel_form::sliced) << built.reason;
    const ocl::kernel part(built.program, "k");
    const std::size_t per_group = count / groups;
    std::vector<cl_long> joined;
    for (const detail::index_range chunk : {detail::index_range{0, 1}, {1, 4}, {4, groups}}) {
        const ocl::buffer slice = rig.upload(std::vector<cl_long>(chunk.size() * per_group, -1));
        part.set_args(slice, 0U, cl_ulong{chunk.begin * per_group * sizeof(cl_long)});
        rig.launch(part, detail::range_of_chunk(built.form, cut, global, local, chunk));
        for (const cl_long value : rig.download(slice)) joined.push_back(value);
    }
    EXPECT_EQ(joined, rig.download(all));
    EXPECT_EQ(joined[count - answers_per_item], 11); // the last item's global id
}

void expect_chunks_equal_whole(const device_rig& rig, const std::string& options = "") {
    for (const unsigned rank : {1U, 2U, 3U}) expect_chunks_equal_whole(rig, rank, options);
}

TEST(splitting, chunks_see_what_a_whole_launch_sees) {
    expect_chunks_equal_whole(best_rig());
}

TEST(splitting, opencl_c_2_is_split_rightly_or_not_at_all_on_intels_runtime) {
    const char* vendors = std::getenv("YOKE_TEST_INTEL_ICD");
    if (vendors == nullptr) GTEST_SKIP() << "YOKE_TEST_INTEL_ICD does not name Intel's runtime";
    if (ran_in_child({std::string("OCL_ICD_VENDORS=") + vendors})) return;
    const device_rig intel("aliases+intel(r) opencl");
    expect_chunks_equal_whole(intel, "-cl-std=CL2.0");

    const auto form_with = [&](const std::string& outside, const std::string& inside) {
        const source text =
            source::from_string(outside + "\nkernel void k(global int* a) {" + inside + "*a = n[0]; }");
        return intel.build(kernel(text.options("-cl-std=CL2.0"), "k")).form;
    };
    EXPECT_EQ(form_with("struct s { int a; }; constant int n[] = {1};", "int b;"), kernel_form::sliced);
    EXPECT_EQ(form_with("global int n[1];", ""), kernel_form::unsplittable)
        << "each device would have its own n";
    EXPECT_EQ(form_with("", "static int n[1];"), kernel_form::unsplittable);
}

TEST(splitting, chunks_see_the_same_on_oclgrind) {
    const std::string library = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
    if (access(library.c_str(), R_OK) != 0) GTEST_SKIP() << "Oclgrind is not installed";
    if (ran_in_child({"OCL_ICD_VENDORS=" + library, "OCLGRIND_NUM_THREADS=1"})) return;
    testing::internal::CaptureStderr();
    expect_chunks_equal_whole(device_rig("oclgrind"));
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "") << "Oclgrind reports a bad access";
}

constexpr std::string_view group_text = R"(
kernel void k(global long* out) { out[get_global_id(0)] = get_group_id(0); }
kernel void far(global long* out) {
    out[0] = get_group_id(0), out[1] = get_num_groups(0), out[2] = get_global_size(0);
    out[3] = get_global_size(3) + get_num_groups(7) + get_global_id(3) + get_group_id(1) + get_global_offset(1);
    out[4] = get_global_id(0) >> 17, out[5] = get_num_groups(0) > 100000;
})";

TEST(splitting, each_item_writes_the_group_id_of_the_whole_launch) {
    const device_rig& rig = best_rig();
    const auto built = rig.build(group_text);
    const ocl::kernel function(built.program, "k");
    // The array starts two elements into the buffer, as when a base is rounded down: the offset wraps around.
    const ocl::buffer out = rig.upload(std::vector<cl_long>(14, -1));
    function.set_args(out, cl_ulong{0} - 2 * sizeof(cl_long));
    for (const detail::index_range chunk : {detail::index_range{0, 2}, {2, 3}, {3, 6}})
        rig.launch(function, detail::range_of_chunk(built.form, {}, {12}, {2}, chunk));
    EXPECT_EQ(rig.download(out), (std::vector<cl_long>{-1, -1, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5}));
}

TEST(splitting, a_small_chunk_sees_group_numbers_past_16_and_32_bits) {
    const device_rig& rig = best_rig();
    const auto built = rig.build(kernel(source::from_string(group_text), "far"));
    const ocl::kernel function(built.program, "far");
    const ocl::buffer out = rig.upload(std::vector<cl_long>(6));
    function.set_args(out, cl_ulong{0});
    for (const std::size_t groups :
         {std::size_t{1000000}, (std::size_t{1} << 31U) + 5, detail::max_chunked_groups}) {
        const auto range = detail::range_of_chunk(built.form, {}, {groups}, {1}, {groups - 2, groups - 1});
        EXPECT_LT(std::ranges::max(range.offset), std::size_t{1} << 30U);
        rig.launch(function, range);
        const auto all = static_cast<cl_long>(groups);
        EXPECT_EQ(rig.download(out), (std::vector<cl_long>{all - 2, all, all, 2, (all - 2) >> 17, 1}));
    }
    EXPECT_TRUE(throws<argument_error>(
        [&] { detail::range_of_chunk(built.form, {}, {detail::max_chunked_groups + 1}, {1}, {0, 1}); },
        {"35184372088832 work-groups", "larger groups"}));
}

} // namespace
} // namespace yoke::test

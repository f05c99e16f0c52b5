#include "base/helper_threads.hpp"
#include "base/settings.hpp"
#include "base/sizes.hpp"
#include "os/files.hpp"
#include "support/child_process.hpp"
#include "support/expect.hpp"
#include "support/scratch_folder.hpp"
#include "yoke/base/element_type.hpp"
#include "yoke/base/error.hpp"

#include <CL/cl_platform.h>

#include <array>
#include <atomic>
#include <complex>
#include <latch>

namespace yoke::detail {
namespace {

TEST(element_types, host_types_are_seen_into) {
    struct mixed {
        int id;
        std::array<float, 2> place;
    };
    EXPECT_EQ(to_string(element_type_of<unsigned short>), "ushort");
    EXPECT_EQ(to_string(element_type_of<const long long>), "long");
    EXPECT_EQ(to_string(element_type_of<std::byte>), "uchar");
    EXPECT_EQ(to_string(element_type_of<cl_float4>), "float[4]");
    EXPECT_EQ(to_string(element_type_of<std::complex<double>>), "double[2]");
    EXPECT_EQ(to_string(element_type_of<std::array<int, 3>>), "int[3]");
    EXPECT_EQ(to_string(element_type_of<mixed>), "a 12-byte struct");
}

TEST(sizes, an_overflowing_product_is_refused_by_name) {
    EXPECT_EQ(checked_product(gib, gib, "the grid"), std::size_t{1} << 60U);
    EXPECT_TRUE(
        test::throws<argument_error>([] { checked_product(gib * gib, 16, "the grid"); }, {"the grid"}));
}

TEST(sizes, bytes_are_shown_in_the_nearest_unit) {
    EXPECT_EQ(format_bytes(1023), "1023 bytes");
    EXPECT_EQ(format_bytes(41 * gib), "41.0 GiB");
}

TEST(files, a_published_file_reads_back_up_to_a_limit) {
    const test::scratch_folder folder;
    ASSERT_TRUE(publish_file(folder.path("new/folder/file"), "12345"));
    EXPECT_EQ(read_file(folder.path("new/folder/file"), 5), "12345");
    EXPECT_EQ(read_file(folder.path("new/folder/file"), 4), std::nullopt);
    EXPECT_EQ(read_file(folder.path("new"), 5), std::nullopt);
    EXPECT_FALSE(publish_file(folder.path("new/folder/file/below"), "1"));
}

TEST(files, reading_one_does_not_make_it_an_input) {
    const test::scratch_folder folder;
    ASSERT_TRUE(publish_file(folder.path("entry"), "1"));
    ASSERT_TRUE(read_file(folder.path("entry"), 1));
    EXPECT_FALSE(is_input_file(folder.path("entry")));
}

TEST(files, inputs_that_were_deleted_are_forgotten_and_the_others_are_not) {
    const test::scratch_folder folder;
    ASSERT_TRUE(publish_file(folder.path("kept"), "1"));
    note_input_file(folder.path("kept"));
    for (int i = 0; i < 1000; ++i) ASSERT_LT(note_input_file(folder.path("gone" + std::to_string(i))), 100U);
    EXPECT_TRUE(is_input_file(folder.path("./kept")));
}

TEST(settings, a_relative_xdg_folder_is_ignored) {
    if (test::ran_in_child({"YOKE_CACHE_DIR=", "XDG_CACHE_HOME=relative", "HOME=/somewhere"})) return;
    EXPECT_EQ(cache_folder(), "/somewhere/.cache/yoke");
}

TEST(helper_threads, jobs_run_at_the_same_time_and_all_end_before_a_failure_is_thrown) {
    std::latch all_started(6);
    std::atomic<int> ended = 0;
    const auto job = [&](std::size_t index) {
        all_started.arrive_and_wait();
        if (index == 3) throw error("job 3");
        ++ended;
    };
    EXPECT_TRUE(test::throws<error>([&] { run_side_by_side(6, job); }, {"job 3"}));
    EXPECT_EQ(ended, 5);
}

TEST(files, a_lock_has_one_holder_at_a_time) {
    const test::scratch_folder folder;
    const auto lock = [&](std::uint64_t number) {
        return lock_between_processes(folder.path() + "/new/locks", number, std::chrono::milliseconds(10));
    };
    std::shared_ptr<void> first = lock(UINT64_MAX);
    EXPECT_TRUE(first);
    EXPECT_FALSE(lock(UINT64_MAX));
    EXPECT_TRUE(lock(8));
    first = nullptr;
    EXPECT_TRUE(lock(UINT64_MAX));
}

} // namespace
} // namespace yoke::detail

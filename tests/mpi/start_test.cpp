/// What depends on how a job is started. Each test initialises MPI, and so is run by itself.
#include "fault_layer/faults.hpp"
#include "support/expect.hpp"
#include "yoke/mpi/cluster.hpp"
#include "yoke/ocl/device.hpp"

#include <filesystem>

namespace yoke::test {
namespace {

TEST(start, a_process_that_mpi_allows_one_thread_is_refused_before_yoke_starts_another) {
    int level = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SINGLE, &level);
    const auto threads = [] {
        return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
    };
    const auto before = threads();
    if (level == MPI_THREAD_SINGLE) {
        EXPECT_TRUE(throws<argument_error>([] { mpi::cluster{MPI_COMM_WORLD}; },
                                           {"MPI_THREAD_SINGLE", "MPI_Init_thread", "MPI_THREAD_FUNNELED"}));
        EXPECT_EQ(threads(), before);
    }
    MPI_Finalize();
    if (level != MPI_THREAD_SINGLE) GTEST_SKIP() << "this MPI always allows threads";
}

TEST(start, ranks_that_each_see_one_card_under_rocm_each_get_theirs) {
    int level = 0;
    int rank = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    cl_uint platforms = 0;
    clGetPlatformIDs(0, nullptr, &platforms); // which loads the layer
    const bool can_pose = faults::loaded() && faults::found_pocl();
    if (can_pose) {
        faults::pose_as_rocm_card(faults::device(0), "AMD Instinct MI210",
                                  static_cast<unsigned char>(0xc1 + rank));
        EXPECT_TRUE(mpi::cluster(MPI_COMM_WORLD, "gfx").team()) << "rank " << rank << " has no card";
    }
    MPI_Finalize();
    if (!can_pose) GTEST_SKIP() << "the fault layer needs PoCL, and an OpenCL loader that has layers";
}

} // namespace
} // namespace yoke::test

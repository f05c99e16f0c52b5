#include "support/test_program.hpp"

#include <gtest/gtest.h>

#include <iostream>
#include <mpi.h>

namespace {

/// All that ranks other than 0 print.
class failure_printer : public testing::EmptyTestEventListener {
public:
    explicit failure_printer(int rank) : rank_(rank) {}

private:
    void OnTestPartResult(const testing::TestPartResult& part) override {
        if (part.failed()) std::cout << "on rank " << rank_ << ": " << part << std::flush;
    }

    int rank_;
};

} // namespace

/// A test that returns early on one rank leaves the others waiting, so these use EXPECT and not ASSERT.
int main(int argc, char** argv) {
    int level = 0;
    int rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    yoke::test::prepare_test_program(argc, argv);
    if (rank != 0) {
        testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
        delete listeners.Release(listeners.default_result_printer());
        listeners.Append(new failure_printer(rank));
    }
    const int status = RUN_ALL_TESTS();
    MPI_Finalize();
    return status;
}

#include "mpi/communicator.hpp"

#include "base/fail.hpp"

namespace yoke::detail {
namespace {

/// The answer of one of MPI's yes-or-no queries.
bool mpi_says(int (*query)(int*)) {
    int answer = 0;
    query(&answer);
    return answer != 0;
}

int thread_level() {
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    return level;
}

bool this_thread_may_call_mpi() {
    return thread_level() >= MPI_THREAD_SERIALIZED || mpi_says(MPI_Is_thread_main);
}

} // namespace

void require_leave_for_threads() {
    if (thread_level() < MPI_THREAD_FUNNELED)
        fail<argument_error>(
            "MPI runs at the level MPI_THREAD_SINGLE, which allows a process only one thread, but "
            "yoke and the drivers start others; call MPI_Init_thread with MPI_THREAD_FUNNELED "
            "instead of MPI_Init");
}

void require_usable_mpi() {
    if (!mpi_says(MPI_Initialized))
        fail<argument_error>("MPI is not initialised; call MPI_Init_thread before making a cluster");
    if (mpi_says(MPI_Finalized)) fail<argument_error>("a cluster cannot be used after MPI_Finalize");
    if (!this_thread_may_call_mpi())
        fail<argument_error>(
            "only the thread that initialised MPI may use a cluster; ask MPI_Init_thread for "
            "MPI_THREAD_SERIALIZED to use it from others");
}

communicator communicator::duplicate_of(MPI_Comm ranks) {
    require_usable_mpi();
    if (ranks == MPI_COMM_NULL) fail<argument_error>("a cluster cannot be made from MPI_COMM_NULL");
    int joins_two_groups = 0;
    MPI_Comm_test_inter(ranks, &joins_two_groups);
    if (joins_two_groups != 0)
        fail<argument_error>("a cluster cannot be made from an intercommunicator; use MPI_Intercomm_merge");
    MPI_Comm copy = MPI_COMM_NULL;
    if (const int code = MPI_Comm_dup(ranks, &copy); code != MPI_SUCCESS)
        fail<error>("MPI_Comm_dup failed with code {}", code);
    return communicator(copy);
}

communicator communicator::on_this_machine() const {
    MPI_Comm neighbours = MPI_COMM_NULL;
    MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &neighbours);
    return communicator(neighbours);
}

communicator::communicator(MPI_Comm owned) : handle_(owned) {
    MPI_Comm_set_errhandler(handle_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(handle_, &rank_);
    MPI_Comm_size(handle_, &size_);
    early_messages.resize(size_);
}

communicator::~communicator() {
    // What a thread may not free is left for MPI_Finalize.
    if (!mpi_says(MPI_Finalized) && this_thread_may_call_mpi()) MPI_Comm_free(&handle_);
}

} // namespace yoke::detail

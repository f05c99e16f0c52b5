// A failure of MPI itself ends the job, so no result is checked.
#include "cli/mpi/world.hpp"

#include <algorithm>
#include <climits>
#include <mpi.h>

namespace yoke::cli {
namespace {

/// MPI counts in `int`.
constexpr std::size_t longest_send = std::size_t{1} << 30;

int length_from(std::size_t at, std::size_t size) {
    return static_cast<int>(std::min(longest_send, size - at));
}

} // namespace

int own_rank() {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int first_rank_where(bool is_so) {
    int first = is_so ? own_rank() : INT_MAX;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return first == INT_MAX ? -1 : first;
}

int number_from(int rank, int number) {
    MPI_Bcast(&number, 1, MPI_INT, rank, MPI_COMM_WORLD);
    return number;
}

std::string text_from(int rank, std::string text) {
    const int size = number_from(rank, static_cast<int>(text.size()));
    text.resize(size);
    MPI_Bcast(text.data(), size, MPI_CHAR, rank, MPI_COMM_WORLD);
    return text;
}

void send_to_first_rank(std::span<const char> bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += longest_send)
        MPI_Send(&bytes[at], length_from(at, bytes.size()), MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

void receive_from(int rank, std::span<char> bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += longest_send)
        MPI_Recv(&bytes[at], length_from(at, bytes.size()), MPI_BYTE, rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

} // namespace yoke::cli

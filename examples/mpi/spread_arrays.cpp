// Arrays that are spread over ranks. Start it with `mpirun -np 3 spread_arrays`.
#include <yoke/mpi.hpp>

#include <cmath>
#include <iostream>

namespace {

bool tour() {
    yoke::mpi::cluster ranks(MPI_COMM_WORLD);
    const std::size_t n = 100'000;
    yoke::random_stream random(42);

    yoke::mpi::array<float> x(ranks, random.uniform(n)); // each rank computes its own piece
    x = 2 * x + 1;                                       // one kernel, and no message with elements
    float total = yoke::sum(x, yoke::reproducible);      // the same bits on any number of ranks
    yoke::mpi::sort(x);
    float median = x[n / 2];
    float widest_gap = yoke::max(yoke::slice(x, 1, n) - yoke::slice(x, 0, n - 1));

    const yoke::array<float> mine = x.piece();
    auto large = yoke::mpi::array<float>::from_pieces(ranks, yoke::copy_if(mine, mine > median));

    if (ranks.rank() == 0) std::cout << "sum " << total << ", median " << median << '\n';
    return std::abs(total / n - 2) < 0.01 && std::abs(median - 2) < 0.02 && widest_gap < 0.001 &&
           std::abs(yoke::variance(x) - 1.0 / 3) < 0.01 && large.size() == yoke::count(x > median);
}

} // namespace

int main(int argc, char** argv) {
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    const bool is_right = tour();
    MPI_Finalize();
    return is_right ? 0 : 1;
}

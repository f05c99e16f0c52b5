/// Launches over ranks on this machine's CPU, and the scheduler on simulated clusters with the figures that
/// those gave. It starts `mpirun` itself. `measure` does only the first, `overlap` only its time loops over
/// a slow link, and `simulate` only the second, with
/// the figures of another network and rank.
#include "measurements.hpp"
#include "schedule/cluster_simulation.hpp"
#include "schedule/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sched.h>
#include <stdexcept>
#include <sys/wait.h>

namespace {

using namespace yoke;

int measure_as_a_rank(const std::vector<std::string>& words) {
    const std::string& what = words[1];
    int level = 0;
    int rank = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    std::vector<double> figures;
    if (what == "messages") figures = bench::measure_messages();
    if (what == "speed") figures = bench::measure_speed({MPI_COMM_WORLD, "cpu"});
    if (what == "memory") figures = bench::measure_memory({MPI_COMM_WORLD, "cpu"});
    if (what == "overlap")
        figures = bench::measure_overlap({MPI_COMM_WORLD, "cpu"}, std::stod(words.at(2)) / 1e6);
    if (rank == 0) fmt::print("{}\n", fmt::join(figures, " "));
    MPI_Finalize();
    return 0;
}

/// Empty if the command says that it is skipped.
std::vector<double> figures_from(const std::string& command) {
    std::fflush(stdout);
    std::FILE* const output = popen(command.c_str(), "r");
    if (output == nullptr) throw std::runtime_error("cannot start " + command);
    std::vector<double> figures;
    for (double figure = 0; std::fscanf(output, "%lf", &figure) == 1;) figures.push_back(figure);
    for (int letter = 0; (letter = std::fgetc(output)) != EOF;) std::putchar(letter);
    const int status = pclose(output);
    if (WIFEXITED(status) && WEXITSTATUS(status) == 77) return {};
    if (status != 0 || figures.empty()) throw std::runtime_error("this failed: " + command);
    return figures;
}

std::vector<double> measured_on(int ranks, std::string_view what, std::string_view settings = "") {
    return figures_from(fmt::format(R"({} {} {} {} "$YOKE_BENCH" rank {})", YOKE_MPI_ENVIRONMENT, settings,
                                    YOKE_MPIEXEC, ranks, what));
}

void print_overlap(std::string_view link, const std::vector<double>& figures) {
    if (figures.empty()) return;
    fmt::print("\na stencil's step on 2 ranks {}, where a message takes {:.3f} ms\n{:>16}{:>16}{:>16}\n",
               link, figures[0] * 1e3, "no messages", "mpi::enqueue", "mpi::run");
    for (std::size_t at = 1; at + 2 < figures.size(); at += 3)
        fmt::print("{:13.3f} ms{:13.3f} ms{:13.3f} ms\n", figures[at] * 1e3, figures[at + 1] * 1e3,
                   figures[at + 2] * 1e3);
}

void measure_overlap(int delay_us) {
    const std::string what = fmt::format("overlap {}", delay_us);
    if (delay_us <= 1000) print_overlap("over shared memory", measured_on(2, what));
    // Each of the two takes itself to be alone on its machine.
    print_overlap("in network namespaces",
                  figures_from(fmt::format("POCL_MAX_PTHREAD_COUNT=$((($(nproc) + 1) / 2)) " YOKE_SLOW_MPIEXEC
                                           R"( 2 "$YOKE_BENCH" rank {})",
                                           delay_us, what)));
}

void simulate(double latency, double bytes_per_second, double items_per_second, double chunk_start) {
    using namespace detail;
    constexpr std::size_t layers_per_rank = 4096;
    fmt::print(
        "\nsimulated first launches with the data on rank 0: {:.1f} us and {:.2f} GB/s, {:.3g} items/s a "
        "rank, {:.0f} us a chunk\n{:<16}{:>16}{:>12}{:>12}{:>12}\n",
        latency * 1e6, bytes_per_second / 1e9, items_per_second, chunk_start * 1e6, "work", "bytes an item",
        "8 ranks", "64 ranks", "1024 ranks");
    for (const double bytes_per_item : {8.0, 0.0}) {
        for (const auto& [length, shape] : {std::pair(10.0, workload::even), std::pair(10.0, workload::hump),
                                            std::pair(1.0, workload::even), std::pair(1.0, workload::hump)}) {
            fmt::print("{:<16}{:16}",
                       fmt::format("{} s, {}", length, shape == workload::even ? "even" : "uneven"),
                       bytes_per_item);
            const double speed = layers_per_rank / length;
            for (const std::size_t ranks : {8U, 64U, 1024U}) {
                const simulated_cluster cluster{.speeds = uneven_speeds(ranks, speed),
                                                .message_latency = latency,
                                                .notice_delay = 500e-6, // the longest that a rank sleeps
                                                .bytes_per_second = bytes_per_second,
                                                .bytes_per_layer =
                                                    items_per_second / speed * bytes_per_item / 2,
                                                .chunk_start = chunk_start};
                fmt::print("{:12.3f}",
                           simulate_cluster(costs_of(shape, layers_per_rank * ranks), cluster).efficiency);
            }
            fmt::print("\n");
        }
    }
}

void measure_and_simulate(bool simulates) {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    const int ranks = std::clamp(CPU_COUNT(&cores), 1, 4);
    const std::vector<double> speed = measured_on(ranks, "speed");
    fmt::print("{} ranks of {} compute units; one alone kept {:.1f} cores busy\n{:<28}{:>12}{:>12}\n", ranks,
               speed[4], speed[5], "compute-bound kernel", "items/s", "efficiency");
    const std::array ways{"one rank alone", "each rank by itself", "cluster, data on rank 0",
                          "cluster, data spread"};
    for (std::size_t way = 0; way < ways.size(); ++way)
        fmt::print("{:<28}{:12.3g}{:12.3f}\n", ways[way], speed[way],
                   speed[way] / speed[0] / (way == 0 ? 1 : ranks));
    fmt::print(
        "smallest launch: {:.0f} us on a rank, {:.0f} us over the cluster; a chunk costs {:.0f} us\n\n",
        speed[6] * 1e6, speed[7] * 1e6, speed[8] * 1e6);

    measured_on(1, "memory"); // compiling takes memory too, so this one only fills the caches
    for (int count = 1; count <= ranks; count *= 2)
        fmt::print("stencil on 1024 MiB, {} ranks: the largest peaks at {:.0f} MiB\n", count,
                   measured_on(count, "memory")[0] / (1 << 20));

    const std::vector<double> memory = measured_on(2, "messages");
    const std::vector<double> tcp =
        measured_on(2, "messages", "OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo");
    fmt::print(
        "\nmessages: shared memory {:.1f} us and {:.2f} GB/s; TCP on loopback {:.1f} us and {:.2f} GB/s\n",
        memory[0] * 1e6, memory[1] / 1e9, tcp[0] * 1e6, tcp[1] / 1e9);
    measure_overlap(1000);
    if (simulates) simulate(tcp[0], tcp[1], speed[0], speed[8]);
}

} // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() >= 2 && words[0] == "rank") return measure_as_a_rank(words);
    setenv("YOKE_BENCH", argv[0], 1);
    if (words.size() == 5 && words[0] == "simulate")
        simulate(std::stod(words[1]) / 1e6, std::stod(words[2]) * 1e9, std::stod(words[3]),
                 std::stod(words[4]) / 1e6);
    else if (words.size() == 2 && words[0] == "overlap")
        measure_overlap(std::stoi(words[1]));
    else if (words.empty() || words == std::vector<std::string>{"measure"})
        measure_and_simulate(words.empty());
    else
        throw std::runtime_error("usage: cluster_bench [measure | overlap DELAY_US | simulate LATENCY_US "
                                 "GB_PER_S ITEMS_PER_S CHUNK_US]");
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}

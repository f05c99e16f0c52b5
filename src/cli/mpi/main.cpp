/// yoke-mpi, to which `yoke run --mpi` hands its words.
#include "cli/ending.hpp"
#include "cli/mpi/shared_job.hpp"
#include "cli/mpi/world.hpp"
#include "cli/refuse.hpp"

#include <mpi.h>

namespace {

using namespace yoke::cli;

std::string line_of(int count, char** words) {
    std::string line;
    for (int i = 1; i < count; ++i) line += fmt::format(" '{}'", words[i]);
    return line;
}

/// Collective. One rank's message and status stand for all.
int end_with_failure_of(int rank, const std::exception* failure, const std::string& subject) {
    const bool is_own = rank == own_rank();
    if (is_own) print_failure(yoke::error(subject + failure->what()));
    return number_from(rank, is_own ? static_cast<int>(status_after(*failure)) : 0);
}

int run_on_this_rank(int count, char** words) {
    const std::string first_ranks_line = text_from(0, line_of(count, words));
    std::optional<shared_job> job;
    std::string text;
    const auto prepare = [&] {
        if (line_of(count, words) != first_ranks_line)
            refuse("all ranks must get the same flags, but rank 0 has{}", first_ranks_line);
        const call asked = parse_command_line(count, words);
        if (const auto* const run = std::get_if<run_call>(&asked))
            job.emplace(*run);
        else if (const auto* const help = std::get_if<text_call>(&asked))
            text = help->text;
        else
            refuse("this program serves only 'yoke run --mpi'; call yoke");
    };
    try {
        prepare();
    } catch (const std::exception& failure) {
        return end_with_failure_of(first_rank_where(true), &failure, fmt::format("rank {}: ", own_rank()));
    }
    if (const int culprit = first_rank_where(false); culprit >= 0)
        return end_with_failure_of(culprit, nullptr, "");

    try {
        if (job) job->perform();
        if (own_rank() == 0) print_result(text);
    } catch (const std::exception& failure) {
        return end_with_failure_of(0, &failure, "");
    }
    return number_from(0, 0);
}

} // namespace

int main(int count, char** words) {
    int level = 0;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &level);
    try {
        const int status = run_on_this_rank(count, words);
        MPI_Finalize();
        return ending_with(static_cast<exit_status>(status));
    } catch (const std::exception& failure) { // The other ranks know nothing of it, and would wait for ever.
        print_failure(failure);
        return MPI_Abort(MPI_COMM_WORLD, ending_with(exit_status::job_failed));
    }
}

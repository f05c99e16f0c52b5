#include "clusters.hpp"
#include "mpi/agreement.hpp"
#include "mpi/cluster_state.hpp"
#include "mpi/messages.hpp"
#include "os/machine.hpp"
#include "support/expect.hpp"
#include "yoke/ocl/error.hpp"

#include <algorithm>
#include <ctime>
#include <numeric>
#include <thread>

namespace yoke::test {
namespace {

/// Whether `thrown`, thrown on the last rank only, arrives here as a `Caught` that names that rank.
template <class Caught, class Thrown>
testing::AssertionResult arrives_as(const mpi::cluster& ranks, const Thrown& thrown, std::string_view text) {
    const std::string expected = "rank " + std::to_string(ranks.size() - 1) + ": " + std::string(text);
    return throws<Caught>(
        [&] {
            ranks.together([&] {
                if (ranks.rank() == ranks.size() - 1) throw Thrown(thrown);
            });
        },
        {expected});
}

TEST(cluster, an_error_on_one_rank_has_the_same_class_and_text_on_all) {
    const mpi::cluster ranks = full_cluster();
    EXPECT_TRUE(arrives_as<argument_error>(ranks, argument_error("a"), "a"));
    EXPECT_TRUE(arrives_as<build_error>(ranks, build_error("line 1\nline 2"), "line 1\nline 2"));
    EXPECT_TRUE(arrives_as<launch_error>(ranks, launch_error("c"), "c"));
    EXPECT_TRUE(arrives_as<out_of_memory>(ranks, out_of_memory("d"), "d"));
    EXPECT_TRUE(arrives_as<no_device>(ranks, no_device("e"), "e"));
    EXPECT_TRUE(arrives_as<worker_in_use>(ranks, worker_in_use("f"), "f"));
    EXPECT_TRUE(arrives_as<worker_removed>(ranks, worker_removed("g"), "g"));
    EXPECT_TRUE(arrives_as<ocl::unsupported>(ranks, ocl::unsupported("clCall", "h"), "h"));
    EXPECT_TRUE(arrives_as<std::bad_alloc>(ranks, std::bad_alloc(), "the host is out of memory"));
    EXPECT_TRUE(arrives_as<error>(ranks, std::logic_error("i"), "i"));
    EXPECT_TRUE(arrives_as<error>(ranks, 42, "an exception of an unknown type"));
}

TEST(cluster, the_lowest_failing_rank_is_named_and_a_drivers_code_is_kept) {
    const mpi::cluster ranks = full_cluster();
    try {
        ranks.together([&] { throw ocl::error(CL_INVALID_VALUE - ranks.rank(), "clCall", "refused"); });
        ADD_FAILURE() << "nothing was thrown";
    } catch (const ocl::error& caught) {
        EXPECT_STREQ(caught.what(), "rank 0: refused");
        EXPECT_EQ(caught.code(), CL_INVALID_VALUE);
        EXPECT_EQ(caught.call(), "clCall");
    }
}

TEST(cluster, a_collective_call_within_a_step_is_refused_and_the_ranks_stay_in_step) {
    const mpi::cluster ranks = full_cluster();
    const auto nested = [&] {
        ranks.together([&] {
            if (ranks.rank() == 1) throw error("no such file");
            ranks.together([] {});
        });
    };
    EXPECT_TRUE(throws<argument_error>(nested, {"rank 0: ", "collective call", "outside the step"}));
    EXPECT_TRUE(arrives_as<error>(ranks, error("next"), "next"));
}

TEST(cluster, different_calls_are_refused_with_the_line_that_differs) {
    const mpi::cluster ranks = full_cluster();
    const auto call = [&] {
        detail::agree(ranks.state().ranks, ranks.rank() == 0 ? "a\nb 1\nc" : "a\nb 2\nc");
    };
    if (ranks.size() == 1)
        EXPECT_NO_THROW(call());
    else
        EXPECT_TRUE(throws<argument_error>(call, {"rank 1 has [b 2] where rank 0 has [b 1]"}));
}

TEST(cluster, a_rank_that_waits_for_another_leaves_its_core_free) {
    const mpi::cluster ranks = full_cluster();
    const auto processor_seconds = [] {
        timespec time{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
    };
    const double before = processor_seconds();
    ranks.together([&] {
        if (ranks.rank() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(500));
    });
    EXPECT_LT(processor_seconds() - before, 0.2);
}

TEST(cluster, ranks_on_one_machine_divide_its_cores_and_give_them_back) {
    const std::size_t workers_before = workers().size();
    {
        const mpi::cluster ranks(MPI_COMM_WORLD, "cpu");
        const std::size_t own = ranks.team() ? (*ranks.team())[0].properties().compute_units : 0;
        const std::vector<std::size_t> units = detail::gather_on_all(ranks.state().ranks, own);
        const std::size_t whole = team::matching("cpu")[0].properties().compute_units;
        EXPECT_EQ(std::accumulate(units.begin(), units.end(), std::size_t{0}),
                  std::min(detail::usable_cores(), whole * units.size()));
        EXPECT_LE(std::ranges::max(units), std::ranges::min(units) + 1);
    }
    EXPECT_EQ(workers().size(), workers_before);
}

TEST(cluster, one_without_any_device_is_refused) {
    EXPECT_TRUE(throws<no_device>([] { mpi::cluster(MPI_COMM_WORLD, "no such card"); }, {"no such card"}));
    EXPECT_TRUE(throws<no_device>([] { mpi::cluster(MPI_COMM_WORLD, std::nullopt); }, {"none of"}));
    EXPECT_TRUE(throws<argument_error>([] { mpi::cluster{MPI_COMM_NULL}; }, {"MPI_COMM_NULL"}));
}

TEST(cluster, it_outlives_the_communicator_that_it_was_made_from) {
    MPI_Comm reversed = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank(), &reversed);
    const mpi::cluster ranks(reversed, best_workers(1));
    MPI_Comm_free(&reversed);
    EXPECT_EQ(ranks.rank(), world_size() - 1 - world_rank());
    EXPECT_TRUE(arrives_as<error>(ranks, error("still here"), "still here"));
}

TEST(cluster, a_thread_that_may_not_call_mpi_is_refused) {
    const mpi::cluster ranks = full_cluster();
    std::thread([&] {
        EXPECT_TRUE(throws<argument_error>([&] { ranks.together([] {}); }, {"MPI_THREAD_SERIALIZED"}));
    }).join();
}

TEST(cluster, shares_follow_the_weights_and_pass_over_ranks_without_a_device) {
    const mpi::cluster ranks = cluster_without(1);
    const std::vector<std::vector<mpi::slice>> equal{
        {{0, 12}}, {{0, 12}, {12, 12}}, {{0, 6}, {6, 6}, {6, 12}}};
    EXPECT_EQ(ranks.share(12), equal.at(ranks.size() - 1).at(ranks.rank()));
    EXPECT_TRUE(throws<argument_error>([&] { ranks.share(12, 3); }, {"no rank 3"}));
    EXPECT_TRUE(throws<argument_error>([&] { (void)ranks.with_weights({}); }, {"one weight for each rank"}));
    if (ranks.size() != 3) return;
    EXPECT_EQ(ranks.with_weights({1, 0, 3}).share(12, 2), (mpi::slice{3, 12}));
    EXPECT_TRUE(
        throws<argument_error>([&] { (void)ranks.with_weights({1, 1, 1}); }, {"rank 1 has no device"}));
    EXPECT_TRUE(throws<argument_error>([&] { (void)ranks.with_weights({0, 0, 0}); }, {"above 0"}));
    EXPECT_TRUE(throws<argument_error>([&] { (void)ranks.with_weights({-1, 0, 2}); }, {"-1"}));
}

} // namespace
} // namespace yoke::test

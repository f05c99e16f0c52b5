#include "yoke/mpi/trace.hpp"

#include "launches.hpp"
#include "mpi/trace_joining.hpp"
#include "support/scratch_folder.hpp"

#include <nlohmann/json.hpp>

#include <map>
#include <set>

namespace yoke::test {
namespace {

/// The events of a launch on 240 work-items with equal shares, as rank 0's file has them.
nlohmann::json traced_launch(void (*end)(mpi::trace& recording)) {
    const mpi::cluster ranks = evenly({MPI_COMM_WORLD, best_workers(1)});
    const scratch_folder folder;
    {
        mpi::trace recording(ranks, folder.path("all ranks.json"));
        const trace_label label("a \"quoted\"\nlabel");
        const std::vector<float> x(240);
        std::vector<float> y(240);
        mpi::run(ranks, saxpy(), grid(240).local(4), 2, in(x).split(), inout(y).split());
        end(recording);
    }
    EXPECT_EQ(folder.has("all ranks.json"), ranks.rank() == 0);
    if (ranks.rank() != 0) return nlohmann::json::array();
    return nlohmann::json::parse(folder.read("all ranks.json"))["traceEvents"];
}

TEST(cluster_trace, one_file_shows_every_ranks_chunks) {
    std::map<int, std::string> process_names;
    std::map<std::string, int> layers_by_rank;
    std::set<int> workers_seen;
    for (const nlohmann::json& event : traced_launch([](mpi::trace& recording) { recording.finish(); })) {
        if (event["name"] == "process_name") process_names[event["pid"]] = event["args"]["name"];
        if (event.value("cat", "") != "kernel") continue;
        const nlohmann::json& details = event["args"];
        layers_by_rank[process_names[event["pid"]].substr(0, 7)] +=
            details["chunk"][1].get<int>() - details["chunk"][0].get<int>();
        workers_seen.insert(details["worker"].get<int>());
        EXPECT_EQ(details["labels"][0], "a \"quoted\"\nlabel");
    }
    if (world_rank() != 0) return;
    for (int rank = 0; rank < world_size(); ++rank)
        EXPECT_EQ(layers_by_rank["rank " + std::to_string(rank) + ":"], 60 / world_size());
    EXPECT_EQ(std::ssize(workers_seen), world_size());
}

TEST(cluster_trace, one_that_is_not_finished_shows_rank_0) {
    const nlohmann::json events = traced_launch([](mpi::trace& /*recording*/) {});
    const auto is_run = [](const nlohmann::json& event) { return event.value("cat", "") == "run"; };
    EXPECT_EQ(std::count_if(events.begin(), events.end(), is_run), world_rank() == 0 ? 1 : 0);
}

TEST(cluster_trace, a_file_that_cannot_be_written_is_an_error_on_all_ranks) {
    const mpi::cluster ranks = full_cluster();
    EXPECT_TRUE(throws<argument_error>([&] { mpi::trace(ranks, "/no such folder/t.json"); },
                                       {"rank 0: ", "/no such folder/t.json"}));
    EXPECT_TRUE(throws<error>([&] { mpi::trace(ranks, "/dev/full").finish(); }, {"rank 0: ", "incomplete"}));
}

TEST(cluster_trace, an_older_file_stays_until_the_end_and_a_source_for_good) {
    const mpi::cluster ranks = full_cluster();
    const scratch_folder folder;
    mpi::trace recording(ranks, folder.write("t.json", "older"));
    EXPECT_EQ(folder.read("t.json"), "older");
    recording.finish();
    EXPECT_EQ(folder.read("t.json") == "older", ranks.rank() != 0);

    const source text = source::from_file(folder.write("a.cl", "// source"));
    EXPECT_TRUE(throws<argument_error>([&] { mpi::trace(ranks, text.name()); }, {"reads that file"}));
    EXPECT_EQ(folder.read("a.cl"), "// source");
}

TEST(cluster_trace, a_ranks_times_move_to_the_first_ranks_clock) {
    EXPECT_EQ(
        detail::joined_trace_line(R"({"ph":"X","pid":1,"tid":2,"ts":10.250,"args":{"worker":3}},)", 2, 0.5),
        ",\n"
        R"({"ph":"X","pid":1,"tid":200002,"ts":10.75,"args":{"worker":200003}})");
}

} // namespace
} // namespace yoke::test

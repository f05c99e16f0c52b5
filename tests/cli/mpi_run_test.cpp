#include "cli/command_fixture.hpp"

#include <array>
#include <filesystem>
#include <iostream>
#include <sys/resource.h>

namespace yoke::test {
namespace {

const std::string scale_flags = "scale --global 24 --local 2 --in x=x.npy --arg a=2 --split x --split y";

/// The words that start `ranks` processes. A hang ends as a failure.
std::string mpirun(int ranks) {
    return "timeout 300 env " YOKE_MPI_LAUNCHER " " + std::to_string(ranks) + " ";
}

/// Two ranks run a kernel of k.cl, and `rank` first runs a line of shell.
std::string two_ranks_where(int rank, const std::string& prelude, const std::string& flags) {
    return mpirun(2) + "sh -c 'if [ ${OMPI_COMM_WORLD_RANK:-$PMI_RANK} = " + std::to_string(rank) +
           " ]; then " + prelude + "; fi; exec yoke run --mpi k.cl --kernel " + flags + " $more'";
}

class command_on_ranks : public command {
protected:
    child_result run_on(int ranks, const std::string& flags) const {
        return shell(mpirun(ranks) + "yoke run --mpi k.cl --kernel " + flags);
    }

    /// Expects that `flags`, which write `output`, give the file of one process on each number of ranks.
    void expect_same_file(const std::string& flags, const std::string& output,
                          std::initializer_list<int> counts) {
        run(flags);
        const std::string alone = folder.read(output);
        const std::string names = names_in(folder);
        for (const int ranks : counts) {
            folder.write(output, "an older file");
            const child_result result = run_on(ranks, flags);
            EXPECT_EQ(result.status, 0) << result.err;
            EXPECT_TRUE(folder.read(output) == alone) << flags << " on " << ranks << " ranks";
            EXPECT_EQ(names_in(folder), names);
        }
    }

    /// As `fails`, but the launcher may add words of its own.
    testing::AssertionResult ends(const std::string& line, int status,
                                  std::initializer_list<std::string_view> words) {
        const std::string names = names_in(folder);
        const child_result result = shell(line);
        const std::size_t message = result.err.find("yoke: ");
        if (result.status != status || !result.out.empty() || message != result.err.rfind("yoke: "))
            return testing::AssertionFailure()
                   << "status " << result.status << ": " << result.out << result.err;
        if (names_in(folder) != names) return testing::AssertionFailure() << "it left " << names_in(folder);
        return mentions(result.err, words);
    }
};

TEST_F(command_on_ranks, a_stencil_over_files_in_another_order_gives_the_same_file) {
    folder.write("f.npy", fixture("f4.big_fortran.npy"));
    expect_same_file(
        "neighbours --global 24 --in x=f.npy --in y=f.npy --out y=y.npy --split x --split y --halo x=1",
        "y.npy", {1, 2, 3});
}

TEST_F(command_on_ranks, fewer_items_than_ranks_and_elements_beyond_the_grid_are_kept) {
    expect_same_file("scale --global 1 --in x=x.npy --in y=x.npy --out y=y.npy --arg a=2 --split y=13",
                     "y.npy", {3});
    expect_same_file("scale --global 3,0 --in x=x.npy --out y=y.npy --arg a=2 --split y", "y.npy", {2});
}

TEST_F(command_on_ranks, every_kind_of_declaration_gives_the_same_file) {
    expect_same_file(
        "group_sums --global 24 --local 4 --in x=x.npy --out sums=y.npy --shape sums=6 --split x "
        "--split-by-group sums=1 --local-mem tile=16",
        "y.npy", {2});
    folder.write("bins.npy", npy_bytes("<i4", "(3,)", std::vector{100, 200, 300}));
    expect_same_file("count --global 1000 --in bins=bins.npy --out bins=y.npy --accumulate bins", "y.npy",
                     {2});
    expect_same_file("scale --global 24 --in x=x.npy --out y=y.npy --arg a=2 --split x", "y.npy", {2});
    expect_same_file("place --global 5,3,6 --local 2,2,2 --round-up --out at=y.npy --split at --arg width=5 "
                     "--arg height=3",
                     "y.npy", {2});
}

TEST_F(command_on_ranks, no_declaration_or_a_wrong_one_gives_the_same_file_on_all_ranks) {
    const std::string flags =
        "neighbours --global 24 --local 2 --in x=x.npy --in y=x.npy --out y=y.npy --json";
    run(flags);
    const std::string alone = folder.read("y.npy");
    for (const std::string declarations : {"", " --split x --split y"}) {
        folder.write("y.npy", "an older file");
        const child_result result = run_on(2, flags + declarations);
        ASSERT_EQ(result.status, 0) << result.err;
        EXPECT_TRUE(folder.read("y.npy") == alone);
        EXPECT_EQ(json_at(result.out, "/ranks/1/items"), "12");
        EXPECT_EQ(json_at(result.out, "/ranks/1/bytes_received"), "4");
        EXPECT_EQ(json_items(result.out, "/notes").size(), declarations.empty() ? 0U : 1U) << result.out;
    }
    folder.write("bins.npy", npy_bytes("<i4", "(3,)", std::vector{100, 200, 300}));
    expect_same_file("count --global 1000 --in bins=bins.npy --out bins=y.npy", "y.npy", {2});
    folder.write("d.npy", npy_bytes("<f8", "(8, 3)", fixture("f8.npy").substr(128)));
    expect_same_file("turn --global 8 --local 1 --in x=d.npy --convert x --out y=y.npy", "y.npy", {3});
    EXPECT_TRUE(ends(mpirun(2) + "yoke run --mpi k.cl --kernel scale --global 25 --in x=x.npy --out y=y.npy "
                                 "--arg a=2",
                     2, {"k.cl:", "'x' has 24 elements"}));
}

TEST_F(command_on_ranks, pictures_are_read_and_written) {
    run("scale --global 24 --in x=x.npy --out y=in.png --shape y=4,6 --arg a=0.04");
    expect_same_file("scale --in x=in.png --in y=in.png --out y=y.png --arg a=-0.5 --split x --split y",
                     "y.png", {2});
}

TEST_F(command_on_ranks, an_image_is_refused) {
    EXPECT_TRUE(ends(mpirun(2) + "yoke run --mpi '" YOKE_SOURCE_FOLDER "/examples/soften.cl' --in from=x.npy "
                                 "--out to=y.png --arg how=linear",
                     2, {"'from'", "--mpi passes no images"}));
}

TEST_F(command_on_ranks, vectors_of_three_records_archives_and_null_give_the_same_file) {
    folder.write("d.npy", npy_bytes("<f8", "(8, 3)", fixture("f8.npy").substr(128)));
    folder.write("a.npz", fixture("deflated.npz"));
    expect_same_file(
        "turn --global 8 --local 1 --in x=d.npy --convert x --split x=3 --halo x=1 --in y=a.npz:threes "
        "--out y=y.npy --split y",
        "y.npy", {3});
    folder.write("p.npy", fixture("packed_particles.npy"));
    expect_same_file(
        "age --global 6 --local 1 --in all=p.npy --convert all --out all=y.npy --split all --null step_size",
        "y.npy", {2});
}

TEST_F(command_on_ranks, standard_output_gets_only_the_array_and_a_failure_replaces_nothing) {
    run(scale_flags + " --out y=y.npy");
    const std::string array = folder.read("y.npy");
    const child_result result = run_on(2, scale_flags + " --out y=/dev/stdout");
    EXPECT_TRUE(result.out == array) << result.out;
    EXPECT_TRUE(mentions(result.err, {"24 work-items"}));

    folder.write("t.json", "older");
    const std::string start = mpirun(2) + "yoke run --mpi k.cl --kernel ";
    EXPECT_TRUE(ends(start + scale_flags + " --out y=/dev/full --trace t.json", 1, {"/dev/full"}));
    EXPECT_EQ(folder.read("t.json"), "older");
}

TEST_F(command_on_ranks, an_output_may_be_a_pipe) {
    run(scale_flags + " --out y=y.npy");
    const child_result result = shell("mkfifo pipe; timeout 300 cat pipe > piped.npy & " + mpirun(2) +
                                      "yoke run --mpi k.cl --kernel " + scale_flags + " --out y=pipe; wait");
    EXPECT_TRUE(folder.read("piped.npy") == folder.read("y.npy")) << result.err;
}

TEST_F(command_on_ranks, one_report_and_one_trace_cover_all_ranks) {
    const child_result result =
        run_on(2, scale_flags + " --out y=y.npy --weights 1,3 --verify --json --trace t.json");
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(json_at(result.out, "/ranks/0/items"), "6");
    EXPECT_EQ(json_at(result.out, "/ranks/1/items"), "18");
    EXPECT_EQ(json_at(result.out, "/not_split_because"), "null");
    std::array<int, 2> items{};
    for (const std::string& worker : json_items(result.out, "/workers"))
        items.at(std::stoi(json_at(worker, "/rank"))) += std::stoi(json_at(worker, "/items"));
    EXPECT_EQ(items, (std::array{6, 18}));
    EXPECT_TRUE(mentions(shell("yoke trace t.json").out, {"scale", "rank 0", "rank 1"}));

    const std::string text = run_on(2, scale_flags + " --out y=y.npy").out;
    EXPECT_TRUE(mentions(text, {"24 work-items", "rank 0", "rank 1"}));
    EXPECT_EQ(text.find("24 work-items"), text.rfind("24 work-items"));
}

TEST_F(command_on_ranks, a_mistake_of_all_ranks_is_one_message) {
    const std::string start = mpirun(2) + "yoke run --mpi k.cl ";
    EXPECT_TRUE(ends(start + "--global 1 --nonsense", 2, {"--nonsense"}));
    EXPECT_TRUE(
        ends(start + "--global 1 --kernel count --out bins=y.npy --devices nonesuch", 2, {"nonesuch"}));
    EXPECT_TRUE(
        ends(start + "--global 1 --kernel count --out bins=y.npy -D bins=+", 1, {"rank 0: ", "k.cl:"}));
}

TEST_F(command_on_ranks, a_rank_that_sees_other_files_or_flags_is_named) {
    std::filesystem::create_directory(folder.path("there"));
    std::filesystem::copy_file(folder.path("k.cl"), folder.path("there/k.cl"));
    const std::string flags = scale_flags + " --out y=y.npy";
    EXPECT_TRUE(ends(two_ranks_where(1, "cd there", flags), 2, {"rank 1: --in x=x.npy", "cannot open"}));
    folder.write("there/x.npy", npy_bytes("<f4", "(2,)", std::vector{1.0F, 2.0F}));
    EXPECT_TRUE(
        ends(two_ranks_where(1, "cd there", flags), 2, {"rank 1: --in x=x.npy", "(2,)", "(2, 3, 4)"}));
    EXPECT_TRUE(ends(two_ranks_where(1, "more=--json", flags), 2, {"rank 1: ", "same flags"}));
}

TEST_F(command_on_ranks, a_rank_that_cannot_write_its_slice_leaves_the_older_file) {
    folder.write("y.npy", "older");
    // Its slice begins at 32 MiB, and its files may have 12.
    const std::string flags =
        "place --global 1,1,2 --local 1,1,1 --arg width=8388608 --arg height=1 --out at=y.npy "
        "--shape at=16777216 --split at=8388608";
    EXPECT_TRUE(ends(two_ranks_where(1, "ulimit -f 24576", flags), 1, {"rank 1: cannot write", "y.npy"}));
    EXPECT_EQ(folder.read("y.npy"), "older");
}

TEST_F(command_on_ranks, when_rank_0_is_killed_while_writing_the_others_clean_up) {
    // Nobody reads the pipe, so rank 0 waits at it once the draft of a is whole: 128 bytes of header and 2
    // ints.
    const std::string job = two_ranks_where(
        0, "echo $$ > pid", "two --global 2 --local 1 --out a=a.npy --out b=pipe --split a --split b");
    const child_result result = shell("mkfifo pipe; " + job + R"( & job=$!
        until [ $(cat .yoke-* 2>/dev/null | wc -c) -eq 136 ]; do kill -0 $job || exit 99; sleep 0.1; done
        kill -KILL $(cat pid); wait $job)");
    EXPECT_EQ(result.status, 128 + 9) << result.err;
    EXPECT_EQ(names_in(folder), "k.cl pid pipe x.npy");
}

TEST_F(command_on_ranks, without_the_flag_each_rank_runs_alone_and_one_says_so) {
    const child_result result =
        shell(mpirun(2) + "yoke run k.cl --kernel " + scale_flags + " --out y=/dev/null");
    EXPECT_EQ(result.status, 0);
    EXPECT_TRUE(mentions(result.err, {"2 ranks", "--mpi"}));
    EXPECT_EQ(result.err.find("yoke: "), result.err.rfind("yoke: "));
}

TEST_F(command_on_ranks, memory_per_rank_falls_as_ranks_are_added) {
    constexpr long data_mib = 256;
    folder.write("big.npy", npy_bytes("<f4", "(33554432,)", std::string_view()));
    std::filesystem::resize_file(folder.path("big.npy"), 128 + (data_mib << 19));
    // The system tells the peak of the largest process so far, so the most ranks go first.
    const auto peak_mib_on = [&](int ranks) {
        // AddressSanitizer would keep freed memory, of which there is more the more chunks there were.
        const child_result result =
            shell("ASAN_OPTIONS=\"$ASAN_OPTIONS:quarantine_size_mb=0\" " + mpirun(ranks) +
                  "yoke run --mpi k.cl --kernel scale --global 33554432 --local 64 --in x=big.npy "
                  "--out y=y.npy --arg a=2");
        EXPECT_EQ(result.status, 0) << result.err;
        rusage used{};
        getrusage(RUSAGE_CHILDREN, &used);
        return used.ru_maxrss / 1024;
    };
    const long on_two = peak_mib_on(2);
    const long on_one = peak_mib_on(1);
    if (ran_in_child()) return; // Only the child's figures count, as no compiler's memory is in them.
    std::cout << "measured: with " << data_mib << " MiB of arrays, a rank's peak memory is " << on_one
              << " MiB alone and " << on_two << " MiB as one of two\n";
    EXPECT_GT(on_one - on_two, data_mib * 4 / 10);
}

} // namespace
} // namespace yoke::test

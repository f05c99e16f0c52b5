#include "cli/command_fixture.hpp"

#include <algorithm>

namespace yoke::test {
namespace {

std::string event_text(const std::string& name, const std::string& kind, int process, int thread, int start,
                       int length, const std::string& details = "") {
    return R"(,{"ph":"X","name":")" + name + R"(","cat":")" + kind + R"(","pid":)" + std::to_string(process) +
           R"(,"tid":)" + std::to_string(thread) + R"(,"ts":)" + std::to_string(start * 1000) + R"(,"dur":)" +
           std::to_string(length * 1000) + R"(,"args":{)" + details + "}}\n";
}

std::string trace_text(const std::string& events) {
    return R"({"otherData":{"producer":"yoke","format":1},"traceEvents":[)"
           R"({"ph":"M","name":"process_name","pid":1000,"args":{"name":"gpu"}},)"
           R"({"ph":"M","name":"process_name","pid":1001,"args":{"name":"cpu"}})" +
           events + "]}";
}

/// In milliseconds, the GPU uploads in [10, 14) and [12, 18) and computes in [16, 26) and [28, 30), and the
/// CPU computes in [20, 29).
std::string two_worker_trace() {
    return trace_text(event_text("blur", "kernel", 1000, 1, 28, 2) + event_text("blur", "build", 1, 1, 0, 9) +
                      event_text("upload", "upload", 1000, 1, 10, 4, R"("bytes":8000000)") +
                      event_text("upload", "upload", 1000, 2, 12, 6, R"("bytes":12000000)") +
                      event_text("blur", "kernel", 1000, 1, 16, 10) +
                      event_text("blur", "kernel", 1001, 1, 20, 9));
}

std::string with_single_spaces(std::string text) {
    text.erase(std::ranges::unique(text, [](char a, char b) { return a == ' ' && b == ' '; }).begin(),
               text.end());
    return text;
}

TEST_F(command, trace_sums_up_names_workers_overlaps_and_bandwidth) {
    folder.write("t.json", two_worker_trace());
    const child_result summed = shell("yoke trace t.json --table t.tsv");
    EXPECT_EQ(summed.status, 0) << summed.err;
    EXPECT_TRUE(mentions(with_single_spaces(summed.out),
                         {"6 events in 30 ms", "21 ms 3 7 ms 10 ms kernel blur",
                          "9 ms 1 9 ms 9 ms build blur", "in the 20 ms", "18 ms 2 ms 90% 12 ms 8 ms 2 ms gpu",
                          "9 ms 11 ms 45% 9 ms 0 0 cpu", "7 ms gpu and cpu", "2.50 GB/s"}));
    EXPECT_EQ(folder.read("t.tsv"), "gpu, queue 1\t0\t4000000\tupload\n"
                                    "gpu, queue 2\t2000000\t8000000\tupload\n"
                                    "gpu, queue 1\t6000000\t16000000\tblur\n"
                                    "cpu, queue 1\t10000000\t19000000\tblur\n"
                                    "gpu, queue 1\t18000000\t20000000\tblur\n");
    folder.write("saved.json", "\xEF\xBB\xBF\r\n" + two_worker_trace() + "\r\n");
    EXPECT_EQ(shell("yoke trace saved.json").out, summed.out);
}

TEST_F(command, trace_keeps_any_name_text_in_the_picture_and_the_table) {
    const std::string name = R"(</text>&\"\t\u0001\uffff)";
    folder.write("t.json",
                 trace_text(event_text(name, "kernel", 1000, 1, 0, 5) + event_text(name, name, 1, 1, 0, 5)));
    EXPECT_EQ(shell("yoke trace t.json --svg t.svg --table t.tsv").status, 0);
    const std::string picture = folder.read("t.svg");
    EXPECT_TRUE(mentions(picture, {">&#60;/text&#62;&#38;&#34;  \xEF\xBF\xBD</text>", "</svg>"}));
    EXPECT_EQ(std::ranges::count(picture, '<'), std::ranges::count(picture, '>'));
    EXPECT_EQ(picture.find("</text>&"), std::string::npos);
    EXPECT_EQ(picture.find_first_of("\t\x01"), std::string::npos);
    EXPECT_EQ(std::ranges::count(folder.read("t.tsv"), '\t'), 3);
}

TEST_F(command, trace_draws_many_events_in_a_small_picture_and_none_in_an_empty_one) {
    std::string events;
    for (int i = 0; i < 10'000; ++i) events += event_text("k", "kernel", 1000, 1, 2 * i, 1);
    folder.write("many.json", trace_text(events));
    folder.write("none.json", trace_text(""));
    EXPECT_TRUE(mentions(shell("yoke trace many.json --svg many.svg").out, {"10000 events", "50%"}));
    EXPECT_LT(folder.read("many.svg").size(), 200'000U);
    EXPECT_EQ(shell("yoke trace none.json --svg none.svg").out, "0 events in 0\n");
    EXPECT_TRUE(mentions(folder.read("none.svg"), {"</svg>"}));
}

TEST_F(command, trace_tells_cut_damaged_and_foreign_files_apart) {
    const auto refuses = [&](const std::string& text, std::string_view words) {
        folder.write("t.json", text);
        return fails("yoke trace t.json --svg t.svg", 2, {"t.json", words});
    };
    const std::string whole = two_worker_trace();
    for (const std::size_t kept : {std::size_t{9}, std::size_t{100}, whole.size() / 2, whole.size() - 1})
        EXPECT_TRUE(refuses(whole.substr(0, kept), "cut off"));
    EXPECT_TRUE(refuses(std::string(whole).replace(whole.size() / 2, 1, "\x01"), "damaged at byte"));
    EXPECT_TRUE(refuses(trace_text(R"(,{"ph":"X","name":"k"})"), "damaged at event 2"));
    EXPECT_TRUE(refuses(trace_text(event_text("k", "kernel", 1000, 1, 1, -1)), "'dur' is -1000"));
    EXPECT_TRUE(refuses(trace_text(",7"), "not a list of objects"));
    EXPECT_TRUE(refuses(R"({"otherData":{"producer":"yoke","format":2}})", "format 1"));
    EXPECT_TRUE(refuses(R"({"traceEvents":[{"ph":"X","ts":1}]})", "another program wrote it"));
    EXPECT_TRUE(refuses("[1, 2]", "some other JSON"));
    EXPECT_TRUE(refuses("", "empty"));
    EXPECT_TRUE(fails("yoke trace x.npy", 2, {"not a trace from yoke"}));
    EXPECT_TRUE(fails("yoke trace absent.json", 2, {"absent.json", "No such file"}));
}

TEST_F(command, neither_trace_nor_run_writes_over_an_input_or_another_output) {
    folder.write("t.json", two_worker_trace());
    EXPECT_TRUE(fails("yoke trace t.json --svg t.json", 2, {"--svg"}));
    EXPECT_TRUE(fails("yoke trace t.json --svg a --table ./a", 2, {"same file"}));
    EXPECT_EQ(shell("yoke trace t.json", {"YOKE_TRACE=t.json"}).status, 0);
    EXPECT_EQ(folder.read("t.json"), two_worker_trace());
    EXPECT_TRUE(fails("yoke run k.cl --global 1 --in x=x.npy --trace x.npy", 2, {"--trace x.npy"}));
    EXPECT_TRUE(fails("yoke run k.cl --global 1 --out y=y.npy --trace y.npy", 2, {"same file"}));
}

TEST_F(command, run_leaves_a_trace_that_trace_reads) {
    folder.write("mark.cl", "kernel void mark(global int* y) { y[get_global_id(0)] = 1; }");
    const child_result ran = shell(
        "yoke run mark.cl --global 24 --local 8 --out y=y.npy --split y --weights 1,1,1 --trace t.json");
    ASSERT_EQ(ran.status, 0) << ran.err;
    EXPECT_TRUE(
        mentions(with_single_spaces(shell("yoke trace t.json").out),
                 {"kernel mark", "build mark", "run mark", "worker 0: ", "worker 1: ", "worker 2: "}));
}

} // namespace
} // namespace yoke::test

#include "support/scratch_folder.hpp"
#include "team/application.hpp"

#include <nlohmann/json.hpp>

#include <fcntl.h>
#include <filesystem>
#include <map>
#include <unistd.h>

namespace yoke::test {
namespace {

using nlohmann::json;

std::int64_t start_of(const json& event) {
    return std::llround(event.at("ts").get<double>() * 1000);
}

std::int64_t end_of(const json& event) {
    return start_of(event) + std::llround(event.at("dur").get<double>() * 1000);
}

bool lies_within(const json& inner, const json& outer) {
    return start_of(outer) <= start_of(inner) && end_of(inner) <= end_of(outer);
}

class traced : public testing::Test {
protected:
    std::string path() const { return folder.path("my trace.json"); }

    /// The events of one category. It also checks that no two of a row cross, as Perfetto would drop those.
    std::vector<json> events(const std::string& category, const std::string& name = "my trace.json") const {
        std::vector<json> found;
        std::map<json, std::vector<json>> rows;
        const json file = json::parse(folder.read(name));
        for (const json& event : file.at("traceEvents")) {
            if (event["ph"] != "X") continue;
            if (event["cat"] == category) found.push_back(event);
            std::vector<json>& row = rows[json::array({event["pid"], event["tid"]})];
            for (std::size_t i = row.size() - std::min<std::size_t>(row.size(), 8); i < row.size(); ++i)
                EXPECT_TRUE(end_of(row[i]) <= start_of(event) || end_of(event) <= start_of(row[i]) ||
                            lies_within(event, row[i]) || lies_within(row[i], event))
                    << event << " crosses " << row[i];
            row.push_back(event);
        }
        return found;
    }

    /// Traces a launch that gives each worker a third, and checks what the trace says of it.
    void check_launch_on(const team& three, const char* clock) const {
        const std::vector<int> from = steps(96);
        std::vector<int> to(96);
        for (const worker& each : three) each.context(); // a first start runs the self-test's kernel
        {
            const trace recording(path());
            const trace_label outer("frame 1");
            const trace_label inner("shifting");
            run(three.with_weights({1, 1, 1}), shift_kernel(), grid(96).local(8), in(from).split(),
                out(to).split().overwrite(), 1);
        }
        EXPECT_EQ(to, steps(96, 1));
        const json launch = events("run").at(0);
        EXPECT_TRUE(lies_within(launch, events("label").at(0)));
        std::map<json, int> groups;
        for (const json& kernel : events("kernel")) {
            const json& details = kernel["args"];
            EXPECT_EQ(kernel["name"], "shift");
            EXPECT_EQ(details["labels"], json::array({"frame 1", "shifting"}));
            EXPECT_EQ(details["clock"], clock);
            EXPECT_TRUE(lies_within(kernel, launch)) << kernel << " is not in " << launch;
            groups[details["worker"]] += details["chunk"][1].get<int>() - details["chunk"][0].get<int>();
            check_transfers_around(kernel);
        }
        EXPECT_EQ(groups, (std::map<json, int>{{three[0].id(), 4}, {three[1].id(), 4}, {three[2].id(), 4}}));
        const auto is_of_shift = [](const json& build) {
            return build["name"] == "shift" && build["args"].contains("labels");
        };
        EXPECT_EQ(std::ranges::count_if(events("build"), is_of_shift), 3);
        EXPECT_FALSE(events("wait").empty());
        EXPECT_FALSE(events("allocate").empty());
        EXPECT_EQ(events("upload").size(), events("kernel").size());
    }

    void check_transfers_around(const json& kernel) const {
        const json& chunk = kernel["args"]["chunk"];
        const int bytes = (chunk[1].get<int>() - chunk[0].get<int>()) * 8 * 4;
        const auto is_its = [&](const json& each) {
            return each["args"].value("chunk", json()) == chunk && each["args"]["bytes"] == bytes;
        };
        const std::vector<json> uploads = events("upload");
        const std::vector<json> downloads = events("download");
        ASSERT_EQ(std::ranges::count_if(uploads, is_its), 1);
        ASSERT_EQ(std::ranges::count_if(downloads, is_its), 1);
        EXPECT_LE(end_of(*std::ranges::find_if(uploads, is_its)), start_of(kernel));
        EXPECT_GE(start_of(*std::ranges::find_if(downloads, is_its)), end_of(kernel));
    }

    scratch_folder folder;
};

TEST_F(traced, a_launch_has_every_build_transfer_and_kernel_on_one_clock_across_two_drivers) {
    if (ran_with_second_platform({"YOKE_ZERO_COPY=off"})) return;
    const std::vector<ocl::device> pocl = pocl_devices();
    check_launch_on(
        team::of({ocl::context(second_platform_devices().at(0)), ocl::context({pocl.at(0), pocl.at(1)})}),
        "device");
}

TEST_F(traced, a_driver_that_refuses_its_times_is_timed_by_the_host) {
    if (ran_with_faults({"YOKE_ZERO_COPY=off"})) return;
    faults::fail_call({.call = "clGetEventProfilingInfo", .times = faults::always});
    check_launch_on(team::all(), "host");
}

TEST_F(traced, the_host_clock_can_be_asked_for) {
    if (ran_in_child({"YOKE_ZERO_COPY=off", "YOKE_TRACE_CLOCK=host"})) return;
    check_launch_on(team::of(on_pocl()), "host");
}

TEST_F(traced, queued_work_is_waited_for_and_a_failed_command_shows) {
    if (ran_with_faults()) return;
    const worker one = team::all()[0];
    array<int> values = array<int>::filled(one, 1000, 1);
    values = values + 1;
    values.wait();
    faults::slow_down(nullptr, {}, std::chrono::milliseconds(50));
    {
        const trace recording(path());
        values = values + 1;
        faults::fail_command({.call = "clEnqueueNDRangeKernel"});
        values = values + 1;
    }
    const std::vector<json> kernels = events("kernel");
    ASSERT_EQ(kernels.size(), 2U);
    EXPECT_GE(kernels[0]["dur"], 50'000);
    EXPECT_EQ(kernels[0]["args"]["worker"], one.id());
    EXPECT_FALSE(kernels[0]["args"].contains("outcome"));
    EXPECT_EQ(kernels[1]["args"]["outcome"], "CL_OUT_OF_RESOURCES");
}

TEST_F(traced, a_gpus_array_kernels_are_timed_one_by_one_without_profiling) {
    if (ran_with_faults()) return;
    faults::pose_as_discrete_gpu(faults::device(0));
    {
        const trace recording(path());
        array<int> values = array<int>::filled(team::all()[0], 1000, 1);
        values = values + 1;
        values.wait();
        faults::slow_down(nullptr, {}, std::chrono::milliseconds(20));
        const trace_label label("slow");
        for (int i = 0; i < 3; ++i) values = values + 1;
        values.wait();
    }
    EXPECT_EQ(faults::calls("clGetEventProfilingInfo"), 0U);
    const std::vector<json> kernels = events("kernel");
    ASSERT_GE(kernels.size(), 4U);
    const std::span<const json> slow = std::span(kernels).last(3);
    for (std::size_t i = 0; i < slow.size(); ++i) {
        EXPECT_GE(end_of(slow[i]) - start_of(slow[0]), 20'000'000 * static_cast<std::int64_t>(i + 1));
        EXPECT_TRUE(lies_within(slow[i], events("label").at(0)));
    }
}

TEST_F(traced, short_jobs_on_a_gpu_each_show_their_kernel_and_then_their_download) {
    if (ran_with_faults()) return;
    faults::pose_as_discrete_gpu(faults::device(0));
    constexpr std::size_t jobs = 300;
    const array<int> ones = array<int>::filled(team::all()[0], 1000, 1);
    ones.wait();
    {
        const trace recording(path());
        for (std::size_t i = 0; i < jobs; ++i) ASSERT_EQ(sum(ones), 1000);
    }
    const std::vector<json> kernels = events("kernel");
    const std::vector<json> downloads = events("download");
    ASSERT_EQ(kernels.size(), jobs);
    ASSERT_EQ(downloads.size(), jobs);
    for (std::size_t i = 0; i < jobs; ++i) {
        EXPECT_EQ(kernels[i]["name"], "reduce");
        EXPECT_LT(start_of(kernels[i]), end_of(kernels[i]));
        EXPECT_LE(end_of(kernels[i]), start_of(downloads[i]));
    }
}

TEST_F(traced, the_applications_commands_show_and_one_that_never_starts_does_not_hang_the_end) {
    const application app(pocl_devices().at(0), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const ocl::event gate = ocl::event::user(app.context);
    const std::array buffers{app.buffer_of(steps(8)), app.buffer_of(steps(4))};
    {
        const trace recording(path());
        app.queue.fill(buffers[0], 0, 32, 0, gate);
        EXPECT_EQ(app.contents(buffers[1]), steps(4));
    }
    gate.complete();
    app.queue.finish();
    EXPECT_EQ(events("fill").at(0)["args"]["outcome"], "unfinished");
    EXPECT_EQ(events("download").at(0)["args"], (json{{"bytes", 16}, {"clock", "host"}}));
    EXPECT_TRUE(mentions(folder.read("my trace.json"), {"application: "}));
}

TEST_F(traced, a_task_has_the_labels_of_its_submission_and_any_text_stays_text) {
    const std::vector<std::string> texts{"</text>&\"", "a\\b\n\t\x01",
                                         "donn\xC3\xA9"
                                         "es",
                                         "\xFF\xC3"};
    {
        const trace recording(path());
        task_pool pool(team::all()[0]);
        for (const std::string& text : texts) {
            const trace_label label(text);
            pool.submit([](const worker&) { const trace_label inside("task"); });
        }
    }
    std::vector<std::string> found;
    for (const json& label : events("label"))
        if (label["name"] == "task") found.push_back(label["args"]["labels"].at(0));
    EXPECT_EQ(found, (std::vector<std::string>{texts[0], texts[1], texts[2], "\xEF\xBF\xBD\xEF\xBF\xBD"}));
}

TEST_F(traced, traces_overlap_and_each_has_only_its_own_time) {
    trace first(path());
    {
        const trace_label early("early");
    }
    const trace_label straddling("straddling");
    trace second(folder.path("second.json"));
    {
        const trace_label both("both");
    }
    first.finish();
    first.finish();
    {
        const trace_label late("late");
    }
    second.finish();
    EXPECT_EQ(events("label").size(), 2U);
    EXPECT_EQ(events("label").back()["name"], "both");
    EXPECT_EQ(events("label", "second.json").size(), 2U);
    EXPECT_EQ(events("label", "second.json").back()["name"], "late");
}

TEST_F(traced, many_threads_lose_no_command_and_removal_leaves_no_handle) {
    if (ran_with_faults()) return;
    const application app;
    const std::size_t handles = faults::live_handles();
    trace recording(path());
    {
        std::vector<std::jthread> threads(4);
        for (std::jthread& thread : threads)
            thread = std::jthread([&] {
                const worker mine = adopt(app.device, app.context);
                {
                    const array<int> values(mine, {1, 2, 3});
                    for (int i = 0; i < 300; ++i) EXPECT_EQ(values[1], 2);
                }
                remove(mine);
            });
    }
    EXPECT_EQ(faults::live_handles(), handles);
    recording.finish();
    std::map<json, int> by_worker;
    for (const json& download : events("download")) ++by_worker[download["args"]["worker"]];
    ASSERT_EQ(by_worker.size(), 4U);
    for (const auto& [id, count] : by_worker) EXPECT_EQ(count, 300);
}

TEST_F(traced, with_no_trace_on_no_queue_profiles_and_nothing_is_recorded) {
    if (ran_with_faults({"YOKE_TRACE"})) return;
    trace(path()).finish();
    std::vector<int> to(8);
    run(team::all()[0], shift_kernel(), grid(8).local(8), in(steps(8)), out(to), 1);
    EXPECT_EQ(team::all()[0].queue().info<CL_QUEUE_PROPERTIES>(), 0U);
    EXPECT_EQ(faults::calls("clGetEventProfilingInfo"), 0U);
    EXPECT_TRUE(events("kernel").empty());
}

TEST_F(traced, a_file_that_cannot_be_written_is_an_error) {
    EXPECT_TRUE(throws<argument_error>([&] { trace(folder.path("no/such.json")); },
                                       {"no/such.json", "No such file"}));
    EXPECT_TRUE(throws<error>([] { trace("/dev/full").finish(); }, {"incomplete", "No space"}));
}

TEST_F(traced, an_older_file_stays_until_the_trace_is_whole) {
    folder.write("my trace.json", "older");
    trace recording(path());
    EXPECT_EQ(folder.read("my trace.json"), "older");
    {
        const trace_label label("newer");
    }
    recording.finish();
    EXPECT_EQ(events("label").at(0)["name"], "newer");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST_F(traced, never_replaces_a_source_a_header_or_another_trace) {
    const std::string header = folder.write("a.h", "// header");
    const std::string code = folder.write("a.cl", "#include \"a.h\"");
    trace too_early(header);
    const kernel read(source::from_file(code), "any");
    EXPECT_TRUE(throws<error>([&] { too_early.finish(); }, {"a.h", "reads that file"}));
    std::filesystem::create_symlink(code, folder.path("link"));
    EXPECT_TRUE(throws<argument_error>([&] { trace(folder.path("link")); }, {"link", "reads that file"}));
    EXPECT_EQ(folder.read("a.h"), "// header");
    EXPECT_EQ(folder.read("a.cl"), "#include \"a.h\"");

    const trace first(path());
    EXPECT_TRUE(throws<argument_error>([&] { trace(folder.path("./my trace.json")); }, {"another trace"}));
}

TEST_F(traced, an_open_descriptor_is_added_to) {
    const int log = open(folder.write("log", "before\n").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    trace("/dev/fd/" + std::to_string(log)).finish();
    close(log);
    const std::string text = folder.read("log");
    ASSERT_TRUE(text.starts_with("before\n")) << text;
    EXPECT_TRUE(json::parse(text.substr(7)).contains("traceEvents"));
}

TEST_F(traced, yoke_trace_records_a_process_up_to_its_exit_with_work_queued) {
    if (ran_in_child({"YOKE_TRACE=" + folder.path("%p.json")})) {
        const std::filesystem::directory_iterator file(folder.path());
        const std::string name = file->path().filename();
        EXPECT_GT(std::stol(name), 0);
        const std::vector<json> kernels = events("kernel", name);
        EXPECT_EQ(
            std::ranges::count_if(kernels, [](const json& each) { return each["args"].contains("labels"); }),
            20);
        for (const json& kernel : kernels) EXPECT_FALSE(kernel["args"].contains("outcome"));
        return;
    }
    static array<int> values = array<int>::filled(team::all()[0], 1 << 20, 1);
    const trace_label label("queued");
    for (int i = 0; i < 20; ++i) values = values + 1;
}

} // namespace
} // namespace yoke::test

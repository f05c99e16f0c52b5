/// An ordinary OpenCL program, timed on the best device's own driver and under `yoke exec`.
#include "platform_jobs.hpp"

#include <array>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string>

namespace {

using namespace yoke::bench;

constexpr const char* text = R"(
kernel void step_on(global int* x, int a) { x[get_global_id(0)] += a; }
kernel void churn(global int* x, int a) {
    float f = x[get_global_id(0)];
    for (int i = 0; i < a; ++i) f = f * 0.999f + 1;
    x[get_global_id(0)] = f;
})";

constexpr std::array jobs{"write, launch and read of ordinary memory", "10,000 small launches",
                          "10,000 small launches with events", "1,000 launches, each read back",
                          "a compute-heavy kernel"};

/// Prints the seconds of each job.
void time_jobs(std::size_t bytes) {
    const cl_device_id device = best_device();
    const cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    const cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    const char* source = text;
    const cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    const cl_kernel step_on = clCreateKernel(program, "step_on", nullptr);
    const cl_kernel churn = clCreateKernel(program, "churn", nullptr);
    std::vector<cl_int> values(bytes / sizeof(cl_int), 1);
    const cl_mem large = clCreateBuffer(context, 0, bytes, nullptr, nullptr);
    const cl_mem small = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 1024, values.data(), nullptr);

    const auto launch = [&](cl_kernel function, cl_mem memory, std::size_t items, cl_int a,
                            cl_event* event = nullptr) {
        check(clSetKernelArg(function, 0, sizeof memory, &memory));
        check(clSetKernelArg(function, 1, sizeof a, &a));
        check(clEnqueueNDRangeKernel(queue, function, 1, nullptr, &items, nullptr, 0, nullptr, event));
        if (event != nullptr) check(clReleaseEvent(*event));
    };
    const auto read = [&](cl_mem memory, std::size_t count) {
        check(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, count, values.data(), 0, nullptr, nullptr));
    };
    const auto round_trip = [&] {
        check(clEnqueueWriteBuffer(queue, large, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr));
        launch(step_on, large, values.size(), 1);
        read(large, bytes);
    };
    const auto many = [&](cl_event* event) {
        for (cl_int i = 0; i < 10'000; ++i) launch(step_on, small, 256, i % 2, event);
        check(clFinish(queue));
    };
    const auto each_read = [&] {
        for (cl_int i = 0; i < 1000; ++i) {
            launch(step_on, small, 256, 1);
            read(small, 4);
        }
    };
    const auto heavy = [&] {
        launch(churn, large, values.size() / 64, 1000);
        check(clFinish(queue));
    };
    cl_event event = nullptr;
    for (const double seconds :
         median_seconds({round_trip, [&] { many(nullptr); }, [&] { many(&event); }, each_read, heavy}, 5))
        fmt::print("{}\n", seconds);
}

/// What the command prints. Nothing if it fails, having said why.
std::vector<double> seconds_from(const std::string& command) {
    std::FILE* const output = popen(command.c_str(), "r");
    std::vector<double> seconds;
    for (double each = 0; output != nullptr && std::fscanf(output, "%lf", &each) == 1;)
        seconds.push_back(each);
    return output != nullptr && pclose(output) == 0 ? seconds : std::vector<double>();
}

/// Returns whether both have given a time for each row.
bool print_rows(std::span<const char* const> rows, const std::vector<double>& native,
                const std::vector<double>& through) {
    if (native.size() != rows.size() || through.size() != rows.size()) return false;
    for (std::size_t i = 0; i < rows.size(); ++i)
        fmt::print("| {} | {:.1f} ms | {:.1f} ms | {:.2f} |\n", rows[i], 1e3 * native[i], 1e3 * through[i],
                   native[i] / through[i]);
    return true;
}

} // namespace

/// The arguments are the MiB of the large buffer, and which rows to time: jobs, halves, sgemm or all.
int main(int count, char** words) try {
    const std::size_t mib = count > 1 ? std::stoul(words[1]) : 1024;
    const std::string wanted = count > 2 ? words[2] : "all";
    if (count > 3) {
        if (wanted == "jobs") time_jobs(mib << 20U);
        if (wanted == "halves") time_halves(words[3] == std::string("native"));
        if (wanted == "sgemm") time_sgemm();
        return 0;
    }
    if (wanted != "all" && wanted != "jobs" && wanted != "halves" && wanted != "sgemm")
        throw std::runtime_error("the rows are jobs, halves, sgemm or all, not " + wanted);
    const std::filesystem::path self = std::filesystem::canonical("/proc/self/exe");
    const auto compare = [&](const std::string& name, std::span<const char* const> rows, const char* flags,
                             const char* obstacle, int warm_ups) {
        if (wanted != "all" && wanted != name) return;
        if (obstacle != nullptr) return fmt::print("| {} | left out, as {} | | |\n", rows[0], obstacle);
        const std::string child = fmt::format("'{}' {} {}", self.string(), mib, name);
        const std::string exec =
            fmt::format("'{}/yoke' exec {} -- {} yoke", self.parent_path().string(), flags, child);
        std::vector<double> native;
        std::vector<double> through;
        for (int round = 0; round <= warm_ups; ++round) {
            native = seconds_from(child + " native");
            through = seconds_from(exec);
        }
        if (!print_rows(rows, native, through)) throw std::runtime_error("failed: " + exec);
    };
    fmt::print(
        "| with a large buffer of {} MiB | native driver | through yoke | speed |\n|---|---|---|---|\n", mib);
    compare("jobs", jobs, "", nullptr, 0);
    compare("sgemm", sgemm_rows, "", obstacle_to_sgemm(), 0);
    // This comes last, as it starts the loader in this process, which may cut up the children's
    // OCL_ICD_FILENAMES.
    compare("halves", halves_rows, "--devices cpu+best+parts:2", obstacle_to_halves(),
            1); // to fill the caches
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}

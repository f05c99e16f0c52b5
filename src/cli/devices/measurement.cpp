#include "cli/devices/measurement.hpp"

#include "yoke/ocl/queue.hpp"
#include "yoke/ocl/scoped_map.hpp"

#include <algorithm>
#include <chrono>

namespace yoke::cli {
namespace {

/// The median of the seconds that `command` takes to end, after one run to warm up.
template <class Command>
double typical_seconds(std::size_t runs, const Command& command) {
    command().wait();
    std::vector<double> times(runs);
    for (double& time : times) {
        const auto start = std::chrono::steady_clock::now();
        command().wait();
        time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::ranges::sort(times);
    return times[runs / 2];
}

void add_bandwidths(std::vector<measurement>& figures, const ocl::queue& queue, std::size_t bytes) {
    const ocl::context context = queue.context();
    const ocl::buffer first(context, bytes);
    const ocl::buffer second(context, bytes);
    std::vector<char> ordinary(bytes, 1);
    const ocl::buffer pinned_block(context, bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR);
    const ocl::scoped_map<char> pinned(queue, pinned_block, CL_MAP_READ | CL_MAP_WRITE);
    std::ranges::fill(pinned, 1); // untouched pages would all be one page of zeros

    const auto add = [&](std::string_view name, std::string_view description, std::size_t moved,
                         const auto& command) {
        figures.push_back({name, description, measurement::unit::bytes_per_second,
                           static_cast<double>(moved) / typical_seconds(5, command)});
    };
    add("upload", "from ordinary host memory", bytes,
        [&] { return queue.write(first, 0, bytes, ordinary.data()); });
    add("download", "to ordinary host memory", bytes,
        [&] { return queue.read(first, 0, bytes, ordinary.data()); });
    add("pinned_upload", "from pinned host memory", bytes,
        [&] { return queue.write(first, 0, bytes, pinned.data()); });
    add("pinned_download", "to pinned host memory", bytes,
        [&] { return queue.read(first, 0, bytes, pinned.data()); });
    constexpr std::size_t copies = 4; // one alone would be over before a GPU's wait for it
    add("copy", "within the device, read and written bytes together", 2 * copies * bytes, [&] {
        for (std::size_t i = 1; i < copies; ++i) queue.copy(first, 0, second, 0, bytes);
        return queue.copy(first, 0, second, 0, bytes);
    });
}

void add_latencies(std::vector<measurement>& figures, const ocl::queue& queue) {
    const auto program =
        ocl::program::from_source(queue.context(), "kernel void touch(global int* a) { *a = 1; }");
    program.build();
    const ocl::kernel touch(program, "touch");
    cl_int word = 0;
    const ocl::buffer memory(queue.context(), sizeof word);
    touch.set_args(memory);

    const auto add = [&](std::string_view name, std::string_view description, const auto& command) {
        figures.push_back({name, description, measurement::unit::seconds, typical_seconds(51, command)});
    };
    add("launch_latency", "one work-item, and the wait for it", [&] { return queue.launch(touch, {1, 1}); });
    add("read_latency", "four bytes, and the wait for them",
        [&] { return queue.read(memory, 0, sizeof word, &word); });
}

} // namespace

std::vector<measurement> measure(const worker& device) {
    const worker_properties limits = device.properties();
    // Past the caches in both cases; a device with memory of its own is too fast for the smaller size.
    const std::size_t wanted = std::size_t{limits.unified_memory ? 64U : 256U} << 20;
    const ocl::queue queue(device.context(), device.device());
    std::vector<measurement> figures;
    add_bandwidths(figures, queue, std::min({wanted, limits.max_allocation, limits.memory_bytes / 8}));
    add_latencies(figures, queue);
    return figures;
}

} // namespace yoke::cli

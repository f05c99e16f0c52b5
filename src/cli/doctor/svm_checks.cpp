#include "cli/doctor/svm_checks.hpp"

#include "yoke/data/svm_buffer.hpp"
#include "yoke/discover/device_filter.hpp"
#include "yoke/ocl/queue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

namespace yoke::cli {
namespace {

// Each device follows pointers that the host stored, so the addresses must mean the same to both.
constexpr std::string_view pointer_kernel = R"(
    kernel void check(global ulong* cells, uint member, uint members) {
        *(global ulong*)cells[get_global_id(0) * members + member] += member + 1;
    })";

// PoCL offers SVM atomics, but its language lacks their scope; its plain ones reach the host.
constexpr std::string_view atomic_kernel = R"(
    kernel void check(global uint* counter) {
    #if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_all_devices)
        atomic_fetch_add_explicit((global atomic_uint*)counter, 1u, memory_order_relaxed,
                                  memory_scope_all_svm_devices);
    #else
        atomic_inc(counter);
    #endif
    })";

ocl::kernel svm_kernel(const team& workers, std::string_view text, const std::string& options = {}) {
    const auto program = ocl::program::from_source(workers[0].context(), text);
    program.build(options);
    return {program, "check"};
}

/// The devices write to cells that lie side by side: in turn if the memory is coarse, and else at once.
bool pointers_hold(const team& workers, svm_kind kind, const ocl::kernel& check) {
    constexpr std::size_t items = 256;
    const std::size_t count = items * workers.size();
    svm_buffer<cl_ulong> memory(workers, 2 * count, kind);
    const auto with_cells = [&](const auto& use) { // finer kinds must work without a map
        return kind == svm_kind::coarse ? use(memory.map()) : use(std::span(memory.data(), memory.size()));
    };
    with_cells([&](std::span<cl_ulong> cells) {
        for (std::size_t i = 0; i < count; ++i) {
            cells[i] = reinterpret_cast<std::uintptr_t>(memory.data() + count + i);
            cells[count + i] = 10 * i;
        }
    });
    std::vector<ocl::event> launches;
    for (cl_uint member = 0; member < workers.size(); ++member) {
        check.set_args(memory.data(), member, static_cast<cl_uint>(workers.size()));
        launches.push_back(workers[member].queue().launch(check, {items, 1}));
        if (kind == svm_kind::coarse) launches.back().wait();
    }
    ocl::wait(launches);
    return with_cells([&](std::span<cl_ulong> cells) {
        for (std::size_t i = 0; i < count; ++i)
            if (cells[count + i] != 10 * i + i % workers.size() + 1) return false;
        return true;
    });
}

/// The host and the devices all count on one word at once.
bool atomics_add_up(const team& workers) {
    constexpr std::size_t items = 1 << 16;
    const bool is_3 = workers[0].device().version() >= ocl::api_version{3, 0};
    const ocl::kernel check = svm_kernel(workers, atomic_kernel, is_3 ? "-cl-std=CL3.0" : "-cl-std=CL2.0");
    svm_buffer<cl_uint> memory(workers, 1, svm_kind::atomic);
    const std::atomic_ref counter(*memory.data());
    counter = 0;
    check.set_args(memory.data());
    std::vector<ocl::event> launches;
    for (const worker& member : workers) {
        launches.push_back(member.queue().launch(check, {items, 1}));
        member.queue().flush();
    }
    cl_uint by_host = 0;
    for (; !std::ranges::all_of(launches, &ocl::event::done); ++by_host) ++counter;
    ocl::wait(launches);
    return counter == static_cast<cl_uint>(by_host + items * workers.size());
}

team team_sharing(const std::vector<labelled_device>& devices) {
    const auto is_wanted = [&](const ocl::device& device) {
        return std::ranges::count(devices, device, &labelled_device::device) != 0;
    };
    return team::shared_context(devices.front().device, ocl::filters::where(is_wanted));
}

} // namespace

void check_svm(const probe_channel& channel, const std::vector<labelled_device>& devices) {
    const std::string subject =
        devices.size() == 1 ? devices[0].name : devices[0].name + " with " + devices[1].name;
    if (std::ranges::any_of(devices, [](const auto& each) { return each.device.svm_capabilities() == 0; }))
        return channel.report({check_status::skipped, "svm", subject, "not offered"});
    channel.begin("making a context for " + subject);
    const team workers = team_sharing(devices);
    ocl::kernel follower;
    for (const auto& [kind, name] : {std::pair{svm_kind::coarse, "svm coarse"},
                                     {svm_kind::fine, "svm fine"},
                                     {svm_kind::atomic, "svm atomic"},
                                     {svm_kind::system, "svm system"}}) {
        if (!has_svm(workers, kind)) {
            channel.report({check_status::skipped, name, subject, "not offered"});
            continue;
        }
        channel.begin(fmt::format("checking {} on {}", name, subject));
        std::string fault;
        try {
            if (!follower) follower = svm_kernel(workers, pointer_kernel);
            if (!(kind == svm_kind::atomic ? atomics_add_up(workers)
                                           : pointers_hold(workers, kind, follower)))
                fault = "the host does not see what the kernels wrote";
        } catch (const error& failure) {
            fault = failure.what();
        }
        channel.report(
            {fault.empty() ? check_status::pass : check_status::fail, name, subject, fault,
             fault.empty() ? "" : "update the driver, or use another kind of SVM, or plain buffers"});
    }
}

} // namespace yoke::cli

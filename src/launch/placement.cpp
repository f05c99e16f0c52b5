#include "launch/placement.hpp"

#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "launch/declarations.hpp"

namespace yoke::detail {
namespace {

/// Why a device that shares the host's memory must copy this argument all the same; empty if it need not.
const char* obstacle_to_zero_copy(const launch_job& job, std::size_t index, const built_kernel& built) {
    const argument_request& use = job[index];
    const parameter& taken_as = built.parameters[index];
    if (reach_of(job, index).needs_scratch) return "the kernel might write it";
    const std::size_t alignment = std::max(built.alignment, size_of(taken_as.element.scalar));
    if (reinterpret_cast<std::uintptr_t>(host_bytes_of(use)) % alignment !=
        held_bytes(job, index).begin % alignment)
        return "it is not aligned for the kernel's types, as host_allocator's memory is";
    return "";
}

/// The same for what only an integrated GPU needs; empty if there is nothing.
std::string obstacle_to_mapping(const launch_job& job, std::size_t index, launch_mode mode,
                                const mapped_host_memory& mapped) {
    const argument_reach& reach = reach_of(job, index);
    const bool writes = is_written(job[index]);
    const bool interleaves = mode == launch_mode::split && reach.is_sliced && !reach.is_ordered;
    if (writes && (reach.reads_across || interleaves || !owns_its_hull(reach.all)))
        return "a chunk's writes have gaps, or its reads reach beyond them";
    const index_range held = held_bytes(job, index);
    if (!mapped
             .span_for(on_host(job, index, intersection(reach.all.hull(), held)), on_host(job, index, held),
                       writes ? host_access::write : host_access::read)
             .empty())
        return {};
    return fmt::format(
        "it does not begin at a multiple of {} bytes, as host_allocator's memory does, and span "
        "a multiple of {}",
        mapped.start_alignment(), mapped.length_multiple());
}

void check_constant_size(const launch_job& job, std::size_t index, kernel_on_device target,
                         std::size_t bytes) {
    if (target.built.parameters[index].kind == parameter_kind::constant_pointer &&
        bytes > target.device.max_constant_buffer)
        fail<argument_error>("{} needs {} of constant memory, but '{}' has {}; make it a global pointer",
                             argument_label(job, target.built.parameters, index), format_bytes(bytes),
                             target.device.name, format_bytes(target.device.max_constant_buffer));
}

void check_data_on_devices(const launch_job& job, std::size_t index, worker_state& worker,
                           const built_kernel& built) {
    if (job[index].data.array) check_constant_size(job, index, {built, worker.facts()}, bytes_of(job[index]));
    if (!is_svm(job[index])) return;
    const lent_data& svm = *job[index].data.lent;
    if (worker.context() != svm.context)
        fail<argument_error>("{} belongs to another context than worker {} ('{}'); run it on a worker that "
                             "adopted or shares that context",
                             argument_label(job, built.parameters, index), worker.id(), worker.facts().name);
    if (!has_svm(yoke::worker(worker.shared_from_this()), svm.kind))
        fail<argument_error>("{} is shared virtual memory of a kind that '{}' does not have",
                             argument_label(job, built.parameters, index), worker.facts().name);
}

placement copying_placement(const launch_job& job, std::size_t index, launch_mode mode, kernel_form form) {
    if (!reach_of(job, index).is_sliced || mode == launch_mode::whole) return placement::whole_copy;
    return form == kernel_form::sliced && mode == launch_mode::split ? placement::slice_copies
                                                                     : placement::whole_buffer;
}

/// Leaves an argument in the host's memory, or notes why it must be copied.
void place_uncopied(const launch_job& job, std::size_t index, launch_mode mode, const built_kernel& built,
                    const mapped_host_memory& mapped, argument_placements& result) {
    std::string obstacle = obstacle_to_zero_copy(job, index, built);
    if (obstacle.empty() && mapped.is_offered()) obstacle = obstacle_to_mapping(job, index, mode, mapped);
    if (!obstacle.empty())
        result.note = fmt::format("copies '{}', as {}", built.parameters[index].name, obstacle);
    placed_argument& placed = result.arguments[index];
    placed.is_in_place = obstacle.empty();
    placed.is_mapped = placed.is_in_place && mapped.is_offered();
}

} // namespace

std::span<std::byte> on_host(const launch_job& job, std::size_t index, index_range bytes) {
    if (bytes.empty()) return {};
    return {host_bytes_of(job[index]) + (bytes.begin - held_bytes(job, index).begin), bytes.size()};
}

std::string way_to_fit(const launch_job& job, std::size_t index, launch_mode mode,
                       const built_kernel& built) {
    if (!built.reason.empty()) return "it cannot be streamed, as " + built.reason;
    const argument_reach& reach = reach_of(job, index);
    if (const auto& reason = job.touches->why_whole()) return "it cannot be streamed, as " + *reason;
    if (reach.unknown && !reach.is_sliced) return "it cannot be streamed, as " + to_string(*reach.unknown);
    if (job[index].is_unchecked && !reach.is_sliced) return "declare a split to stream it";
    if (!reach.is_sliced) return "it cannot be streamed, as every work-group may read most of it";
    if (mode != launch_mode::split) return "verify needs all data on one device, so try it on less";
    return "a work-group needs room from the first to the last element that it touches, and some touch "
           "elements that lie too far apart, "
           "as in planes or across a periodic edge";
}

argument_placements place_arguments(const launch_job& job, launch_mode mode, worker_state& worker,
                                    const built_kernel& built) {
    const device_facts& device = worker.facts();
    const mapped_host_memory& mapped = worker.link().mapped();
    const bool may_share = (worker.link().shares_host_memory() || mapped.is_offered()) &&
                           built.form == kernel_form::sliced && mode != launch_mode::poisoned;
    argument_placements result{.arguments = std::vector<placed_argument>(job.arguments.size())};
    if (built.form == kernel_form::whole_buffers) result.note = "allocates whole arrays, as " + built.reason;

    for (std::size_t i = 0; i < job.arguments.size(); ++i) {
        const argument_request& use = job[i];
        placed_argument& placed = result.arguments[i];
        if (!is_data(use)) continue;
        if (has_private_copies(use)) {
            placed.where = placement::private_copy;
            continue;
        }
        if (!is_host_data(use)) {
            placed.where = placement::on_device;
            check_data_on_devices(job, i, worker, built);
            if (reach_of(job, i).needs_scratch)
                result.note =
                    fmt::format("copies '{}', as the kernel might write it", built.parameters[i].name);
            continue;
        }
        placed = {copying_placement(job, i, mode, built.form),
                  worker.link().route_for(host_bytes_of(use), held_bytes(job, i).size()),
                  built.parameters[i].kind == parameter_kind::constant_pointer};
        const std::size_t needed =
            placed.lasts_for_the_launch() ? bytes_of(use) : reach_of(job, i).typical(1).held;
        check_constant_size(job, i, {built, device}, needed);
        if (!may_share || placed.is_constant) continue;
        // Rounding the base down to the device's alignment makes a buffer that much longer.
        if (needed + device.alignment > device.max_allocation) continue;
        if (mapped.is_offered() && reach_of(job, i).all.hull().size() < transfer_tuning::least_mapped)
            continue;
        place_uncopied(job, i, mode, built, mapped, result);
    }
    return result;
}

} // namespace yoke::detail

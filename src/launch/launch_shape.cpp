#include "launch/launch_shape.hpp"

#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "compile/kernel_variants.hpp"
#include "team/worker_state.hpp"

namespace yoke::detail {
namespace {

std::string sizes_text(const std::array<std::size_t, 3>& sizes, unsigned rank) {
    std::string text = std::to_string(sizes[0]);
    for (unsigned d = 1; d < rank; ++d) text += fmt::format(" x {}", sizes[d]);
    return text;
}

std::size_t checked_volume(const std::array<std::size_t, 3>& sizes, std::string_view what) {
    return checked_product(checked_product(sizes[0], sizes[1], what), sizes[2], what);
}

std::array<std::size_t, 3> chosen_local_size(const grid_request& items, const local_size_limits& limits,
                                             ocl::size_fit fit) {
    if (checked_volume(items.extents, "the grid") == 0) return {1, 1, 1};
    ocl::extent extents(items.extents[0], items.extents[1], items.extents[2]);
    extents.rank = items.rank;
    return choose_local_size(extents, limits, fit).values;
}

} // namespace

local_size_limits local_size_limits_for(const launch_job& job, std::span<const kernel_on_device> ready) {
    const grid_request& items = job.items;
    const std::size_t count = checked_volume(items.extents, "the grid");
    // A small launch gets small groups, so that there are enough of them to go round the compute units.
    local_size_limits limits{.max_size = std::max<std::size_t>(count / 128, 32),
                             .max_items = ready.front().device.max_work_items};
    for (const kernel_on_device& each : ready) {
        limits.max_size = std::min(limits.max_size, each.built.max_work_group);
        limits.multiple = std::max(limits.multiple, std::min<std::size_t>(each.built.preferred_multiple, 64));
    }
    for (const worker& member : job.workers) {
        const device_facts& device = member.state()->facts();
        limits.max_size = std::min(limits.max_size, device.max_work_group);
        for (unsigned d = 0; d < 3; ++d)
            limits.max_items[d] = std::min(limits.max_items[d], device.max_work_items[d]);
    }
    // Fixed shares and verification both need many places to cut.
    if ((job.workers.size() > 1 && !job.workers.weights().empty()) || items.verify_tolerance) {
        std::size_t& last = limits.max_items[items.rank - 1];
        last = std::clamp<std::size_t>(items.extents[items.rank - 1] / 64, 1, last);
    }
    return limits;
}

bool gains_from_padding(const launch_job& job) {
    // A smaller launch would never win back the build of a second form.
    constexpr std::size_t least_items = 4096;
    const grid_request& items = job.items;
    if (items.local_rank != 0 || items.rounded || checked_volume(items.extents, "the grid") < least_items ||
        std::ranges::max(items.extents) > max_padded_extent)
        return false;
    const local_size_limits usual{256, 32, {256, 256, 64}};
    const auto exact = chosen_local_size(items, usual, ocl::size_fit::exact);
    const std::size_t size = exact[0] * exact[1] * exact[2];
    if (size >= 128 && size % 32 == 0 && exact[0] >= 16) return false;
    return chosen_local_size(items, usual, ocl::size_fit::round_up) != exact;
}

launch_shape shape_launch(const launch_job& job, std::span<const kernel_on_device> ready,
                          const std::optional<local_size_limits>& limits) {
    const grid_request& items = job.items;
    const std::array<std::size_t, 3>& required = ready.front().built.required_work_group;
    launch_shape shape{items.rank, items.extents, items.extents, items.local};
    shape.is_padded = state_of(job.code).variant == kernel_variant::padded;
    const bool may_round = items.rounded || shape.is_padded;
    if (items.local_rank == 0 && required[0] != 0)
        shape.local = required;
    else if (items.local_rank == 0)
        shape.local = chosen_local_size(items, limits ? *limits : local_size_limits_for(job, ready),
                                        may_round ? ocl::size_fit::round_up : ocl::size_fit::exact);
    for (unsigned d = 0; d < 3; ++d) {
        if (d >= shape.rank) shape.local[d] = 1;
        if (shape.extents[d] % shape.local[d] != 0 && !may_round)
            fail<argument_error>(
                "{}: the local size {} does not divide the global size {}; round the grid up if the "
                "kernel checks its bounds",
                job.code.name(), sizes_text(shape.local, shape.rank), sizes_text(shape.extents, shape.rank));
        shape.global[d] =
            checked_product(divide_up(shape.extents[d], shape.local[d]), shape.local[d], "the grid");
    }
    checked_volume(shape.global, "the grid");
    checked_volume(shape.local, "the local size");
    if (shape.layers() > max_chunked_groups)
        fail<argument_error>("{}: the grid's last dimension has {} work-groups, but the limit is {}",
                             job.code.name(), shape.layers(), max_chunked_groups);
    return shape;
}

void check_group_size(const launch_job& job, const launch_shape& shape, kernel_on_device target) {
    const std::size_t limit = shape.items_per_group() > target.device.max_work_group
                                  ? target.device.max_work_group
                                  : target.built.max_work_group;
    if (shape.items_per_group() > limit)
        fail<argument_error>("{}: the local size {} is past the limit of {} work-items in a group on '{}'",
                             job.code.name(), sizes_text(shape.local, shape.rank), limit, target.device.name);
}

void check_shape(const launch_job& job, const launch_shape& shape, kernel_on_device target) {
    if (shape.is_padded && !skips_padding(target.built))
        fail<argument_error>("{} cannot be rounded up to whole work-groups on '{}': {}", job.code.name(),
                             target.device.name, target.built.reason);
    const std::array<std::size_t, 3>& required = target.built.required_work_group;
    if (required[0] != 0 && required != shape.local)
        fail<argument_error>("{} requires the local size {}, but the launch has {}", job.code.name(),
                             sizes_text(required, 3), sizes_text(shape.local, shape.rank));
    // NVIDIA's driver reports 256 for every kernel, runs most with more, and refuses the rest when they are
    // enqueued.
    if (target.device.nvidia_compute_capability == 0 ||
        shape.items_per_group() > target.device.max_work_group)
        check_group_size(job, shape, target);
    for (unsigned d = 0; d < shape.rank; ++d)
        if (shape.local[d] > target.device.max_work_items[d])
            fail<argument_error>("{}: the local size {} is past the limit of {} in dimension {} on '{}'",
                                 job.code.name(), sizes_text(shape.local, shape.rank),
                                 target.device.max_work_items[d], d, target.device.name);
}

} // namespace yoke::detail

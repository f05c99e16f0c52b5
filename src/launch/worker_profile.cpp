#include "launch/worker_profile.hpp"

#include "base/hash.hpp"
#include "memory/transfer_tuning.hpp"

#include <numeric>

namespace yoke::detail {
namespace {

/// What slices in flight may take of a device's memory, and of the host's.
constexpr std::size_t most_in_flight = 4 * gib;
constexpr std::size_t most_in_flight_on_host = 512 * mib;

/// The largest number of layers, at least 1 and at most `all`, for which `fits` holds. It holds for fewer
/// too.
template <class Fits>
std::size_t most_layers_that(std::size_t all, const Fits& fits) {
    if (fits(all)) return all;
    std::size_t low = 1;
    std::size_t high = all;
    while (high - low > 1) {
        const std::size_t middle = low + (high - low) / 2;
        (fits(middle) ? low : high) = middle;
    }
    return low;
}

/// The bytes that chunks of one launch move and hold on one worker.
struct chunk_sizes {
    const launch_job& job;
    const launch_shape& shape;
    std::span<const placed_argument> placements;

    template <class Select>
    std::size_t total(std::size_t layers, std::size_t slice_bytes::* part, const Select& counts) const {
        std::size_t bytes = 0;
        for (std::size_t i = 0; i < placements.size(); ++i)
            if (std::invoke(counts, placements[i])) bytes += reach_of(job, i).typical(layers).*part;
        return bytes;
    }

    std::size_t moved_one_way(std::size_t layers) const {
        return std::max(total(layers, &slice_bytes::inward, &placed_argument::moves_per_chunk),
                        total(layers, &slice_bytes::outward, &placed_argument::moves_per_chunk));
    }

    std::size_t held(std::size_t layers) const {
        return total(layers, &slice_bytes::held, [](const placed_argument& placed) {
            return placed.where == placement::slice_copies && placed.needs_room();
        });
    }

    std::size_t held_throughout() const {
        return total(shape.layers(), &slice_bytes::held, [](const placed_argument& placed) {
            return placed.lasts_for_the_launch() && !placed.is_in_place;
        });
    }

    /// Whether two chunks in flight would get in each other's way: they would write each other's halos in a
    /// whole buffer, or want buffers over the same host memory.
    bool chunks_collide(const host_link& link) const {
        for (std::size_t i = 0; i < placements.size(); ++i) {
            const bool may_overlap = reach_of(job, i).of_any_chunk.held > 0 || !link.has_exact_host_buffers();
            if (placements[i].where == placement::whole_buffer ||
                (placements[i].where == placement::slice_copies && placements[i].is_in_place && may_overlap))
                return true;
        }
        return false;
    }

    /// The fewest layers whose mapped slices are multiples of `alignment`, which is a power of two.
    std::size_t layers_to_align(std::size_t alignment) const {
        std::size_t layers = 1;
        for (std::size_t i = 0; i < placements.size(); ++i)
            if (placements[i].is_mapped && placements[i].where == placement::slice_copies)
                layers =
                    std::max(layers, alignment / std::gcd(alignment, reach_of(job, i).of_each_layer.held));
        return layers;
    }

    bool each_fits_a_buffer(std::size_t layers, const device_facts& device) const {
        for (std::size_t i = 0; i < placements.size(); ++i) {
            const std::size_t limit =
                placements[i].is_constant ? device.max_constant_buffer : device.max_allocation;
            if (placements[i].where == placement::slice_copies &&
                reach_of(job, i).typical(layers).held + device.alignment > limit)
                return false;
        }
        return true;
    }
};

seconds latency_of(const device_facts& device) {
    using namespace transfer_tuning;
    const bool is_cpu = device.kind == device_kind::cpu;
    return 1e-6 * static_cast<double>(is_cpu ? cpu_chunk_latency_microseconds : chunk_latency_microseconds);
}

std::uint64_t rate_key_for(const launch_job& job, const launch_shape& shape, std::size_t moved,
                           std::size_t held, bool is_staged, company setting) {
    const std::array traits{
        rate_class(shape.items()), rate_class(shape.items_per_group()), rate_class(moved),
        rate_class(held),          static_cast<char>(is_staged),        static_cast<char>(setting)};
    return stable_hash({traits.data(), traits.size()}, state_of(job.code).hash);
}

} // namespace

std::size_t layers_that_fill(const device_facts& device, const launch_shape& shape) {
    const std::size_t items_per_unit = device.kind == device_kind::cpu ? 1 : 1024;
    const std::size_t items = device.compute_units * std::max(items_per_unit, shape.items_per_group());
    return divide_up(items, shape.items_per_layer());
}

worker_settings settings_for(const launch_job& job, const launch_shape& shape, launch_mode mode,
                             worker_state& worker, std::span<const placed_argument> placements,
                             company setting) {
    const std::size_t layers = shape.layers();
    if (mode == launch_mode::whole)
        return {{.latency = latency_of(worker.facts()), .least_chunk = layers, .most_chunk = layers}};

    const device_facts& device = worker.facts();
    const chunk_sizes sizes{job, shape, placements};
    const bool is_cpu = device.kind == device_kind::cpu;
    const std::size_t moved = sizes.moved_one_way(layers);
    const std::size_t held_throughout = sizes.held_throughout();
    const bool is_staged = std::ranges::any_of(placements, [&](const placed_argument& each) {
        return each.moves_per_chunk() && (is_cpu || each.route == transfer_route::staged);
    });

    std::size_t depth = is_cpu && setting == company::alone ? 1 : 2;
    if (moved > 0) depth = is_staged ? host_link::staging_lanes() : transfer_tuning::direct_lanes;
    const std::size_t available = worker.pool().current_usage().available();
    const std::size_t budget = std::min((available - std::min(available, held_throughout)) / 4 * 3,
                                        device.unified_memory ? most_in_flight_on_host : most_in_flight);
    depth = std::clamp<std::size_t>(budget / std::max<std::size_t>(sizes.held(1), 1), 1, depth);
    if (sizes.chunks_collide(worker.link())) depth = 1;

    // Small chunks overlap best, but a chunk must fill the device and outweigh its halo.
    const std::size_t fill = layers_that_fill(device, shape);
    const std::size_t usual = is_staged ? transfer_tuning::staged_chunk : transfer_tuning::direct_chunk;
    const std::size_t piece = moved <= usual ? usual : std::max(usual, 8 * sizes.moved_one_way(0));
    const std::size_t most = most_layers_that(layers, [&](std::size_t count) {
        return (count <= fill || sizes.moved_one_way(count) <= piece) &&
               sizes.held(count) <= budget / depth && sizes.each_fits_a_buffer(count, device);
    });

    worker_settings settings{{.latency = latency_of(worker.facts()),
                              .setup = static_cast<double>(held_throughout) / assumed_upload_rate,
                              .depth = depth,
                              .least_chunk = fill,
                              .most_chunk = most},
                             rate_key_for(job, shape, moved, held_throughout, is_staged, setting)};
    worker.rates().read([&](const rate_book& book) {
        if (const std::optional<pace> items_per_second = book.recall(settings.rate_key))
            settings.profile.remembered =
                items_per_second->scaled(1 / static_cast<double>(shape.items_per_layer()));
    });
    // A chunk grows by less than that, which must not matter.
    if (const std::size_t multiple = sizes.layers_to_align(worker.link().mapped().start_alignment());
        multiple <= std::min(fill, most / 8))
        settings.cut_multiple = multiple;
    if (!is_cpu) settings.feeding_cores = is_staged ? depth : transfer_tuning::direct_feeding_cores;
    return settings;
}

} // namespace yoke::detail

#include "launch/array_shares.hpp"

#include "data/storage_copies.hpp"
#include "launch/declarations.hpp"
#include "schedule/shares.hpp"

#include <numeric>
#include <utility>

namespace yoke::detail {
namespace {

/// Those of the array's own elements that `use`, a form of that argument, declares for `layers`.
index_range declared_elements(const launch_job& job, std::size_t index, const argument_request& use,
                              const launch_shape& shape, index_range layers) {
    const index_range held = held_bytes(job, index);
    const index_range bytes = declared_bytes(use, shape, layers);
    const auto element_at = [&](std::size_t byte) {
        return (std::clamp(byte, held.begin, held.end) - held.begin) / use.data.elements.type.size;
    };
    return {element_at(bytes.begin), element_at(bytes.end)};
}

/// The unused elements that a buffer needs before the one at `byte` to keep a kernel's pointer aligned.
std::size_t padding_before(std::size_t byte, std::size_t element_size, std::size_t alignment) {
    return byte / element_size % (alignment / std::gcd(alignment, element_size));
}

bool fits_buffers(const launch_job& job, const launch_shape& shape, const device_facts& device,
                  index_range layers) {
    for (std::size_t i = 0; i < job.arguments.size(); ++i) {
        if (!is_split_array(job, i)) continue;
        const std::size_t size = job[i].data.elements.type.size;
        const index_range bytes = declared_bytes(job[i], shape, layers);
        const std::size_t count = padding_before(bytes.begin, size, device.alignment) + bytes.size() / size;
        if (count * size > device.max_allocation || count > most_part_elements(device, 0)) return false;
    }
    return true;
}

/// Gives each layer to the worker that has its middle element.
fixed_shares shares_by_parts(const launch_job& job, std::size_t leader, const launch_shape& shape,
                             const std::vector<bool>& is_ready) {
    argument_request use = job[leader];
    const storage& values = **use.data.array;
    use.halo_before = use.halo_after = 0;
    fixed_shares shares(is_ready.size());
    std::size_t begin = 0;
    for (const array_part& part : values.parts()) {
        const std::size_t end = first_that_fails({begin, shape.layers()}, [&](std::size_t layer) {
            const index_range own = declared_elements(job, leader, use, shape, {layer, layer + 1});
            return part.range.end == values.size() || own.begin + own.size() / 2 < part.range.end;
        });
        std::size_t member = values.member_of(part);
        if (!is_ready[member])
            member = static_cast<std::size_t>(std::find(is_ready.begin(), is_ready.end(), true) -
                                              is_ready.begin());
        shares[member].push_back({std::exchange(begin, end), end});
    }
    return shares;
}

fixed_shares shares_of_ready(std::vector<double> weights, std::size_t layers,
                             const std::vector<bool>& is_ready) {
    for (std::size_t member = 0; member < weights.size(); ++member)
        if (!is_ready[member]) weights[member] = 0;
    if (std::ranges::max(weights) == 0) weights.assign(is_ready.begin(), is_ready.end());
    fixed_shares shares;
    for (const index_range share : shares_by_weight(layers, weights)) shares.push_back({share});
    return shares;
}

} // namespace

bool is_split_array(const launch_job& job, std::size_t index) {
    const argument_request& use = job[index];
    return use.data.array && *use.data.array && is_sliced(use, job.items) && (*use.data.array)->size() > 0;
}

std::optional<std::size_t> leading_array(const launch_job& job) {
    std::optional<std::size_t> leader;
    for (std::size_t i = 0; i < job.arguments.size(); ++i)
        if (is_split_array(job, i) && (!leader || (is_written(job[i]) && !is_written(job[*leader]))))
            leader = i;
    return leader;
}

const array_part* whole_part_of(const argument_request& use) {
    const storage* const values = use.data.array ? use.data.array->get() : nullptr;
    if (values == nullptr || values->parts().size() != 1) return nullptr;
    const array_part& part = values->parts().front();
    return part.padding == 0 ? &part : nullptr;
}

std::optional<std::size_t> holder_of_all_data(const launch_job& job) {
    if ((job.workers.size() > 1 && !job.workers.weights().empty()) || job.items.verify_tolerance ||
        job.items.on_progress || std::ranges::max(job.items.extents) > INT32_MAX)
        return std::nullopt;
    std::optional<std::size_t> holder;
    for (const argument& each : job.arguments) {
        const argument_request& use = each.request();
        if (!is_data(use)) continue;
        const array_part* const part = whole_part_of(use);
        if (part == nullptr) return std::nullopt;
        const std::size_t member = (*use.data.array)->member_of(*part);
        if (holder.value_or(member) != member) return std::nullopt;
        holder = member;
    }
    return holder;
}

fixed_shares shares_beside_array(const launch_job& job, std::size_t leader, const launch_shape& shape,
                                 std::span<const kernel_on_device> ready) {
    std::vector<bool> is_ready;
    for (const worker& member : job.workers)
        is_ready.push_back(std::ranges::any_of(
            ready, [&](const kernel_on_device& each) { return &each.device == &member.state()->facts(); }));
    fixed_shares shares = job.workers.weights().empty()
                              ? shares_by_parts(job, leader, shape, is_ready)
                              : shares_of_ready(job.workers.weights(), shape.layers(), is_ready);
    for (std::size_t member = 0; member < shares.size(); ++member) {
        const device_facts& device = job.workers[member].state()->facts();
        for (index_range left : std::exchange(shares[member], {}))
            while (!left.empty()) {
                const auto fits_through = [&](std::size_t last) {
                    return fits_buffers(job, shape, device, {left.begin, last + 1});
                };
                const std::size_t end = fits_through(left.end - 1)
                                            ? left.end
                                            : first_that_fails({left.begin + 1, left.end}, fits_through);
                shares[member].push_back({std::exchange(left.begin, end), end});
            }
    }
    return shares;
}

array_layout places_for(const launch_job& job, std::size_t index, const launch_shape& shape,
                        const fixed_shares& shares) {
    array_layout places;
    for (std::size_t member = 0; member < shares.size(); ++member)
        for (const index_range layers : shares[member])
            if (const index_range range = declared_elements(job, index, job[index], shape, layers);
                !range.empty() && !layers.empty())
                places.push_back({worker_pin(job.workers[member]), range});
    std::ranges::sort(places, {}, [](const part_place& place) { return place.range.begin; });
    return places;
}

void lay_out(const launch_job& job, std::size_t index, const array_layout& places, std::size_t alignment,
             old_elements owners) {
    std::shared_ptr<storage>& values = *job[index].data.array;
    const std::size_t size = values->element_size();
    const auto byte_of = [&](std::size_t element) { return held_bytes(job, index).begin + element * size; };
    const auto has_part_at = [&](const part_place& place) {
        const array_part& part = values->parts_in(place.range).front();
        return part.worker == place.worker && covers(part.range, place.range) &&
               byte_of(part.range.begin - part.padding) %
                       std::min(alignment, place.worker->facts().alignment) ==
                   0;
    };
    if (owners == old_elements::own && std::ranges::all_of(places, has_part_at)) return;

    std::vector<array_part> parts;
    const auto leave_with_their_workers = [&](index_range undeclared) {
        for (const array_part& old : values->parts_in(undeclared)) {
            array_part& part =
                parts.emplace_back(part_place{old.worker, intersection(old.range, undeclared)}, size);
            copy_elements(*values, part.range, part, part.range.begin);
        }
    };
    for (const part_place& place : places) {
        leave_with_their_workers({parts.empty() ? 0 : parts.back().range.end, place.range.begin});
        array_part& part = parts.emplace_back(
            place, size, padding_before(byte_of(place.range.begin), size, place.worker->facts().alignment));
        if (!job[index].overwritten) copy_elements(*values, part.range, part, part.range.begin);
    }
    leave_with_their_workers({parts.empty() ? 0 : parts.back().range.end, values->size()});
    values = std::make_shared<storage>(values->home(), values->type(), std::move(parts));
}

} // namespace yoke::detail

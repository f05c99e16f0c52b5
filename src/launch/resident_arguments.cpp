#include "launch/resident_arguments.hpp"

#include "base/fail.hpp"
#include "launch/argument_check.hpp"
#include "launch/declarations.hpp"
#include "schedule/shares.hpp"
#include "storage/transfer.hpp"

#include <utility>

namespace yoke::detail {
namespace {

index_range declared_elements(const argument_request& use, const launch_shape& shape, index_range layers) {
    const index_range bytes = declared_bytes(use, shape, layers);
    return {bytes.begin / use.data.elements.type.size, bytes.end / use.data.elements.type.size};
}

argument_request with_halo(argument_request use, std::size_t before, std::size_t after) {
    use.halo_before = before;
    use.halo_after = after;
    return use;
}

/// Gives each layer to the worker that has its middle element.
fixed_shares shares_beside(const storage& values, const argument_request& declared, const launch_shape& shape,
                           const std::vector<bool>& is_ready) {
    const argument_request use = with_halo(declared, 0, 0);
    fixed_shares shares(is_ready.size());
    std::size_t begin = 0;
    for (const array_part& part : values.parts()) {
        const std::size_t end = first_that_fails({begin, shape.layers()}, [&](std::size_t layer) {
            const index_range own = declared_elements(use, shape, {layer, layer + 1});
            return part.range.end == values.size() || own.begin + own.size() / 2 < part.range.end;
        });
        auto member =
            static_cast<std::size_t>(std::ranges::find(values.pins(), part.worker) - values.pins().begin());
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

resident_arguments::resident_arguments(const team& workers, std::span<const argument> given) : given_(given) {
    if (std::ranges::none_of(given,
                             [](const argument& each) { return each.request().data.array != nullptr; }))
        return;
    replaced_.reserve(given.size());
    for (const argument& each : given) {
        argument_request use = each.request();
        if (use.data.array) take(workers, use);
        replaced_.emplace_back(std::move(use));
    }
    for (const resident& each : residents_) {
        const argument_request& use = replaced_[each.index].request();
        if (use.split == split_rule::none || use.data.elements.size == 0) continue;
        if (leader_ == nullptr || (is_written(use) && !is_written(given[leader_->index].request())))
            leader_ = &each;
    }
}

void resident_arguments::take(const team& workers, argument_request& use) {
    std::shared_ptr<storage>& array = *use.data.array;
    if (array) require_same_workers(workers, array->home());
    use.data.elements.size = array ? array->size() : 0; // It may have changed since the argument was made.
    if (use.role == argument_role::accumulate) {
        std::vector<std::byte>& bytes = sums_.emplace_back(host_sum{replaced_.size()}).bytes;
        bytes.resize(bytes_of(use));
        if (array) download_elements(*array, {0, array->size()}, bytes.data());
        use.data.elements.data = bytes.data();
    } else {
        residents_.push_back({replaced_.size(), std::make_shared<resident_array>(array, use)});
        use.data.on_device = residents_.back().data;
        rows_before_ = std::max(rows_before_, use.halo_before);
        rows_after_ = std::max(rows_after_, use.halo_after);
    }
    use.data.array = nullptr;
}

index_range resident_arguments::with_margins(const argument_request& use, const launch_shape& shape,
                                             index_range layers) const {
    return declared_elements(is_written(use) ? with_halo(use, rows_before_, rows_after_) : use, shape,
                             layers);
}

bool resident_arguments::fits(const launch_job& job, const launch_shape& shape, const device_facts& device,
                              index_range layers) const {
    return std::ranges::all_of(residents_, [&](const resident& each) {
        const argument_request& use = job[each.index];
        const std::size_t size = use.data.elements.type.size;
        const std::size_t count = aligned_span(device, with_margins(use, shape, layers), size).size();
        return use.split == split_rule::none ||
               (count * size <= device.max_allocation && count <= most_part_elements(device, 0));
    });
}

fixed_shares resident_arguments::shares(const launch_job& job, const launch_shape& shape,
                                        std::span<const kernel_on_device> ready) const {
    std::vector<bool> is_ready;
    for (const worker_pin& member : leader()->pins())
        is_ready.push_back(std::ranges::any_of(
            ready, [&](const kernel_on_device& each) { return &each.device == &member->facts(); }));
    fixed_shares shares = job.workers.weights().empty()
                              ? shares_beside(*leader(), job[leader_->index], shape, is_ready)
                              : shares_of_ready(job.workers.weights(), shape.layers(), is_ready);
    for (std::size_t member = 0; member < shares.size(); ++member) {
        const device_facts& device = leader()->pins()[member]->facts();
        for (index_range left : std::exchange(shares[member], {}))
            while (!left.empty()) {
                const auto fits_through = [&](std::size_t last) {
                    return fits(job, shape, device, {left.begin, last + 1});
                };
                const std::size_t end = fits_through(left.end - 1)
                                            ? left.end
                                            : first_that_fails({left.begin + 1, left.end}, fits_through);
                shares[member].push_back({std::exchange(left.begin, end), end});
            }
    }
    return shares;
}

void resident_arguments::refuse_aliases(const launch_job& job, std::span<const parameter> parameters) const {
    for (std::size_t i = 0; i < given_.size(); ++i) {
        const argument_request& use = given_[i].request();
        for (std::size_t other = 0; use.data.array && is_written(use) && other < given_.size(); ++other)
            if (other != i && given_[other].request().data.array == use.data.array)
                fail<argument_error>("{} is written, but is the same array as argument {} '{}'; pass a copy",
                                     argument_label(job, parameters, i), other + 1, parameters[other].name);
    }
}

void resident_arguments::prepare(const launch_job& job, const launch_shape& shape, const fixed_shares& shares,
                                 kernel_on_device first) {
    if (replaced_.empty()) return;
    if (first.built.parameters.size() != given_.size()) check_arguments(job, first);
    check_declarations(job, first.built.parameters);
    refuse_aliases(job, first.built.parameters);

    const bool can_plan = leader_ != nullptr && first.built.form == kernel_form::sliced;
    for (const resident& each : residents_) {
        const argument_request& use = job[each.index];
        std::vector<resident_need> needs;
        for (std::size_t member = 0; can_plan && member < shares.size(); ++member)
            for (const index_range layers : shares[member])
                if (const index_range range = declared_elements(use, shape, layers); !range.empty())
                    needs.push_back(
                        {{worker_pin(job.workers[member]), range}, with_margins(use, shape, layers)});
        std::ranges::sort(needs, {}, [](const resident_need& need) { return need.range.begin; });
        each.data->prepare(needs, first.built, each.index);
    }
}

void resident_arguments::finish() {
    for (const resident& each : residents_) each.data->finish();
    for (const host_sum& sum : sums_) {
        std::shared_ptr<storage>& array = *given_[sum.index].request().data.array;
        if (sum.bytes.empty()) continue;
        make_exclusive(array);
        upload_elements(*array, {0, array->size()}, sum.bytes.data());
    }
}

} // namespace yoke::detail

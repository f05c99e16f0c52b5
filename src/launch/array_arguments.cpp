#include "launch/array_arguments.hpp"

#include "base/fail.hpp"
#include "launch/argument_check.hpp"
#include "launch/declarations.hpp"

namespace yoke::detail {
namespace {

bool has_part_for(const storage& values, const part_plan& plan, std::size_t kernel_alignment) {
    const std::size_t alignment = std::min(kernel_alignment, plan.worker->facts().alignment);
    const array_part& part = values.parts_in(plan.range).front();
    return part.worker == plan.worker && covers(part.range, plan.range) &&
           covers(part.held, plan.with_margins) && part.held.begin * values.element_size() % alignment == 0;
}

/// `plans` follow one another from 0 on. Elements beyond them stay with their workers.
std::shared_ptr<storage> laid_out_anew(const storage& values, std::span<const part_plan> plans,
                                       const argument_request& use) {
    const std::size_t size = values.element_size();
    std::vector<array_part> parts;
    for (const part_plan& plan : plans) {
        array_part& part =
            parts.emplace_back(plan, size, aligned_span(plan.worker->facts(), plan.with_margins, size));
        if (!use.overwritten) copy_elements(values, part.range, part, part.range.begin);
    }
    const index_range undeclared{plans.empty() ? 0 : plans.back().range.end, values.size()};
    for (const array_part& old : values.parts_in(undeclared)) {
        array_part& part =
            parts.emplace_back(part_place{old.worker, intersection(old.range, undeclared)}, size);
        copy_elements(values, part.range, part, part.range.begin);
    }
    return std::make_shared<storage>(values.home(), values.type(), std::move(parts));
}

} // namespace

array_arguments::array_arguments(const team& workers, std::span<const argument> given) : given_(given) {
    if (std::ranges::none_of(given,
                             [](const argument& each) { return each.request().data.array != nullptr; }))
        return;
    replaced_.reserve(given.size());
    for (const argument& each : given) {
        argument_request use = each.request();
        if (use.data.array) take(workers, use);
        replaced_.emplace_back(std::move(use));
    }
}

void array_arguments::take(const team& workers, argument_request& use) {
    const std::shared_ptr<storage>& array = *use.data.array;
    if (array) require_same_workers(workers, array->home());
    use.data.elements.size = array ? array->size() : 0; // It may have changed since the argument was made.
    if (use.role == argument_role::accumulate) {
        std::vector<std::byte>& bytes = sums_.emplace_back(host_sum{replaced_.size()}).bytes;
        bytes.resize(bytes_of(use));
        if (array) download_elements(*array, {0, array->size()}, bytes.data());
        use.data.elements.data = bytes.data();
        use.data.array = nullptr;
    } else if (is_written(use) && array) {
        outputs_.push_back({replaced_.size(), !has_owners(array, 1)});
        use.data.array = std::make_shared<std::shared_ptr<storage>>(array);
    }
}

void array_arguments::refuse_aliases(const launch_job& job, std::span<const parameter> parameters) const {
    for (std::size_t i = 0; i < given_.size(); ++i) {
        const argument_request& use = given_[i].request();
        for (std::size_t other = 0; use.data.array && is_written(use) && other < given_.size(); ++other)
            if (other != i && given_[other].request().data.array == use.data.array)
                fail<argument_error>("{} is written, but is the same array as argument {} '{}'; pass a copy",
                                     argument_label(job, parameters, i), other + 1, parameters[other].name);
    }
}

void array_arguments::prepare(const launch_job& job, const launch_shape& shape, const fixed_shares& shares,
                              kernel_on_device first) {
    if (replaced_.empty()) return;
    if (first.built.parameters.size() != given_.size()) check_arguments(job, first);
    check_declarations(job, first.built.parameters);
    refuse_aliases(job, first.built.parameters);
    for (const output& each : outputs_) {
        std::shared_ptr<storage>& values = *job[each.index].data.array;
        const std::vector<part_plan> plans = first.built.form == kernel_form::sliced
                                                 ? parts_for(job, each.index, shape, shares)
                                                 : std::vector<part_plan>();
        const auto is_met = [&](const part_plan& plan) {
            return has_part_for(*values, plan, first.built.alignment);
        };
        if (each.is_shared || !std::ranges::all_of(plans, is_met))
            values = laid_out_anew(*values, plans, job[each.index]);
    }
}

void array_arguments::finish() {
    for (const output& each : outputs_)
        *given_[each.index].request().data.array = *replaced_[each.index].request().data.array;
    for (const argument& each : replaced_)
        if (const auto& array = each.request().data.array; array && *array) (*array)->drop_idle_copies();
    for (const host_sum& sum : sums_) {
        std::shared_ptr<storage>& array = *given_[sum.index].request().data.array;
        if (sum.bytes.empty()) continue;
        make_exclusive(array);
        upload_elements(*array, {0, array->size()}, sum.bytes.data());
    }
}

} // namespace yoke::detail

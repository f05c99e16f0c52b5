#include "yoke/algorithm/merge.hpp"

#include "algorithm/merge/part_merger.hpp"
#include "algorithm/sort/sort_layout.hpp"
#include "array/assignment.hpp"

#include <algorithm>
#include <array>

namespace yoke::detail {
namespace {

/// Writes the merge of `a` and `b` to `targets`, which together are as long.
void merge_into(const device_operator& less, data_type type, storage_range a, storage_range b,
                std::span<array_part> targets) {
    // Finding a cut waits for the workers, so all are found before any merge is queued.
    std::vector<part_merger> mergers;
    struct cut {
        std::size_t a = 0;
        std::size_t b = 0;
    };
    std::vector<cut> cuts(1); // What goes before each target, and then all.
    for (const array_part& target : targets) {
        const std::size_t count = target.range.end - targets.front().range.begin;
        const std::size_t taken = mergers.emplace_back(target.worker, less, type, target.range.size())
                                      .taken_from_first(a, b, count);
        const std::size_t least = cuts.back().a; // Only a comparison that is no order needs the clamp.
        const std::size_t from_a = std::clamp(taken, least, least + target.range.size());
        cuts.push_back({from_a, count - from_a});
    }
    for (std::size_t i = 0; i < targets.size(); ++i)
        mergers[i].merge(a.sub(cuts[i].a, cuts[i + 1].a), b.sub(cuts[i].b, cuts[i + 1].b), targets[i]);
}

/// Merges neighbouring groups of `width` parts, each of which is sorted.
storage_ptr merge_groups(const device_operator& less, const storage& from, std::size_t width) {
    auto result = std::make_shared<storage>(from.home(), from.type(), from.layout());
    const std::span<array_part> parts = result->parts_to_write();
    const auto start_of = [&](std::size_t part) {
        return part < parts.size() ? parts[part].range.begin : from.size();
    };
    for (std::size_t first = 0; first < parts.size(); first += 2 * width)
        merge_into(less, from.type(), {&from, {start_of(first), start_of(first + width)}},
                   {&from, {start_of(first + width), start_of(first + 2 * width)}},
                   parts.subspan(first, std::min(2 * width, parts.size() - first)));
    return result;
}

} // namespace

storage_ptr merge_sorted(graph a, graph b, graph comparison) {
    const data_type type = a->type;
    const device_operator less(std::move(comparison), type);
    expression_extent common{std::nullopt, a->extent.copy_of_home()};
    common.merge({std::nullopt, b->extent.copy_of_home()});
    storage_ptr first = evaluate(std::move(a), common);
    storage_ptr second = evaluate(std::move(b), common);
    if (array_size(first.get()) == 0) return second ? second : first;
    if (array_size(second.get()) == 0) return first;

    const std::size_t size = first->size() + second->size();
    auto result = std::make_shared<storage>(
        first->home(), type,
        plan_layout(first->home(), {size, size_of(type), needs_fp64(type) || less.needs_fp64()}));
    merge_into(less, type, {first.get(), {0, first->size()}}, {second.get(), {0, second->size()}},
               result->parts_to_write());
    return result;
}

void sort_by_comparison(storage_ptr& values, graph comparison) {
    if (array_size(values.get()) < 2) return;
    const device_operator less(std::move(comparison), values->type());
    const array_layout home = values->layout();
    own_at(values, layout_to_sort_at(home, std::array{values->element_size()}));
    for (array_part& part : values->parts_to_write())
        part_merger(part.worker, less, values->type(), part.range.size()).sort(part);
    for (std::size_t width = 1; width < values->parts().size(); width *= 2)
        values = merge_groups(less, *values, width);
    send_home(values, home);
}

} // namespace yoke::detail

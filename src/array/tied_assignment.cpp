// The values become the members of one tuple, which a kernel computes and then stores member by member.
#include "array/fused_expression.hpp"
#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "yoke/array/tie.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

constexpr std::size_t tied_group_size = 256;

/// A work-item reads all that it needs before it writes, so the outputs may be operands.
generated_text kernel_text(const compound_type& results) {
    std::string parameters;
    std::string stores;
    for (std::size_t k = 0; k < results.members.size(); ++k) {
        parameters +=
            fmt::format("global {0}* out{1}, ulong offset{1}, ", name_of(results.members[k].type), k);
        stores += fmt::format("    out{0}[offset{0} + i] = all.{1};\n", k, results.members[k].selector);
    }
    return {fmt::format("kernel void assign_tied({}uint count, EXPR_PARAMETERS) {{\n"
                        "    const uint i = (uint)get_global_id(0);\n"
                        "    if (i >= count) return;\n"
                        "    const expr0_t all = EXPR0(i);\n{}}}\n",
                        parameters, stores)};
}

void queue_tied(const fused_expression& fused, expression_piece& piece, std::span<array_part* const> parts) {
    const auto built = fused.build(piece, piece.form(1), "assign tied",
                                   [&] { return kernel_text(*fused.program().type().compound); });
    const generated_kernel& kernel = built->kernel("assign_tied");
    const std::size_t local = std::min(tied_group_size, kernel.max_work_group);
    for (const array_part* const part : parts)
        if (piece.range.begin != part->range.begin) piece.inputs.push_back(part->written);
    const ticket done = piece.worker->stream().launch(
        piece.inputs, kernel.handle, {round_up(piece.range.size(), local), local}, [&] {
            unsigned index = 0;
            for (const array_part* const part : parts) {
                kernel.handle.set_arg(index++, part->buffer());
                kernel.handle.set_arg(index++, cl_ulong{part->offset_of(piece.range.begin)});
            }
            kernel.handle.set_arg(index++, static_cast<cl_uint>(piece.range.size()));
            fused.bind(kernel.handle, piece, index);
        });
    for (array_part* const part : parts) part->written = done;
}

/// `outputs` have one layout.
void store_tied(const fused_expression& fused, std::span<const storage_ptr> outputs) {
    std::vector<std::span<array_part>> parts;
    for (const storage_ptr& each : outputs) parts.push_back(each->parts_to_write());
    // What is fetched must not wait for this statement's own work, so that is queued afterwards.
    std::vector<expression_piece> pieces;
    for (const array_part& part : parts.front()) fused.add_pieces(pieces, part);
    std::size_t which = 0;
    std::vector<array_part*> here(outputs.size());
    for (expression_piece& piece : pieces) {
        if (piece.range.begin == parts.front()[which].range.end) ++which;
        for (std::size_t k = 0; k < here.size(); ++k) here[k] = &parts[k][which];
        queue_tied(fused, piece, here);
    }
}

/// Whether `target` is read only where it is written, and by nothing that outlives the statement.
bool can_be_reused(const fused_expression& fused, const storage_ptr& target) {
    return target && target->size() == fused.size() && target->home() == fused.home() &&
           fused.can_run_at(target->layout()) &&
           has_owners(target, 1 + fused.program().steps().passing_owners_of(
                                      *target, &expression_node::is_plain_array));
}

bool fits_allocations(const array_layout& layout, std::size_t element_size) {
    return std::ranges::all_of(layout, [&](const part_place& place) {
        return place.range.size() <= most_part_elements(place.worker->facts(), element_size);
    });
}

/// The values have one shape, and run on `home`.
void assign_in_one_pass(std::span<assignment> group, const team& home) {
    std::vector<data_type> types;
    std::vector<graph> members;
    std::size_t widest = 0;
    for (assignment& each : group) {
        widest = std::max(widest, size_of(types.emplace_back(each.values->type)));
        members.push_back(std::move(each.values));
    }
    std::vector<graph> root;
    const shared_shape shape =
        root.emplace_back(compose_node(device_tuple_type(types), members))->extent.shape;
    const fused_expression fused(std::move(root), {std::nullopt, home});

    std::optional<array_layout> layout;
    std::vector<storage_ptr> outputs(group.size());
    for (std::size_t k = 0; k < group.size(); ++k) {
        const storage_ptr& old = group[k].target->elements;
        if (!can_be_reused(fused, old)) continue;
        if (!layout && fits_allocations(old->layout(), widest)) layout = old->layout();
        if (layout == old->layout()) outputs[k] = old;
    }
    if (!layout) layout = fused.best_layout(widest);
    for (std::size_t k = 0; k < group.size(); ++k)
        if (!outputs[k]) outputs[k] = std::make_shared<storage>(fused.home(), types[k], *layout);
    store_tied(fused, outputs);
    for (std::size_t k = 0; k < group.size(); ++k)
        *group[k].target = untyped_array(std::move(outputs[k]), shape);
}

team home_for(const assignment& each) {
    return each.values->extent.home != nullptr ? *each.values->extent.home
                                               : array_team(each.target->elements.get());
}

} // namespace

void assign_together(std::span<assignment> all) {
    if (all.size() > most_operands)
        fail<argument_error>("tie got {} arrays, but takes at most {}", all.size(), most_operands);
    for (assignment& each : all) {
        if (const auto first = std::ranges::find(all, each.target, &assignment::target); &*first != &each)
            fail<argument_error>("tie got the same array in the places {} and {}; name each once",
                                 first - all.begin(), &each - all.data());
        if (!each.values->extent.size)
            each.values = broadcast(std::move(each.values), shape_of(*each.target));
    }
    // Values that wait for a later pass hold their operands, so no earlier pass writes those in place.
    while (!all.empty()) {
        const team home = home_for(all.front());
        const array_shape shape = shape_of(all.front().values);
        const auto is_alike = [&](const assignment& each) {
            return shape.elements() != 0 && shape_of(each.values) == shape && home_for(each) == home;
        };
        const auto count =
            static_cast<std::size_t>(std::partition(all.begin() + 1, all.end(), is_alike) - all.begin());
        if (count == 1)
            assign_array(*all.front().target, std::move(all.front().values));
        else
            assign_in_one_pass(all.first(count), home);
        all = all.subspan(count);
    }
}

} // namespace yoke::detail

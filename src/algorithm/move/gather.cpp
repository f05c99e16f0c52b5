#include "algorithm/device/command_chain.hpp"
#include "algorithm/device/tuning.hpp"
#include "algorithm/move/checked_scatter.hpp"
#include "algorithm/move/scatter.cl.hpp"
#include "algorithm/move/scatter_add.hpp"
#include "array/assignment.hpp"
#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "data/storage_copies.hpp"
#include "yoke/algorithm/move.hpp"
#include "yoke/algorithm/search.hpp"

namespace yoke::detail {
namespace {

using position_expr = expr<std::int64_t>;

void check_positions(const char* name, const graph& positions, const graph& conditions, std::size_t size) {
    const position_expr given = expr_of<std::int64_t>(positions);
    expr<bool> is_wrong = cast<std::uint64_t>(given) >= std::uint64_t{size};
    if (conditions) is_wrong = is_wrong && expr_of<bool>(conditions);
    if (!yoke::any(is_wrong)) return; // One round trip, where `find` may take several.
    const std::size_t at = yoke::find(is_wrong);
    fail<argument_error>("{}: position {}, at index {}, is out of range for an array of {} elements", name,
                         yoke::sum(yoke::slice(given, at, at + 1)), at, size);
}

/// How many places of a target are claimed at a time: few enough to take little more memory than the values,
/// and enough that the positions are not read too often.
std::size_t claims_at_a_time(const expression_piece& piece, const array_part& part) {
    return std::min({std::max(piece.range.size(), fixed_tuning::least_claims), part.range.size(),
                     most_part_elements(piece.worker->facts(), sizeof(cl_uint))});
}

/// Queues the writes of `piece` that fall in `part`.
void scatter_piece(const fused_expression& fused, const expression_piece& piece, array_part& part) {
    const device_facts& device = piece.worker->facts();
    const bool has_claims = fused.program().type().compound != nullptr;
    const std::size_t rows = indirect_rows(device, fused.program().type());
    const auto program = fused.build(piece, piece.form(1), "scatter", [&] {
        return generated_text{
            fmt::format("#define ROWS {}\n#define CLAIMS {:d}\n{}", rows, has_claims, embedded::scatter_cl)};
    });
    const std::size_t step = has_claims ? claims_at_a_time(piece, part) : part.range.size();
    const pool_block claims =
        has_claims ? piece.worker->pool().acquire(step * sizeof(cl_uint)) : pool_block();
    const std::size_t local = std::min(fixed_tuning::scatter_group_size, program->least_work_group_limit());

    command_chain chain(*piece.worker, piece.inputs);
    chain.need(part.written);
    for (std::size_t first = part.range.begin; first < part.range.end; first += step) {
        const auto launch = [&](std::string_view name, std::size_t each, const auto&... own) {
            chain.launch(program->kernel(name), {divide_up(piece.range.size(), each * local), local}, own...,
                         cl_ulong{first}, cl_ulong{std::min(step, part.range.end - first)},
                         static_cast<cl_uint>(piece.range.size()), expression_arguments{fused, piece});
        };
        if (has_claims) launch("claim", 1, claims.buffer());
        launch("scatter", rows, part.buffer(), cl_ulong{part.offset_of(first)},
               has_claims ? claims.buffer() : part.buffer());
        part.written = chain.last();
    }
}

expression_extent extent_of_scatter(const graph& values, const graph& positions, const graph& conditions,
                                    const storage_ptr& target) {
    expression_extent extent{element_count(positions)};
    if (target) extent.home = target->home();
    for (const graph& operand : {values, positions, conditions})
        if (operand) extent.merge(operand->extent);
    return extent;
}

/// Has each part of `target` take from all the values what falls in it.
void scatter_by_pieces(const graph& values, const graph& positions, const expression_extent& extent,
                       storage_ptr& target, decltype(scatter_piece)& write_piece) {
    std::optional<fused_expression> fused(std::in_place, std::vector{values, positions}, extent);
    if (!fused->can_run_at(target->layout()))
        fused.emplace(
            std::vector{array_node(evaluate(values, extent), values->type), stored(positions, values)},
            extent);
    make_exclusive(target);
    for (array_part& part : target->parts_to_write())
        for (const part_place& place : fused->best_layout(0)) {
            std::vector<expression_piece> pieces;
            fused->add_pieces(pieces, {part.worker, place.range});
            for (const expression_piece& piece : pieces) write_piece(*fused, piece, part);
        }
}

} // namespace

graph gathered(graph table, const graph& positions) {
    if (positions->extent.shape)
        return in_shape(gathered(std::move(table), flattened(positions)), positions->extent.shape);
    if (table->op == operation::truth) return node_like(*table, {gathered(table->operands[0], positions)});
    const std::size_t size = element_count(table);
    if (table->is_plain_array() && size != 0) {
        const storage& values = *table->view.values;
        const index_range range{table->view.first, table->view.first + size};
        expression_extent extent{element_count(positions), values.home()};
        extent.merge(positions->extent);
        if (const auto large = binned_move::if_large({positions}, extent, values, range))
            if (storage_ptr result = large->gather(values.parts_in(range).front(), range.begin))
                return array_node(std::move(result), table->type);
    }
    check_positions("gather", positions, nullptr, size);
    return looked_up(std::move(table), positions);
}

void scatter_elements(const graph& values, graph positions, const graph& conditions, storage_ptr& target) {
    const expression_extent extent = extent_of_scatter(values, positions, conditions, target);
    if (*extent.size == 0) return;
    const scoped_team here(extent.home ? *extent.home : team::current());
    const std::size_t size = array_size(target.get());
    if (conditions || size == 0) check_positions("scatter", positions, conditions, size);
    if (size == 0) return;
    if (conditions)
        positions = graph_of(yoke::where(expr_of<bool>(conditions), expr_of<std::int64_t>(positions), -1));

    const auto binned = binned_move::if_large({positions, values}, extent, *target, {0, size});
    if (!conditions && scatter_if_in_range({positions, values}, extent, target, binned.get())) return;
    // Grouping counts the positions that are in range, which saves the pass that checks them.
    if (!conditions && !(binned && binned->is_complete()))
        check_positions("scatter", positions, nullptr, size);
    if (binned && binned->is_grouped()) {
        make_exclusive(target);
        return binned->scatter(target->parts_to_write().front());
    }

    scatter_by_pieces(values, positions, extent, target, scatter_piece);
}

void scatter_add_elements(const graph& values, graph positions, operand_values kind, storage_ptr& target) {
    const expression_extent extent = extent_of_scatter(values, positions, nullptr, target);
    if (*extent.size == 0) return;
    const scoped_team here(extent.home ? *extent.home : team::current());
    check_positions("scatter_add", positions, nullptr, array_size(target.get()));
    if (kind == operand_values::truths)
        return scatter_elements(graph_as<bool>(true), std::move(positions), values, target);
    scatter_by_pieces(values, positions, extent, target, scatter_add_piece);
}

void refuse_overlap(std::size_t first_a, std::size_t first_b, std::size_t count) {
    fail<argument_error>("swap_ranges: the {} elements from index {} on overlap those from index {} on",
                         count, first_a, first_b);
}

} // namespace yoke::detail

#include "algorithm/device/pairwise.cl.hpp"
#include "algorithm/device/shaped_program.hpp"
#include "algorithm/device/tuning.hpp"
#include "algorithm/reduce/in_order.cl.hpp"
#include "array/device_operator.hpp"
#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "data/storage_copies.hpp"
#include "yoke/algorithm/fold.hpp"

namespace yoke::detail {
namespace {

/// Queues the totals of the piece's work-groups, and returns them as the elements from `first` on.
array_part fold_piece(const fused_expression& fused, const expression_piece& piece,
                      const device_operator& operation, const void* start, std::size_t first) {
    const std::size_t size = size_of(fused.program().type());
    const unsigned width = fused.program().natural_width();
    const shaped_program shaped = build_shaped(fused, piece, [&](shaped_program& asked) {
        asked.tile = asked.form.numbers.reduce;
        asked.tile.warps = std::min(asked.tile.warps, fixed_tuning::most_fold_bytes / (32 * size));
        return program_recipe{fmt::format("#define ITEMS {}\n#define PAIRWISE {:d}\n{}", asked.group_size(),
                                          operation.rounds() && !asked.is_tiled(),
                                          operation.text(piece.worker->facts())),
                              {embedded::pairwise_cl, embedded::in_order_cl},
                              asked.is_tiled() ? width : 1};
    });
    const std::size_t run = shaped.is_tiled() ? shaped.tile.rows * width
                                              : std::max<std::size_t>(shaped.form.numbers.shortest_run, 2);
    const std::size_t groups = divide_up(piece.range.size(), run * shaped.group_size());

    array_part totals({piece.worker, {first, first + groups}}, size);
    const std::string no_start(size, '\0');
    const ocl::kernel& kernel = shaped.kernel("fold_in_order").handle;
    totals.written = piece.worker->stream().submit(piece.inputs, [&](const ocl::queue& queue) {
        kernel.set_args(totals.buffer(), static_cast<cl_uint>(piece.range.size()), static_cast<cl_uint>(run));
        kernel.set_arg_bytes(3, start != nullptr ? start : no_start.data(), size);
        kernel.set_arg(4, cl_uint{start != nullptr});
        fused.bind(kernel, piece, operation.bind(kernel, 5));
        return queue.launch(kernel, {groups * shaped.group_size(), shaped.group_size()});
    });
    return totals;
}

/// The totals of all work-groups, in order.
storage_ptr fold_once(graph values, const device_operator& operation, const void* start) {
    const data_type type = values->type;
    const fused_expression fused({std::move(values)});
    array_layout layout = fused.best_layout(0);
    if (operation.needs_fp64() &&
        !std::ranges::all_of(layout, [](const part_place& place) { return place.worker->facts().fp64; }))
        layout = plan_layout(fused.home(), {fused.size(), 0, true});
    std::vector<expression_piece> pieces;
    for (const part_place& place : layout) fused.add_pieces(pieces, place);

    std::vector<array_part> parts;
    parts.reserve(pieces.size());
    for (const expression_piece& piece : pieces)
        parts.push_back(fold_piece(fused, piece, operation, parts.empty() ? start : nullptr,
                                   parts.empty() ? 0 : parts.back().range.end));
    auto totals = std::make_shared<storage>(fused.home(), type, std::move(parts));
    if (pieces.size() == 1) return totals;
    array_layout together;
    add_places(together, pieces.front().worker, {0, totals->size()}, size_of(type));
    return copy_to_layout(*totals, totals->home(), together);
}

} // namespace

void fold_in_order(graph values, graph operation, const void* start, void* result) {
    const data_type type = values->type;
    const device_operator on_device(std::move(operation), type);
    if (element_count(values) == 0) {
        if (start == nullptr) fail<argument_error>("argmin or argmax of no elements has no value");
        return;
    }
    storage_ptr totals = fold_once(std::move(values), on_device, start);
    while (totals->size() > 1) totals = fold_once(array_node(totals, type), on_device, nullptr);
    download_elements(*totals, {0, 1}, result);
}

} // namespace yoke::detail

#include "algorithm/device/built_in_operator.hpp"
#include "algorithm/device/command_chain.hpp"
#include "algorithm/device/shaped_program.hpp"
#include "algorithm/move/neighbours.cl.hpp"
#include "algorithm/select/joining.hpp"
#include "array/assignment.hpp"
#include "yoke/algorithm/move.hpp"

namespace yoke::detail {
namespace {

/// A GPU's groups take one step, or a few if that lets all of them run at once.
std::size_t neighbours_tile(const shaped_program& shaped, const expression_piece& piece, unsigned width) {
    const device_facts& device = piece.worker->facts();
    if (!shaped.is_tiled()) return shaped.run_size(piece.range.size(), device);
    const std::size_t step = shaped.group_size() * width;
    const std::size_t steps =
        divide_up(piece.range.size(), step * shaped.form.numbers.groups_per_unit * device.compute_units);
    return steps <= fixed_tuning::most_neighbour_steps ? steps * step : step;
}

} // namespace

storage_ptr adjacent_differences(graph values) {
    const data_type type = values->type;
    const device_operator& op = built_in_operator(operation::subtract, type);
    const fused_expression fused({values});
    if (fused.size() == 0) return evaluate(std::move(values));
    const std::vector<expression_piece> pieces = fused.pieces(size_of(type));
    const std::vector<std::uint64_t> before = elements_before(values, fused, pieces);

    auto result = std::make_shared<storage>(fused.home(), type, array_layout(pieces.begin(), pieces.end()));
    const std::span<array_part> parts = result->parts_to_write();
    const unsigned width = fused.program().narrow_width();
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        const shaped_program shaped = build_shaped(fused, pieces[i], [&](shaped_program& asked) {
            asked.tile = {.warps = asked.form.numbers.indirect.warps, .rows = 1};
            return program_recipe{{}, {embedded::neighbours_cl}, width, &op};
        });
        const std::size_t size = pieces[i].range.size();
        const std::size_t tile = neighbours_tile(shaped, pieces[i], width);
        const expression_arguments read{fused, pieces[i]};
        command_chain chain(read);
        chain.launch(shaped.kernel("with_neighbours"), {divide_up(size, tile), shaped.group_size()},
                     ringing{}, parts[i].buffer(), static_cast<cl_uint>(size), static_cast<cl_uint>(tile),
                     untyped_argument{&before[i], size_of(type)}, op, read);
        parts[i].written = chain.last();
    }
    return result;
}

} // namespace yoke::detail

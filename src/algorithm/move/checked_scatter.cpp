#include "algorithm/move/checked_scatter.hpp"

#include "algorithm/move/checked_scatter.cl.hpp"
#include "algorithm/move/position_tiles.cl.hpp"

#include <fmt/core.h>

namespace yoke::detail {

bool scatter_if_in_range(std::vector<graph> roots, const expression_extent& extent, storage_ptr& target,
                         binned_move* binned) {
    if (target->type().compound != nullptr || target->places().size() != 1 || target->size() >= CL_UINT_MAX)
        return false;
    const worker_pin worker = target->places().front().worker;
    if (form_for(worker->facts()).shape != kernel_shape::gpu) return false;
    const fused_expression fused(std::move(roots), extent);
    const std::optional<expression_piece> piece = only_piece(fused, fused.best_layout(0), worker);
    if (!piece) return false;
    const shaped_program shaped = build_shaped(fused, *piece, [](shaped_program& wanted) {
        if (!wanted.is_tiled()) return program_recipe{};
        wanted.tile = wanted.form.numbers.indirect;
        return program_recipe{fmt::format("#define MOST_BINS {}\n", fixed_tuning::most_bins),
                              {embedded::position_tiles_cl, embedded::checked_scatter_cl}};
    });
    if (!shaped.is_tiled()) return false;

    make_exclusive(target);
    array_part& part = target->parts_to_write().front();
    const std::size_t tiles = divide_up(fused.size(), shaped.group_size() * shaped.tile.rows * 4);
    const pool_block starts = worker->pool().acquire(tiles * sizeof(cl_uint));
    std::optional<position_survey> unsampled;
    position_survey& survey = binned != nullptr ? binned->survey() : unsampled.emplace(*worker, 0);
    for (const ticket input : piece->inputs) survey.chain.need(input);

    // A kernel that may find nothing to do must not take long to start all its groups.
    const std::size_t most_groups =
        binned != nullptr ? worker->facts().compute_units * fixed_tuning::idle_groups_per_unit : tiles;
    const auto launch = [&](std::string_view kernel, const auto&... own) {
        survey.chain.launch(shaped.kernel(kernel), {std::min(tiles, most_groups), shaped.group_size()},
                            own..., starts.buffer(), survey.block.buffer(), survey.line_limit,
                            static_cast<cl_uint>(fused.size()), static_cast<cl_uint>(target->size()),
                            expression_arguments{fused, *piece});
    };
    launch("check_positions");
    survey.chain.need(part.written);
    launch("scatter_checked", part.buffer(), cl_ulong{part.offset_of(0)});
    part.written = survey.chain.last();
    return !survey.misses_cache() && survey.findings().strays == 0;
}

} // namespace yoke::detail

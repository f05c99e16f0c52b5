#include "algorithm/histogram/bin_counts.hpp"

#include "algorithm/device/command_chain.hpp"
#include "algorithm/histogram/count_bins.cl.hpp"
#include "algorithm/histogram/floating_bins.cl.hpp"
#include "algorithm/sort/key_order.cl.hpp"
#include "base/sizes.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

/// On the notice board. The groups count themselves in the cache line before it.
constexpr std::size_t first_bin_word = 32;

/// Each group clears a table and adds it to the result, so it should have many more elements than bins.
std::size_t bin_tile_size(const shaped_program& shaped, const expression_piece& piece, std::size_t table_bins,
                          std::size_t step) {
    const device_facts& device = piece.worker->facts();
    const std::size_t count = piece.range.size();
    const std::size_t share =
        !shaped.is_tiled() ? shaped.run_size(count, device)
        : count <= fixed_tuning::lone_histogram_steps * shaped.group_size()
            ? count
            : divide_up(count, device.compute_units *
                                   divide_up(shaped.form.numbers.groups_per_unit * 8, shaped.tile.warps));
    return round_up(std::max({share, 4 * table_bins, 8 * shaped.group_size()}), step);
}

/// That spares the launch that clears the counts.
bool adds_on_board(const shaped_program& shaped, const binning& rule) {
    return shaped.form.has_device_fence && first_bin_word + rule.bins <= notice_board::counter_words;
}

} // namespace

array_part queue_bin_counts(const fused_expression& fused, const expression_piece& piece,
                            const binning& rule) {
    const bool in_local = rule.bins * sizeof(cl_uint) + 2 * kib <= piece.worker->facts().local_memory;
    unsigned width = 4;
    const shaped_program shaped = build_shaped(fused, piece, [&](shaped_program& target) {
        width = target.is_tiled() ? fused.program().natural_width() : 4;
        target.tile = target.form.numbers.histogram;
        if (!target.is_tiled()) target.tile.rows = 1;
        program_recipe recipe{.width = width};
        recipe.define("IN_LOCAL", in_local);
        recipe.define("BY_BYTE", in_local && target.is_tiled() && size_of(fused.program().type()) == 1);
        recipe.define("ON_BOARD", adds_on_board(target, rule));
        recipe.define("FIRST_BIN_WORD", first_bin_word);
        recipe.define("BY_ORDER", rule.order.has_value());
        recipe.define("BY_EDGES", rule.edges.has_value());
        recipe.define("BY_SCALE", rule.scaled.has_value());
        if (rule.edges) {
            recipe.define("DOUBLE_VALUES", rule.edges->type == scalar_type::f64);
            recipe.define("SHORT_EDGES", rule.edges->are_short);
            recipe.files.push_back(embedded::floating_bins_cl);
        }
        if (rule.order) {
            rule.order->define_in(recipe);
            recipe.files.push_back(embedded::key_order_cl);
        }
        recipe.files.push_back(embedded::count_bins_cl);
        return recipe;
    });
    const std::size_t table_bins = in_local ? rule.bins : 1;
    const std::size_t tile_size = bin_tile_size(shaped, piece, table_bins, shaped.group_size() * width);

    array_part counts({piece.worker, {0, rule.bins}}, sizeof(cl_ulong));
    command_chain chain({fused, piece});
    const std::size_t groups = divide_up(piece.range.size(), tile_size);
    const bool on_board = adds_on_board(shaped, rule);
    if (!in_local || (groups > 1 && !on_board)) {
        constexpr cl_uint cleared_by_group = 4096;
        chain.launch(shaped.kernel("clear_counts"),
                     {divide_up(rule.bins, cleared_by_group), shaped.group_size()},
                     static_cast<cl_uint>(rule.bins), cleared_by_group, counts.buffer());
    }
    const auto launch = [&](const auto&... rule_arguments) {
        const auto count = [&](const ocl::buffer& board, cl_uint /*tag*/) {
            chain.launch(shaped.kernel("count_bins"), {groups, shaped.group_size()}, ringing{}, board,
                         static_cast<cl_uint>(piece.range.size()), static_cast<cl_uint>(tile_size),
                         static_cast<cl_uint>(rule.bins), counts.buffer(),
                         ocl::local_bytes{table_bins * sizeof(cl_uint)}, rule_arguments...,
                         expression_arguments{fused, piece});
        };
        on_board&& groups > 1 ? chain.with_board(0, count) : count({}, 0);
    };
    if (const std::optional<floating_edges>& edges = rule.edges) {
        launch(untyped_argument{edges->reals.data(), edges->reals.size()}, cl_ulong{edges->start},
               cl_ulong{edges->width}, cl_int{edges->unit});
    } else if (const std::optional<scaled_edges>& scaled = rule.scaled) {
        launch(cl_ulong{scaled->first}, cl_ulong{scaled->span}, cl_ulong{scaled->factor},
               cl_ulong{scaled->offset}, cl_uint{scaled->shift});
    } else {
        launch(cl_ulong{rule.order ? rule.order->flip() : 0}, cl_ulong{rule.lowest},
               static_cast<cl_uint>(rule.shift));
    }
    counts.written = chain.last();
    return counts;
}

} // namespace yoke::detail

#include "algorithm/histogram/bin_counts.hpp"

#include "algorithm/device/command_chain.hpp"
#include "algorithm/histogram/count_bins.cl.hpp"
#include "algorithm/histogram/floating_bins.cl.hpp"
#include "algorithm/sort/key_order.cl.hpp"
#include "base/sizes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace yoke::detail {
namespace {

/// Each group clears a table and adds it to the result, so it should have many more elements than bins.
std::size_t bin_tile_size(const shaped_program& shaped, const expression_piece& piece,
                          std::size_t table_bins) {
    const device_facts& device = piece.worker->facts();
    const std::size_t count = piece.range.size();
    const std::size_t share =
        shaped.is_tiled() ? divide_up(count, device.compute_units * shaped.form.numbers.groups_per_unit)
                          : shaped.run_size(count, device);
    return round_up(std::max(share, 4 * table_bins),
                    shaped.is_tiled() ? shaped.group_size() * shaped.tile.rows * 4 : 4);
}

} // namespace

array_part queue_bin_counts(const fused_expression& fused, const expression_piece& piece,
                            const binning& rule) {
    const bool in_local = rule.bins * sizeof(cl_uint) + kib <= piece.worker->facts().local_memory;
    const shaped_program shaped = build_shaped(fused, piece, [&](shaped_program& target) {
        target.tile = target.form.numbers.histogram;
        program_recipe recipe{fmt::format(
            "#define IN_LOCAL {:d}\n#define BY_ORDER {:d}\n#define BY_EDGES {:d}\n{}", in_local,
            rule.order.has_value(), rule.edges.has_value(), rule.order ? rule.order->definitions() : "")};
        if (rule.edges) {
            recipe.definitions += rule.edges->definitions();
            recipe.files.push_back(embedded::floating_bins_cl);
        }
        if (rule.order) recipe.files.push_back(embedded::key_order_cl);
        recipe.files.push_back(embedded::count_bins_cl);
        return recipe;
    });
    const std::size_t table_bins = in_local ? rule.bins : 1;
    const std::size_t tile_size = bin_tile_size(shaped, piece, table_bins);

    array_part counts({piece.worker, {0, rule.bins}}, sizeof(cl_ulong));
    command_chain chain(*piece.worker, piece.inputs);
    chain.fill_with_zeros(counts.buffer(), rule.bins * sizeof(cl_ulong));
    const auto launch = [&](const auto&... rule_arguments) {
        chain.launch(
            shaped.kernel("count_bins"), {divide_up(piece.range.size(), tile_size), shaped.group_size()},
            static_cast<cl_uint>(piece.range.size()), static_cast<cl_uint>(tile_size),
            static_cast<cl_uint>(rule.bins), counts.buffer(), ocl::local_bytes{table_bins * sizeof(cl_uint)},
            rule_arguments..., expression_arguments{fused, piece});
    };
    if (const std::optional<floating_edges>& edges = rule.edges) {
        launch(untyped_argument{edges->reals.data(), edges->reals.size()}, cl_ulong{edges->start},
               cl_ulong{edges->width}, cl_int{edges->unit});
    } else {
        launch(cl_ulong{rule.order ? rule.order->flip() : 0}, cl_ulong{rule.lowest},
               static_cast<cl_uint>(rule.shift));
    }
    counts.written = chain.last();
    return counts;
}

} // namespace yoke::detail

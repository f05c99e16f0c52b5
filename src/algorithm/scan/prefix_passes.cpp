#include "algorithm/scan/prefix_passes.hpp"
#include <cassert>

#include "algorithm/device/look_back.cl.hpp"
#include "algorithm/device/pairwise.cl.hpp"
#include "algorithm/scan/scan_totals.cl.hpp"
#include "algorithm/scan/tile_prefix.cl.hpp"
#include "array/operation_text.hpp"
#include "base/sizes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace yoke::detail {
namespace {

shaped_program build_prefix_program(const prefix_algorithm& algorithm, const fused_expression& fused,
                                    const expression_piece& piece) {
    return build_shaped(fused, piece, [&](shaped_program& shaped) {
        program_recipe recipe{fmt::format("#define sum_t {}\n#define PAIRWISE {:d}\n{}",
                                          name_of(algorithm.sum_type), is_floating(algorithm.sum_type),
                                          algorithm.definitions),
                              {embedded::pairwise_cl, embedded::scan_totals_cl}};
        if (!algorithm.shared_file.empty()) recipe.files.push_back(algorithm.shared_file);
        if (!shaped.is_tiled()) {
            recipe.files.push_back(algorithm.cpu_file);
            return recipe;
        }
        // A tile stays in registers, and the table's numbers are for elements of 4 bytes.
        shaped.tile = shaped.form.numbers.*algorithm.tile;
        if (size_of(fused.program().type()) == 8) shaped.tile.rows = divide_up(shaped.tile.rows, 2);
        recipe.definitions += fmt::format("#define SPACING {}\n", shaped.form.numbers.look_back_spacing);
        recipe.files.insert(recipe.files.end(),
                            {embedded::look_back_cl, embedded::tile_prefix_cl, algorithm.gpu_file});
        return recipe;
    });
}

} // namespace

prefix_passes::prefix_passes(const prefix_algorithm& algorithm, const fused_expression& fused,
                             const expression_piece& piece)
    : expression_{fused, piece}, sum_size_(size_of(algorithm.sum_type)),
      shaped_(build_prefix_program(algorithm, fused, piece)),
      tile_size_(shaped_.is_tiled() ? shaped_.group_size() * shaped_.tile.rows * 4
                                    : shaped_.run_size(piece.range.size(), piece.worker->facts())),
      tiles_(divide_up(piece.range.size(), tile_size_)), chain_(*piece.worker, piece.inputs) {}

std::uint64_t prefix_passes::total() const {
    assert(totals_.buffer());
    std::uint64_t bytes = 0;
    download({chain_.worker(), totals_.buffer(), tiles_ * sum_size_, chain_.last()}, &bytes, sum_size_);
    return bytes;
}

void prefix_passes::scan_totals() {
    chain_.launch(shaped_.kernel("scan_totals"), {1, std::min<std::size_t>(shaped_.group_size(), 256)},
                  totals_.buffer(), static_cast<cl_uint>(tiles_));
}

pool_block prefix_passes::look_back_state() {
    if (tiles_ == 1) return {};
    const std::size_t words = (1 + tiles_ * sum_size_ / 4) * shaped_.form.numbers.look_back_spacing;
    pool_block state = chain_.worker().pool().acquire(words * sizeof(cl_ulong));
    chain_.fill_with_zeros(state.buffer(), words * sizeof(cl_ulong));
    return state;
}

} // namespace yoke::detail

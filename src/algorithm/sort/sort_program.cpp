#include "algorithm/sort/sort_program.hpp"

#include "algorithm/device/counting.cl.hpp"
#include "algorithm/device/group_scan.cl.hpp"
#include "algorithm/device/streaming.cl.hpp"
#include "algorithm/sort/key_order.cl.hpp"
#include "algorithm/sort/onesweep.cl.hpp"
#include "algorithm/sort/small_sort.cl.hpp"
#include "algorithm/sort/sort_common.cl.hpp"
#include "algorithm/sort/sort_cpu.cl.hpp"
#include "algorithm/sort/sort_tile.cl.hpp"
#include "array/operation_text.hpp"
#include "base/sizes.hpp"

#include <algorithm>
#include <bit>

namespace yoke::detail {
namespace {

/// In a GPU's group each digit has a work-item.
std::size_t digit_bits_of(const shaped_program& shaped) {
    return shaped.is_tiled() ? std::min<std::size_t>(std::bit_width(shaped.group_size()) - 1, 8) : 8;
}

/// Each warp has one or two words for each digit.
std::size_t warp_table_bytes(const shaped_program& shaped) {
    return (shaped.group_size() / shaped.form.warp_size * (shaped.form.ptx ? 4 : 8)) << digit_bits_of(shaped);
}

/// The local memory of sort_tile.cl beside those tables or the staged keys.
std::size_t other_sort_bytes(const shaped_program& shaped) {
    return 5 * shaped.group_size() + 64;
}

void add_sort_tiles(program_recipe& recipe, shaped_program& shaped, std::size_t widest,
                    const sortable_part& part) {
    const tuning& numbers = shaped.form.numbers;
    const bool has_values = part.values != nullptr;
    tile_tuning& tile = shaped.tile;
    tile = widest == 8 ? (has_values ? numbers.wide_pairs : numbers.wide_sort)
                       : (has_values ? numbers.pairs : numbers.sort);
    while (tile.warps > 1 && warp_table_bytes(shaped) + other_sort_bytes(shaped) > numbers.group_memory)
        tile.warps /= 2;
    if (part.keys->range.size() < tile.group_size() * tile.rows * part.keys->worker->facts().compute_units &&
        tile.rows > numbers.short_sort_rows)
        tile = {.warps = tile.warps, .rows = numbers.short_sort_rows};

    const std::size_t stage = std::min(numbers.sort_stage, numbers.group_memory - other_sort_bytes(shaped));
    recipe.define("STAGE_BYTES", std::max(stage, widest * shaped.group_size()));
    recipe.local_bytes =
        std::max(warp_table_bytes(shaped), 4 * widest * shaped.group_size()) + other_sort_bytes(shaped);
    add_notes(recipe, shaped.form);
    recipe.files.insert(recipe.files.end(), {embedded::counting_cl, embedded::group_scan_cl,
                                             embedded::sort_tile_cl, embedded::onesweep_cl});
}

bool can_spell_out(const shaped_program& shaped, const key_order& order, const sortable_part& part) {
    return shaped.is_tiled() && part.values == nullptr && order.bits() == digit_bits_of(shaped);
}

shaped_program build_sort_program(const key_order& order, const sortable_part& part) {
    return build_shaped(*part.keys->worker, [&](shaped_program& shaped) {
        program_recipe recipe;
        recipe.files.reserve(10);
        recipe.files = {embedded::key_order_cl, embedded::sort_common_cl, embedded::small_sort_cl};
        order.define_in(recipe);
        recipe.spell("payload_t", name_of(unsigned_of_size(part.value_size)));
        recipe.define("HAS_VALUES", part.values != nullptr);
        if (shaped.is_tiled()) {
            add_sort_tiles(recipe, shaped, std::max(size_of(order.type), part.value_size), part);
        } else {
            const std::size_t bytes = part.keys->range.size() * (size_of(order.type) + part.value_size);
            recipe.define("STREAMING", bytes >= fixed_tuning::least_streamed_result / 2);
            recipe.files.insert(recipe.files.end(), {embedded::streaming_cl, embedded::sort_cpu_cl});
        }
        recipe.define("SPELLS_OUT", can_spell_out(shaped, order, part));
        recipe.define("DIGIT_BITS", digit_bits_of(shaped));
        return recipe;
    });
}

} // namespace

sort_program::sort_program(const key_order& order, const sortable_part& part)
    : shaped_program(build_sort_program(order, part)), spells_out(can_spell_out(*this, order, part)) {}

std::size_t sort_program::digit_bits() const {
    return digit_bits_of(*this);
}

std::uint64_t key_order::flip() const {
    const std::uint64_t sign = is_signed_integer(type) ? std::uint64_t{1} << (bits() - 1) : 0;
    return direction == descending ? highest() ^ sign : sign;
}

void key_order::define_in(program_recipe& recipe) const {
    recipe.spell("bits_t", name_of(unsigned_like(type)));
    recipe.spell("word_t", bits() == 64 ? "ulong" : "uint");
    recipe.define("FLOAT_KEYS", is_floating(type));
}

} // namespace yoke::detail

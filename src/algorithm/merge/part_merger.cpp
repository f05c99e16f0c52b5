#include "algorithm/merge/part_merger.hpp"
#include "algorithm/device/tuning.hpp"
#include <cassert>

#include "algorithm/merge/merge_cpu.cl.hpp"
#include "algorithm/merge/merge_gpu.cl.hpp"
#include "algorithm/merge/merge_path.cl.hpp"
#include "base/sizes.hpp"

#include <algorithm>
#include <optional>

namespace yoke::detail {
namespace {

constexpr std::size_t splits_per_group = std::size_t{1} << fixed_tuning::split_levels;

shaped_program build_merge_program(worker_state& worker, const device_operator& less,
                                   std::size_t element_size, std::size_t size) {
    return build_shaped(worker, [&](shaped_program& shaped) {
        // The table's numbers are for elements of 4 bytes. Larger ones get a tile of about as many bytes.
        const tuning& numbers = shaped.form.numbers;
        shaped.tile = numbers.merge;
        shaped.tile.rows = std::min(shaped.tile.rows, numbers.group_memory / 4 / shaped.tile.group_size());
        // Smaller tiles leave fewer units idle while the last ones run.
        const std::size_t short_tiles =
            size * std::max<std::size_t>(element_size, 4) /
            (4 * shaped.tile.group_size() * numbers.short_merge_rows * worker.facts().compute_units);
        if (short_tiles < fixed_tuning::most_middling_merge)
            shaped.tile.rows = std::min(shaped.tile.rows, short_tiles < 2 ? numbers.short_merge_rows
                                                                          : numbers.middling_merge_rows);
        shaped.tile.rows = (shaped.tile.rows * 4 / std::max<std::size_t>(element_size, 4)) | 1;
        if (size <= 3 * shaped.tile.group_size()) // A lone tile takes as long as its work-items' spans.
            shaped.tile.rows = std::min<std::size_t>(shaped.tile.rows, 3);
        if (element_size > 64) shaped.tile.warps = std::min<std::size_t>(shaped.tile.warps, 2);
        program_recipe recipe{
            {},
            {embedded::merge_path_cl, shaped.is_tiled() ? embedded::merge_gpu_cl : embedded::merge_cpu_cl},
            1,
            &less};
        recipe.define("SPAN", shaped.is_tiled() ? shaped.tile.rows : fixed_tuning::cpu_insertion_run);
        recipe.define("GROUP_LEVELS", fixed_tuning::split_levels);
        return recipe;
    });
}

} // namespace

const array_part* part_at_hand(storage_range from, const worker_pin& worker,
                               std::optional<array_part>& copy) {
    const std::span<const array_part> parts = from.values->parts_in(from.range);
    if (parts.size() == 1 && parts.front().worker == worker) return &parts.front();
    copy.emplace(part_place{worker, from.range}, from.values->element_size());
    copy_elements(*from.values, from.range, *copy, from.range.begin);
    return &*copy;
}

part_merger::part_merger(const worker_pin& worker, const device_operator& less, data_type type,
                         std::size_t size)
    : worker_(worker), less_(less), element_size_(size_of(type)),
      shaped_(build_merge_program(*worker, less, element_size_, size)) {}

std::size_t part_merger::tile_size(std::size_t size) const {
    return shaped_.is_tiled() ? shaped_.group_size() * shaped_.tile.rows
                              : shaped_.run_size(size, worker_->facts());
}

pool_block part_merger::room_for_splits(std::size_t size) const {
    const std::size_t tiles = divide_up(size, tile_size(size));
    if (shaped_.is_tiled() &&
        tiles <= shaped_.form.numbers.self_cutting_tiles * worker_->facts().compute_units)
        return {};
    return worker_->pool().acquire(tiles * sizeof(cl_uint));
}

void part_merger::queue_merge(command_chain& chain, const inputs& from, const pool_block& splits,
                              const ocl::buffer& to) const {
    const auto tile = static_cast<cl_uint>(tile_size(from.size));
    const std::size_t tiles = divide_up(from.size, tile);
    const auto launch = [&](std::string_view name, launch_size size, const auto&... own) {
        chain.launch(shaped_.kernel(name), size, own..., tile, from.a, from.a_offset,
                     static_cast<cl_uint>(from.a_size), from.b, from.b_offset,
                     static_cast<cl_uint>(from.size), static_cast<cl_uint>(from.run), less_);
    };
    const std::size_t items = std::min(shaped_.group_size(), 2 * splits_per_group);
    if (splits.buffer())
        launch("find_splits", {divide_up(tiles, splits_per_group), items}, splits.buffer(),
               static_cast<cl_uint>(tiles));
    launch("merge_tiles", {tiles, shaped_.group_size()}, ringing{from.run == 0 || 2 * from.run >= from.size},
           to, splits.buffer());
}

void part_merger::sort(array_part& part) const {
    assert(part.padding == 0 && part.worker == worker_);
    const std::size_t size = part.range.size();
    const std::size_t tile = tile_size(size);
    pool_block spare = worker_->pool().acquire(size * element_size_);
    const pool_block splits = room_for_splits(size);

    command_chain chain(*worker_, {part.written},
                        step_after(worker_->facts(), 8 * size, less_.calls_functions()));
    chain.launch(shaped_.kernel("sort_runs"), {divide_up(size, tile), shaped_.group_size()},
                 ringing{size <= tile}, part.buffer(), static_cast<cl_uint>(size), static_cast<cl_uint>(tile),
                 less_);
    part.written = chain.last();
    for (std::size_t run = shaped_.is_tiled() ? tile : fixed_tuning::cpu_insertion_run; run < size;
         run *= 2) {
        queue_merge(chain, {.a = part.buffer(), .b = part.buffer(), .size = size, .run = run}, splits,
                    spare.buffer());
        std::swap(part.block, spare);
        part.written = chain.last();
    }
}

void part_merger::merge(storage_range a, storage_range b, array_part& target) const {
    assert(a.range.size() + b.range.size() == target.range.size() && target.worker == worker_);
    if (a.range.empty() || b.range.empty()) {
        const storage_range only = a.range.empty() ? b : a;
        return copy_elements(*only.values, only.range, target, target.range.begin);
    }
    std::optional<array_part> a_copy;
    std::optional<array_part> b_copy;
    const array_part& first = *part_at_hand(a, worker_, a_copy);
    const array_part& second = *part_at_hand(b, worker_, b_copy);
    command_chain chain(*worker_, {first.written, second.written},
                        step_after(worker_->facts(), target.range.size(), less_.calls_functions()));
    queue_merge(chain,
                {first.buffer(), first.offset_of(a.range.begin), a.range.size(), second.buffer(),
                 second.offset_of(b.range.begin), target.range.size()},
                room_for_splits(target.range.size()), target.buffer());
    target.written = chain.last();
}

std::size_t part_merger::taken_from_first(storage_range a, storage_range b, std::size_t count) const {
    std::size_t low = count - std::min(count, b.range.size());
    std::size_t high = std::min(count, a.range.size());
    while (low < high) {
        const std::size_t middle = low + (high - low) / 2;
        array_part two({worker_, {0, 2}}, element_size_);
        copy_elements(*b.values, b.sub(count - 1 - middle, count - middle).range, two, 0);
        copy_elements(*a.values, a.sub(middle, middle + 1).range, two, 1);
        const pool_block b_is_first = worker_->pool().acquire(sizeof(cl_uint));
        command_chain chain(*worker_, {two.written});
        chain.launch(shaped_.kernel("compare_two"), {}, b_is_first.buffer(), two.buffer(), less_);
        if (chain.read<cl_uint>(b_is_first.buffer(), 0) != 0) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

} // namespace yoke::detail

#include "algorithm/move/binned_move.hpp"
#include "algorithm/device/tuning.hpp"
#include <cassert>

#include "algorithm/move/binning.cl.hpp"
#include "algorithm/move/indirect_copy.cl.hpp"
#include "algorithm/move/position_tiles.cl.hpp"
#include "base/sizes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace yoke::detail {
namespace {

unsigned shift_for(std::size_t bytes, data_type type) {
    return static_cast<unsigned>(std::countr_zero(std::bit_floor(bytes / size_of(type))));
}

/// Elements are copied as the integers of their size.
std::string element_definition(data_type type) {
    constexpr std::array bits{"uchar", "ushort", "uint", "ulong"};
    return fmt::format("#define element_t {}\n", bits.at(std::countr_zero(size_of(type))));
}

} // namespace

binned_move::binned_move(std::vector<graph> roots, const expression_extent& extent, data_type type,
                         std::size_t size)
    : has_values_(roots.size() == 2), fused_(std::move(roots), extent), type_(type), size_(size) {}

std::unique_ptr<binned_move> binned_move::if_large(std::vector<graph> roots, const expression_extent& extent,
                                                   const storage& array, index_range range) {
    const std::size_t bytes = range.size() * array.element_size();
    // Unless each line is wanted several times, there is nothing to save.
    if (array.type().compound != nullptr || range.empty() ||
        *extent.size * fixed_tuning::memory_line < 4 * bytes ||
        bytes < fixed_tuning::least_bins * fixed_tuning::least_move_bin || array.parts_in(range).size() != 1)
        return nullptr;
    const worker_pin& worker = array.parts_in(range).front().worker;
    const algorithm_form form = form_for(worker->facts());
    const std::size_t bin_bytes = std::bit_floor(form.numbers.move_bin);
    if (form.shape != kernel_shape::gpu || bin_bytes < fixed_tuning::least_move_bin ||
        bytes < fixed_tuning::least_bins * bin_bytes || bytes > fixed_tuning::most_bins * bin_bytes)
        return nullptr;

    auto move = std::make_unique<binned_move>(std::move(roots), extent, array.type(), range.size());
    if (!move->prepare(worker, bin_bytes)) return nullptr;
    move->queue_survey(bin_bytes);
    return move;
}

bool binned_move::prepare(const worker_pin& worker, std::size_t bin_bytes) {
    const array_layout layout = fused_.best_layout(std::max(size_of(type_), sizeof(cl_uint)));
    const std::size_t most_bytes_each = 2 * (sizeof(cl_uint) + size_of(type_));
    if (has_room_for(layout, 2 * most_bytes_each)) piece_ = only_piece(fused_, layout, worker);
    if (!piece_) return false;

    shaped_ = build_shaped(fused_, *piece_, [&](shaped_program& shaped) {
        if (!shaped.is_tiled()) return program_recipe{};
        shaped.tile = shaped.form.numbers.binning;
        if (has_values_ && size_of(type_) == 8) shaped.tile.rows = divide_up(shaped.tile.rows, 2);
        return program_recipe{
            fmt::format("#define WITH_VALUES {:d}\n#define MOST_BINS {}\n#define SAMPLES {}\n", has_values_,
                        fixed_tuning::most_bins, fixed_tuning::line_samples) +
                element_definition(type_),
            {embedded::position_tiles_cl, embedded::binning_cl}};
    });
    bin_shift_ = shift_for(bin_bytes, type_);
    tiles_ = divide_up(fused_.size(), shaped_.group_size() * shaped_.tile.rows * 4);
    return shaped_.is_tiled();
}

pool_block binned_move::room_for(std::size_t count, std::size_t element_size) const {
    return piece_->worker->pool().acquire(round_up(count, 4) * element_size);
}

template <class... Own>
void binned_move::launch(std::string_view kernel, std::size_t groups, unsigned shift, const Own&... own) {
    survey_->chain.launch(shaped_.kernel(kernel), {groups, shaped_.group_size()}, own...,
                          static_cast<cl_uint>(fused_.size()), static_cast<cl_uint>(size_), cl_uint{shift},
                          expression_arguments{fused_, *piece_});
}

void binned_move::queue_survey(std::size_t bin_bytes) {
    // A sample has as many positions as the cache keeps lines, so each line in it would be fetched once.
    const std::size_t length =
        std::min(2 * bin_bytes / fixed_tuning::memory_line, fused_.size() / fixed_tuning::line_samples);
    const std::size_t words = divide_up(size_ * size_of(type_), 32 * fixed_tuning::memory_line);
    position_survey& survey = survey_.emplace(*piece_->worker, fixed_tuning::line_samples * words);
    survey.line_limit = static_cast<cl_uint>(
        std::ceil(fixed_tuning::least_miss_rate * static_cast<double>(fixed_tuning::line_samples * length)));
    for (const ticket input : piece_->inputs) survey.chain.need(input);
    launch("count_lines", divide_up(fixed_tuning::line_samples * length, shaped_.group_size()),
           shift_for(fixed_tuning::memory_line, type_), survey.block.buffer(), static_cast<cl_uint>(words),
           static_cast<cl_uint>(length));
    launch("count_bins",
           std::min(tiles_, piece_->worker->facts().compute_units * shaped_.form.numbers.groups_per_unit),
           bin_shift_, survey.block.buffer(), survey.line_limit);
}

std::size_t binned_move::in_range() {
    const auto& totals = survey_->findings().totals;
    return std::accumulate(totals.begin(), totals.end(), std::size_t{0});
}

/// Where each bin begins among the grouped positions.
pool_block binned_move::first_places() {
    auto starts = survey_->findings().totals;
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), cl_uint{0});
    pool_block cursors = room_for(starts.size(), sizeof(cl_uint));
    upload({*piece_->worker, cursors.buffer(), 0, survey_->chain.last()}, starts.data(), sizeof starts);
    return cursors;
}

void binned_move::copy(std::string_view kernel, const ocl::buffer& to, const ocl::buffer& from,
                       const pool_block& positions, std::size_t offset, std::size_t size) {
    const shaped_program copier = build_shaped(*piece_->worker, [&](shaped_program& shaped) {
        shaped.tile = shaped.form.numbers.indirect;
        return program_recipe{element_definition(type_), {embedded::indirect_copy_cl}};
    });
    const std::size_t tile_size = copier.is_tiled() ? copier.group_size() * copier.tile.rows : 1;
    survey_->chain.launch(copier.kernel(kernel), {divide_up(in_range(), tile_size), copier.group_size()}, to,
                          from, positions.buffer(), cl_ulong{offset}, static_cast<cl_uint>(size - 1),
                          static_cast<cl_uint>(in_range()));
}

storage_ptr binned_move::new_result() const {
    return std::make_shared<storage>(fused_.home(), type_, array_layout{*piece_});
}

storage_ptr binned_move::gather_as_they_are(const array_part& table, std::size_t first) {
    storage_ptr result = new_result();
    array_part& part = result->parts_to_write().front();
    survey_->chain.need(table.written);
    launch("gather_and_check", divide_up(fused_.size(), 4 * shaped_.group_size()), 0, part.buffer(),
           survey_->block.buffer(), table.buffer(), cl_ulong{table.offset_of(first)});
    part.written = survey_->chain.last();
    return survey_->chain.read<position_findings>(survey_->block.buffer(), 0).strays == 0 ? result : nullptr;
}

storage_ptr binned_move::gather(const array_part& table, std::size_t first) {
    if (!is_grouped()) return gather_as_they_are(table, first);
    if (!is_complete()) return nullptr;
    const pool_block cursors = first_places();
    const pool_block places = room_for(in_range(), sizeof(cl_uint));
    const pool_block values = room_for(in_range(), size_of(type_));
    {
        const pool_block binned = room_for(in_range(), sizeof(cl_uint));
        launch("fill_bins", tiles_, bin_shift_, binned.buffer(), places.buffer(), cursors.buffer());
        survey_->chain.need(table.written);
        copy("copy_from_positions", values.buffer(), table.buffer(), binned, table.offset_of(first), size_);
    }
    storage_ptr result = new_result();
    array_part& part = result->parts_to_write().front();
    copy("copy_from_positions", part.buffer(), values.buffer(), places, 0, in_range());
    part.written = survey_->chain.last();
    return result;
}

void binned_move::scatter(array_part& target) {
    assert(is_grouped() && has_values_);
    const pool_block cursors = first_places();
    const pool_block binned = room_for(in_range(), sizeof(cl_uint));
    const pool_block values = room_for(in_range(), size_of(type_));
    launch("fill_bins", tiles_, bin_shift_, binned.buffer(), values.buffer(), cursors.buffer());
    survey_->chain.need(target.written);
    copy("copy_to_positions", target.buffer(), values.buffer(), binned, target.offset_of(0), size_);
    target.written = survey_->chain.last();
}

} // namespace yoke::detail

#include "algorithm/device/single_pass.hpp"

#include "algorithm/device/group_scan.cl.hpp"
#include "algorithm/device/look_back.cl.hpp"
#include "algorithm/device/single_pass.cl.hpp"
#include "base/sizes.hpp"

namespace yoke::detail {
namespace {

/// A group keeps the nodes that it reads in local memory, and a lone work-item reads them one by one.
std::size_t fan_bits(const shaped_program& shaped, std::size_t summary_size) {
    const std::size_t most = summary_size > 128 ? 1 : summary_size > 32 || !shaped.is_tiled() ? 2 : 5;
    return std::min(shaped.form.numbers.look_back_bits, most);
}

std::size_t words_of_note(const shaped_program& shaped, std::size_t summary_size) {
    return 2 * std::max(divide_up(summary_size, 4), shaped.form.numbers.look_back_spacing);
}

} // namespace

void add_single_pass(program_recipe& recipe, const shaped_program& shaped, std::size_t summary_size,
                     std::string_view first_file, std::string_view shape_file) {
    recipe.define("FAN_BITS", fan_bits(shaped, summary_size));
    recipe.define("NOTE_WORDS", words_of_note(shaped, summary_size));
    recipe.files.push_back(first_file);
    add_notes(recipe, shaped.form);
    recipe.files.push_back(embedded::look_back_cl);
    if (shaped.is_tiled()) recipe.files.push_back(embedded::group_scan_cl);
    recipe.files.insert(recipe.files.end(), {shape_file, embedded::single_pass_cl});
}

void shorten_tile(shaped_program& shaped, const expression_piece& piece, unsigned width) {
    const std::size_t rows = divide_up(piece.range.size(), shaped.group_size() * width);
    const std::size_t tiles = shaped.form.numbers.short_scan_tiles * piece.worker->facts().compute_units;
    if (rows <= tiles)
        shaped.tile.rows = 1;
    else if (rows <= 3 * (tiles + tiles / 2))
        shaped.tile.rows = std::min<std::size_t>(shaped.tile.rows, 3);
}

std::size_t look_back_bytes(const shaped_program& shaped, std::size_t summary_size) {
    constexpr std::size_t tile_bits = 26; // as in look_back.cl
    const std::size_t bits = fan_bits(shaped, summary_size);
    const std::size_t nodes = (std::size_t{1} << bits) * (tile_bits / bits + 1);
    return (nodes + shaped.group_size() + shaped.group_size() / shaped.form.warp_size) * summary_size + 64;
}

single_pass::single_pass(shaped_program shaped, unsigned width, std::size_t summary_size,
                         expression_arguments read, const device_operator* op)
    : shaped_(std::move(shaped)), summary_size_(summary_size), read_(read),
      tile_size_(shaped_.is_tiled()
                     ? shaped_.group_size() * shaped_.tile.rows * width
                     : std::min(shaped_.run_size(read.piece.range.size(), read.piece.worker->facts()),
                                round_up(shaped_.form.numbers.cached_run, 64))),
      tiles_(std::max<std::size_t>(divide_up(round_down(read.piece.range.size(), width), tile_size_), 1)),
      chain_(read, op) {}

std::size_t single_pass::note_words() const {
    const std::size_t fan = std::size_t{1} << fan_bits(shaped_, summary_size_);
    return (tiles_ + tiles_ / (fan - 1)) * words_of_note(shaped_, summary_size_);
}

} // namespace yoke::detail

#pragma once

#include "algorithm/device/command_chain.hpp"
#include "algorithm/device/shaped_program.hpp"

namespace yoke::detail {

/// Completes the recipe of a program around single_pass.cl, whose own files are then `first_file` and
/// `shape_file`.
void add_single_pass(program_recipe& recipe, const shaped_program& shaped, std::size_t summary_size,
                     std::string_view first_file, std::string_view shape_file);

/// Gives a small piece a tile of fewer rows. Its time is that of one tile, which a work-item's span sets.
void shorten_tile(shaped_program& shaped, const expression_piece& piece, unsigned width);

/// The local memory that such a program takes beside its tile.
std::size_t look_back_bytes(const shaped_program& shaped, std::size_t summary_size);

/// The launches of such a program over one piece.
class single_pass {
public:
    /// The program's recipe read the expression `width` elements at a time.
    single_pass(shaped_program shaped, unsigned width, std::size_t summary_size, expression_arguments read,
                const device_operator* op = nullptr);

    /// `own` are the algorithm's arguments before those of the expression.
    template <class... Own>
    void launch(const Own&... own) {
        const auto on_board = [&](const ocl::buffer& board, cl_uint tag) {
            chain_.launch(shaped_.kernel("single_pass"), {tiles_, shaped_.group_size()}, ringing{}, board,
                          tag, total_, static_cast<cl_uint>(read_.piece.range.size()),
                          static_cast<cl_uint>(tile_size_), own..., read_);
        };
        if (tiles_ == 1) return on_board({}, 0);
        chain_.with_board(note_words(), on_board);
    }

    /// Has the next launch report the summary of the whole piece, which `read_total` waits for.
    void ask_for_total() { total_ = mail(chain_.worker(), summary_size_); }
    void read_total(void* to) { std::exchange(total_, {}).read(chain_.last(), to, summary_size_); }

    const shaped_program& shaped() const { return shaped_; }
    command_chain& chain() { return chain_; }

private:
    std::size_t note_words() const;

    shaped_program shaped_;
    std::size_t summary_size_;
    expression_arguments read_;
    std::size_t tile_size_;
    std::size_t tiles_;
    command_chain chain_;
    mail total_;
};

} // namespace yoke::detail

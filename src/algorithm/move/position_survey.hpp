#pragma once

#include "algorithm/device/command_chain.hpp"
#include "algorithm/device/tuning.hpp"

#include <array>
#include <optional>

namespace yoke::detail {

/// `findings_t` in position_tiles.cl.
struct position_findings {
    cl_uint lines;
    cl_uint strays;
    std::array<cl_uint, fixed_tuning::most_bins> totals;
};

/// What kernels find out about the positions of a move. It stays on the device for the next kernels, and the
/// host reads it once.
class position_survey {
public:
    /// Queues the clearing of the findings, and of `more_words` after them.
    position_survey(worker_state& worker, std::size_t more_words)
        : chain(worker, {}), block(worker.pool().acquire(bytes_with(more_words))) {
        chain.fill_with_zeros(block.buffer(), bytes_with(more_words));
    }

    /// The first call waits for the chain, and later ones give the same.
    const position_findings& findings() {
        if (!findings_) findings_ = chain.read<position_findings>(block.buffer(), 0);
        return *findings_;
    }
    bool misses_cache() { return findings().lines >= line_limit; }

    command_chain chain;
    pool_block block;
    cl_uint line_limit = 1; ///< With no sample, no line is counted.

private:
    static std::size_t bytes_with(std::size_t words) {
        return sizeof(position_findings) + words * sizeof(cl_uint);
    }

    std::optional<position_findings> findings_;
};

/// The one piece of `fused`, if `layout` is all on `worker` and no operand has a boundary in it.
inline std::optional<expression_piece> only_piece(const fused_expression& fused, const array_layout& layout,
                                                  const worker_pin& worker) {
    if (layout.size() != 1 || layout.front().worker != worker) return std::nullopt;
    std::vector<expression_piece> pieces;
    fused.add_pieces(pieces, layout.front());
    if (pieces.size() != 1) return std::nullopt;
    return std::move(pieces.front());
}

} // namespace yoke::detail

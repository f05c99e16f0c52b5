#pragma once

#include "algorithm/device/command_chain.hpp"
#include "algorithm/device/shaped_program.hpp"

namespace yoke::detail {

/// What sets one algorithm that is built on a prefix sum apart from another.
struct prefix_algorithm {
    scalar_type sum_type;
    std::string definitions;
    std::string_view cpu_file; ///< Both define `sum_tiles` and `finish_tiles`, with the same parameters.
    std::string_view gpu_file;
    tile_tuning tuning::* tile;
    std::string_view shared_file; ///< Goes before either.
};

/// The launches of such an algorithm over one piece: one with look-back, and three without.
class prefix_passes {
public:
    prefix_passes(const prefix_algorithm& algorithm, const fused_expression& fused,
                  const expression_piece& piece);

    /// Queues the work that finds the sum of the whole piece. `own` are the algorithm's own arguments.
    template <class... Own>
    void queue_total(const Own&... own) {
        totals_ = chain_.worker().pool().acquire((tiles_ + 1) * sum_size_);
        launch("sum_tiles", totals_, own...);
        scan_totals();
    }

    /// Waits for that sum, and gives its bytes.
    std::uint64_t total() const;

    /// Queues the work that writes the results.
    template <class... Own>
    void finish(const Own&... own) {
        if (shaped_.form.look_back) return launch("finish_tiles", look_back_state(), own...);
        if (tiles_ > 1 && !totals_.buffer()) queue_total(own...);
        launch("finish_tiles", totals_, own...);
    }

    const command_chain& chain() const { return chain_; }

private:
    template <class... Own>
    void launch(std::string_view name, const pool_block& state, const Own&... own) {
        chain_.launch(shaped_.kernel(name), {tiles_, shaped_.group_size()},
                      static_cast<cl_uint>(expression_.piece.range.size()), static_cast<cl_uint>(tile_size_),
                      state.buffer(), own..., expression_);
    }
    void scan_totals();
    pool_block look_back_state();

    expression_arguments expression_;
    std::size_t sum_size_;
    shaped_program shaped_;
    std::size_t tile_size_;
    std::size_t tiles_;
    command_chain chain_;
    pool_block totals_;
};

} // namespace yoke::detail

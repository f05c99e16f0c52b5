#pragma once

#include "algorithm/device/command_chain.hpp"
#include "algorithm/device/shaped_program.hpp"

namespace yoke::detail {

/// What is the same for all pieces of a scan or reduction over runs. fold_runs.cl describes the kernels.
struct run_job {
    const fused_expression& fused; ///< The values, and then the keys if there are any.
    const device_operator& op;
    std::string_view file;
    const void* exclusive_start = nullptr; ///< An element, or null.
};

/// The launches of such a job over one piece.
class run_passes {
public:
    /// `key_before` holds the bytes of the key before the piece.
    run_passes(const run_job& job, const expression_piece& piece, std::uint64_t key_before);

    /// Launches one group per tile. `own` go between the summaries and RUN_PARAMETERS.
    template <class... Own>
    void launch(std::string_view name, const Own&... own) {
        chain_.launch(shaped_.kernel(name), {tiles_, shaped_.group_size()},
                      static_cast<cl_uint>(piece_.range.size()), static_cast<cl_uint>(tile_size_),
                      summaries_.buffer(), own..., untyped_argument{&key_before_, key_size()},
                      untyped_argument{start_.data(), start_.size()},
                      static_cast<cl_uint>(job_.exclusive_start != nullptr), job_.op,
                      expression_arguments{job_.fused, piece_});
    }

    /// Joins the tiles' summaries, going on from the `previous` piece if there is one.
    void scan_summaries(const run_passes* previous);

    /// Waits for that, and gives the number of runs that start in the piece.
    std::size_t heads() const;

    ticket last() const { return chain_.last(); }

private:
    std::size_t key_size() const;
    std::size_t heads_offset() const;
    std::size_t summary_size() const;

    const run_job& job_;
    const expression_piece& piece_;
    std::uint64_t key_before_;
    std::string start_;
    shaped_program shaped_;
    std::size_t tile_size_;
    std::size_t tiles_;
    command_chain chain_;
    pool_block summaries_;
};

} // namespace yoke::detail

#include "algorithm/runs/run_passes.hpp"
#include "algorithm/device/tuning.hpp"

#include "algorithm/device/pairwise.cl.hpp"
#include "algorithm/runs/fold_runs.cl.hpp"
#include "base/sizes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace yoke::detail {
namespace {

bool has_keys(const run_job& job) {
    return job.fused.program().steps().roots.size() > 1;
}

/// A work-item's share of a step stays in registers, and has a bit of a word for each element.
std::size_t step_share_length(const shaped_program& shaped, data_type type) {
    if (type.compound != nullptr) return std::clamp<std::size_t>(64 / size_of(type), 1, 8);
    if (!shaped.is_tiled()) return 8;
    return 4 * std::min<std::size_t>(divide_up(shaped.tile.rows, size_of(type) == 8 ? 2 : 1), 8);
}

shaped_program build_run_program(const run_job& job, const expression_piece& piece) {
    const data_type type = job.fused.program().type();
    return build_shaped(job.fused, piece, [&](shaped_program& shaped) {
        shaped.tile = shaped.form.numbers.runs;
        if (size_of(type) > 16) shaped.tile.warps = 1; // Each work-item has an element in local memory.
        return program_recipe{fmt::format("#define KEYED {:d}\n#define SPAN {}\n#define PAIRWISE {:d}\n",
                                          has_keys(job), step_share_length(shaped, type), job.op.rounds()),
                              {embedded::pairwise_cl, embedded::fold_runs_cl, job.file},
                              type.compound != nullptr ? 1U : 4U,
                              &job.op};
    });
}

std::size_t run_tile_size(const shaped_program& shaped, const expression_piece& piece, data_type type) {
    const std::size_t count = piece.range.size();
    return round_up(shaped.is_tiled() ? divide_up(count, fixed_tuning::most_run_tiles)
                                      : shaped.run_size(count, piece.worker->facts()),
                    shaped.group_size() * step_share_length(shaped, type));
}

} // namespace

run_passes::run_passes(const run_job& job, const expression_piece& piece, std::uint64_t key_before)
    : job_(job), piece_(piece), key_before_(key_before), start_(size_of(job.fused.program().type()), '\0'),
      shaped_(build_run_program(job, piece)),
      tile_size_(run_tile_size(shaped_, piece, job.fused.program().type())),
      tiles_(divide_up(piece.range.size(), tile_size_)), chain_(*piece.worker, piece.inputs),
      summaries_(piece.worker->pool().acquire((tiles_ + 1) * summary_size())) {
    if (job.exclusive_start != nullptr)
        start_.assign(static_cast<const char*>(job.exclusive_start), start_.size());
}

void run_passes::scan_summaries(const run_passes* previous) {
    if (previous != nullptr)
        chain_.need(copy_bytes({previous->chain_.worker(), previous->summaries_.buffer(),
                                previous->tiles_ * summary_size(), previous->last()},
                               {chain_.worker(), summaries_.buffer(), 0, last()}, summary_size()));
    chain_.launch(shaped_.kernel("scan_summaries"), {1, shaped_.group_size()}, summaries_.buffer(),
                  static_cast<cl_uint>(tiles_), job_.op);
}

std::size_t run_passes::heads() const {
    return chain_.read<cl_uint>(summaries_.buffer(),
                                (tiles_ * summary_size() + heads_offset()) / sizeof(cl_uint));
}

std::size_t run_passes::key_size() const {
    return has_keys(job_) ? size_of(job_.fused.program().type(1)) : 1;
}

std::size_t run_passes::heads_offset() const {
    return round_up(start_.size(), sizeof(cl_uint));
}

std::size_t run_passes::summary_size() const {
    return round_up(heads_offset() + sizeof(cl_uint), alignment_of(job_.fused.program().type()));
}

} // namespace yoke::detail

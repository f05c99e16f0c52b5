#include "yoke/algorithm/runs.hpp"

#include "algorithm/runs/reduce_runs.cl.hpp"
#include "algorithm/runs/run_passes.hpp"
#include "algorithm/runs/scan_runs.cl.hpp"
#include "algorithm/select/joining.hpp"
#include "array/assignment.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

std::vector<run_passes> passes_over(const run_job& job, const std::vector<expression_piece>& pieces,
                                    const graph& keys) {
    const std::vector<std::uint64_t> before = elements_before(keys, job.fused, pieces);
    std::vector<run_passes> passes;
    passes.reserve(pieces.size());
    for (std::size_t i = 0; i < pieces.size(); ++i) passes.emplace_back(job, pieces[i], before[i]);
    return passes;
}

/// This is the only step in which the pieces wait for each other.
void chain_summaries(std::vector<run_passes>& passes) {
    for (std::size_t i = 0; i < passes.size(); ++i)
        passes[i].scan_summaries(i == 0 ? nullptr : &passes[i - 1]);
}

} // namespace

storage_ptr scan_runs(const graph& keys, graph values, graph operation, const void* exclusive_start) {
    const data_type type = values->type;
    const device_operator op(std::move(operation), type);
    const fused_expression fused(keys ? std::vector{values, keys} : std::vector{values});
    if (fused.size() == 0) return evaluate(std::move(values));
    const std::vector<expression_piece> pieces = fused.pieces(size_of(type));
    auto result = std::make_shared<storage>(fused.home(), type, array_layout(pieces.begin(), pieces.end()));

    const run_job job{fused, op, embedded::scan_runs_cl, exclusive_start};
    std::vector<run_passes> passes = passes_over(job, pieces, keys);
    for (run_passes& each : passes) each.launch("summarise_tiles");
    chain_summaries(passes);
    for (std::size_t i = 0; i < passes.size(); ++i) {
        array_part& part = result->parts_to_write()[i];
        passes[i].launch("finish_scan", part.buffer());
        part.written = passes[i].last();
    }
    return result;
}

std::pair<storage_ptr, storage_ptr> reduce_runs(const graph& keys, const graph& values, graph operation) {
    const data_type type = values->type;
    const std::size_t key_size = size_of(keys->type);
    const device_operator op(std::move(operation), type);
    const fused_expression fused({values, keys});
    if (fused.size() == 0) return {evaluate(keys), evaluate(values, keys->extent)};
    const std::vector<expression_piece> pieces = fused.pieces(std::max(size_of(type), key_size));

    const run_job job{fused, op, embedded::reduce_runs_cl};
    std::vector<run_passes> passes = passes_over(job, pieces, keys);
    std::vector<std::pair<array_part, array_part>> scratch;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        scratch.emplace_back(array_part(pieces[i], key_size), array_part(pieces[i], size_of(type)));
        passes[i].launch("reduce_tiles", scratch[i].first.buffer(), scratch[i].second.buffer());
    }
    chain_summaries(passes);

    part_joiner run_keys(keys->type);
    part_joiner totals(type);
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        const cl_uint is_last = i + 1 == pieces.size() ? 1 : 0;
        const std::size_t heads = passes[i].heads();
        const std::size_t ended = heads + is_last - (i == 0 ? 1 : 0);
        array_part keys_here({pieces[i].worker, {0, heads}}, key_size);
        array_part totals_here({pieces[i].worker, {0, ended}}, size_of(type));
        passes[i].launch("pack_runs", scratch[i].first.buffer(), scratch[i].second.buffer(),
                         keys_here.buffer(), totals_here.buffer(), is_last);
        keys_here.written = totals_here.written = passes[i].last();
        run_keys.add_start_of(std::move(keys_here), heads);
        totals.add_start_of(std::move(totals_here), ended);
    }
    return {std::move(run_keys).finish(fused.home()), std::move(totals).finish(fused.home())};
}

} // namespace yoke::detail

#include "yoke/algorithm/runs.hpp"

#include "algorithm/runs/run_passes.hpp"
#include "algorithm/runs/scan_pieces.hpp"
#include "algorithm/select/joining.hpp"
#include "algorithm/select/result_room.hpp"
#include "array/assignment.hpp"
#include "base/fail.hpp"
#include "yoke/algorithm/fold.hpp"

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

/// For each of `passes`, the summary of all up to its end. They run at once. `first_mode` is the first one's.
std::vector<run_summary> totals_through(std::span<run_passes> passes, cl_uint first_mode) {
    for (run_passes& each : passes) {
        each.ask_for_total();
        each.launch(&each == passes.data() ? first_mode : 0, nullptr, ocl::buffer());
    }
    std::vector<run_summary> totals;
    totals.reserve(passes.size());
    for (run_passes& each : passes) totals.push_back(each.total());
    if (!passes.empty()) passes.front().join_pieces(totals);
    return totals;
}

} // namespace

storage_ptr scan_pieces(const run_job& job, const graph& keys, scan_kind kind) {
    const data_type type = job.fused.program().type();
    const std::vector<expression_piece> pieces = job.fused.pieces(size_of(type));
    auto result =
        std::make_shared<storage>(job.fused.home(), type, array_layout(pieces.begin(), pieces.end()));

    std::vector<run_passes> passes = passes_over(job, pieces, keys);
    const std::vector<run_summary> carries = totals_through(std::span(passes).first(passes.size() - 1), 0);
    cl_uint mode = run_mode::with_results;
    if (job.start != nullptr) mode |= run_mode::has_start;
    if (kind == scan_kind::exclusive) mode |= run_mode::is_exclusive;
    const std::span<array_part> parts = result->parts_to_write();
    for (std::size_t i = 0; i < passes.size(); ++i) {
        passes[i].launch(mode, i == 0 ? nullptr : &carries[i - 1], parts[i].buffer());
        parts[i].written = passes[i].pass().chain().last();
    }
    return result;
}

storage_ptr scan_runs(const graph& keys, graph values, graph operation, const void* exclusive_start) {
    const device_operator op(std::move(operation), values->type);
    const fused_expression fused(keys ? std::vector{values, keys} : std::vector{values});
    if (fused.size() == 0) return evaluate(std::move(values));
    return scan_pieces({fused, op, run_results::scan, exclusive_start}, keys,
                       exclusive_start != nullptr ? scan_kind::exclusive : scan_kind::inclusive);
}

std::pair<storage_ptr, storage_ptr> reduce_runs(const graph& keys, const graph& values, graph operation) {
    const data_type type = values->type;
    const std::size_t key_size = size_of(keys->type);
    const device_operator op(std::move(operation), type);
    const fused_expression fused({values, keys});
    if (fused.size() == 0) return {evaluate(keys), evaluate(values, keys->extent)};
    const std::size_t bytes_each = size_of(type) + key_size; // So one allocation also holds a total more.
    const std::vector<expression_piece> pieces = fused.pieces(bytes_each);

    const run_job job{fused, op, run_results::per_run};
    std::vector<run_passes> passes = passes_over(job, pieces, keys);
    std::vector<std::pair<result_room, result_room>> rooms;
    rooms.reserve(pieces.size());
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        const std::size_t size = pieces[i].range.size();
        const std::size_t few = likely_few(passes[i].pass().shaped(), pieces[i], bytes_each);
        const bool is_last = i + 1 == pieces.size();
        const auto& [for_keys, for_totals] = rooms.emplace_back(
            result_room(pieces[i].worker, key_size, size, few),
            result_room(pieces[i].worker, size_of(type), size + (is_last && i != 0 ? 1 : 0), few));
        passes[i].ask_for_total();
        passes[i].launch(is_last ? cl_uint{run_mode::is_last_piece} : 0, nullptr, for_keys.all(),
                         for_keys.few(), for_totals.all(), for_totals.few(), static_cast<cl_uint>(few));
    }
    std::vector<run_summary> carries;
    std::vector<std::size_t> heads;
    heads.reserve(passes.size());
    for (run_passes& each : passes) heads.push_back(each.heads_in(carries.emplace_back(each.total())));
    carries.pop_back();
    passes.front().join_pieces(carries);

    part_joiner run_keys(keys->type);
    part_joiner totals(type);
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        const std::size_t ended = heads[i] + (i + 1 == pieces.size() ? 1 : 0) - (i == 0 ? 1 : 0);
        note_result_size(passes[i].pass().shaped(), pieces[i].range.size(), heads[i]);
        array_part totals_here = std::move(rooms[i].second).holding(ended);
        if (i != 0 && ended != 0) passes[i].mend_first_total(totals_here, carries[i - 1]);
        run_keys.add_start_of(std::move(rooms[i].first).holding(heads[i]), heads[i]);
        totals.add_start_of(std::move(totals_here), ended);
    }
    return {std::move(run_keys).finish(fused.home()), std::move(totals).finish(fused.home())};
}

void fold_in_order(graph values, graph operation, const void* start, void* result) {
    const data_type type = values->type;
    const device_operator op(std::move(operation), type);
    if (element_count(values) == 0) {
        if (start == nullptr) fail<argument_error>("argmin or argmax of no elements has no value");
        return;
    }
    const fused_expression fused({std::move(values)});
    array_layout layout = fused.best_layout(0);
    if (op.needs_fp64() &&
        !std::ranges::all_of(layout, [](const part_place& place) { return place.worker->facts().fp64; }))
        layout = plan_layout(fused.home(), {fused.size(), 0, true});
    std::vector<expression_piece> pieces;
    for (const part_place& place : layout) fused.add_pieces(pieces, place);

    const run_job job{fused, op, run_results::total, start};
    std::vector<run_passes> passes = passes_over(job, pieces, nullptr);
    totals_through(passes, start != nullptr ? cl_uint{run_mode::has_start} : 0)
        .back()
        .copy(static_cast<char*>(result), size_of(type));
}

} // namespace yoke::detail

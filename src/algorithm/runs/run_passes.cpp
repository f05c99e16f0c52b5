#include "algorithm/runs/run_passes.hpp"

#include "algorithm/device/pairwise.cl.hpp"
#include "algorithm/device/streaming.cl.hpp"
#include "algorithm/runs/fold_runs.cl.hpp"
#include "algorithm/runs/runs_cpu.cl.hpp"
#include "algorithm/runs/runs_gpu.cl.hpp"
#include "algorithm/runs/sums_cpu.cl.hpp"
#include "array/operation_text.hpp"
#include "base/numbers.hpp"
#include "base/sizes.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

bool has_keys(const run_job& job) {
    return job.fused.program().steps().roots.size() > 1;
}

std::size_t heads_offset(const run_job& job) {
    return round_up(size_of(job.fused.program().type()), sizeof(cl_uint));
}

std::size_t summary_size(const run_job& job) {
    const data_type type = job.fused.program().type();
    return has_keys(job) ? round_up(heads_offset(job) + sizeof(cl_uint), alignment_of(type)) : size_of(type);
}

/// The local memory of runs_gpu.cl.
std::size_t run_tile_bytes(const run_job& job, const shaped_program& shaped, unsigned width) {
    const std::size_t element =
        size_of(job.fused.program().type()) + (job.results == run_results::per_run ? 2 : 0);
    const std::size_t vector = element * width + (has_keys(job) ? divide_up(width, 8) : 0);
    return shaped.group_size() * (shaped.tile.rows * vector + 2) + look_back_bytes(shaped, summary_size(job));
}

void choose_run_tile(const run_job& job, const expression_piece& piece, shaped_program& shaped,
                     unsigned width) {
    shaped.tile = has_keys(job) ? shaped.form.numbers.runs : shaped.form.numbers.scan;
    tile_tuning& tile = shaped.tile;
    shorten_tile(shaped, piece, width);
    // Wide values beside keys gain more from registers than from one more group on the unit.
    if (job.results == run_results::per_run && width < 4 && job.fused.program().arrays().size() > 1)
        tile.registers = std::min<std::size_t>(tile.registers + tile.registers / 3, 255);
    tile.rows |= 1;
    while (tile.rows * tile.warps > 1 &&
           (run_tile_bytes(job, shaped, width) > shaped.form.numbers.group_memory ||
            shaped.group_size() * tile.rows * width > UINT16_MAX)) {
        if (tile.rows > 1)
            tile.rows -= 2;
        else
            tile.warps /= 2;
    }
}

void add_cpu_sums(program_recipe& recipe, const fused_expression& fused) {
    const scalar_type type = fused.program().type();
    const scalar_type result = is_floating(type) ? type : unsigned_like(type);
    recipe.spell("result_t", name_of(result));
    recipe.spell("sum_t", name_of(size_of(type) < 4 ? scalar_type::u32 : result));
    recipe.define("STREAMING", fused.size() * size_of(type) >= fixed_tuning::least_streamed_result);
    recipe.files.push_back(embedded::streaming_cl);
}

single_pass run_pass_over(const run_job& job, const expression_piece& piece) {
    unsigned width = 1;
    shaped_program built = build_shaped(job.fused, piece, [&](shaped_program& shaped) {
        program_recipe recipe{.op = &job.op};
        recipe.define("KEYED", has_keys(job));
        if (has_keys(job)) {
            recipe.define("GAP_BEFORE_HEADS", heads_offset(job) - size_of(job.fused.program().type()));
            recipe.define("GAP_AFTER_HEADS", summary_size(job) - heads_offset(job) - sizeof(cl_uint));
        }
        recipe.define("SCAN", job.results == run_results::scan);
        recipe.define("PER_RUN", job.results == run_results::per_run);
        recipe.define("PAIRWISE", job.op.rounds());
        recipe.files.reserve(10);
        recipe.files.push_back(embedded::pairwise_cl);
        std::string_view file = embedded::runs_cpu_cl;
        width = 1;
        if (shaped.is_tiled()) {
            file = embedded::runs_gpu_cl;
            width = job.fused.program().narrow_width();
            choose_run_tile(job, piece, shaped, width);
            recipe.local_bytes = run_tile_bytes(job, shaped, width);
        } else if (job.adds_numbers) {
            file = embedded::sums_cpu_cl;
            width = 4;
            add_cpu_sums(recipe, job.fused);
        }
        recipe.width = width;
        add_single_pass(recipe, shaped, summary_size(job), embedded::fold_runs_cl, file);
        return recipe;
    });
    return {std::move(built), width, summary_size(job), {job.fused, piece}, &job.op};
}

} // namespace

run_passes::run_passes(const run_job& job, const expression_piece& piece, std::uint64_t key_before)
    : job_(job), piece_(piece), key_before_(key_before),
      no_element_(size_of(job.fused.program().type()), '\0'), pass_(run_pass_over(job, piece)) {}

run_summary run_passes::total() {
    run_summary bytes(summary_size(job_), '\0');
    pass_.read_total(bytes.data());
    return bytes;
}

std::size_t run_passes::heads_in(const run_summary& total) const {
    return load_as<cl_uint>(total.data() + heads_offset(job_));
}

void run_passes::join_pieces(std::vector<run_summary>& totals) {
    if (totals.size() < 2) return;
    std::string all;
    for (run_summary& total : totals) {
        if (has_keys(job_)) { // Only whether there is a head matters, and their number could wrap round.
            const cl_uint has_head = heads_in(total) != 0 ? 1 : 0;
            std::memcpy(total.data() + heads_offset(job_), &has_head, sizeof has_head);
        }
        all += total;
    }
    worker_state& worker = *piece_.worker;
    const pool_block block = worker.pool().acquire(all.size());
    upload({worker, block.buffer()}, all.data(), all.size());
    command_chain chain(worker, {});
    chain.launch(pass_.shaped().kernel("join_pieces"), {}, block.buffer(),
                 static_cast<cl_uint>(totals.size()), job_.op);
    download({worker, block.buffer(), 0, chain.last()}, all.data(), all.size());
    for (std::size_t i = 0; i < totals.size(); ++i)
        totals[i] = all.substr(i * summary_size(job_), summary_size(job_));
}

void run_passes::mend_first_total(array_part& totals, const run_summary& carry) {
    const ocl::buffer none;
    command_chain& chain = pass_.chain();
    chain.need(totals.written);
    chain.launch(pass_.shaped().kernel("mend_first_total"), {}, none, none, totals.buffer(), none, cl_uint{0},
                 cl_uint{0}, key_before(), element_at(nullptr), carried(&carry), job_.op,
                 expression_arguments{job_.fused, piece_});
    totals.written = chain.last();
}

untyped_argument run_passes::key_before() const {
    return {&key_before_, has_keys(job_) ? size_of(job_.fused.program().type(1)) : 1};
}

untyped_argument run_passes::carried(const run_summary* carry) const {
    if (job_.results == run_results::total) return {no_element_.data(), 1};
    return element_at(carry != nullptr ? carry->data() : nullptr);
}

untyped_argument run_passes::element_at(const void* value) const {
    return {value != nullptr ? value : no_element_.data(), no_element_.size()};
}

} // namespace yoke::detail

#include "yoke/algorithm/select.hpp"

#include "algorithm/device/counting.cl.hpp"
#include "algorithm/device/single_pass.hpp"
#include "algorithm/device/streaming.cl.hpp"
#include "algorithm/select/joining.hpp"
#include "algorithm/select/keeping.cl.hpp"
#include "algorithm/select/result_room.hpp"
#include "algorithm/select/select_cpu.cl.hpp"
#include "algorithm/select/select_gpu.cl.hpp"
#include "array/assignment.hpp"
#include "array/operation_text.hpp"
#include "data/storage_copies.hpp"

namespace yoke::detail {
namespace {

enum class selection { chosen, chosen_then_rest, run_heads };

/// The local memory of select_gpu.cl.
std::size_t selection_tile_bytes(const shaped_program& shaped, std::size_t vector_bytes) {
    return shaped.group_size() * shaped.tile.rows * (vector_bytes + 2) +
           look_back_bytes(shaped, sizeof(cl_uint));
}

/// Each element takes a register, however narrow it is, and comparing wide ones takes more.
void add_selection_tiles(program_recipe& recipe, shaped_program& shaped, const expression_piece& piece,
                         std::size_t element_size) {
    const unsigned width = recipe.width;
    shaped.tile = shaped.form.numbers.copy_if;
    shaped.tile.rows = divide_up(shaped.tile.rows * std::min(width, 4U), width);
    if (element_size == 8) shaped.tile.rows -= shaped.tile.rows * 3 / 10;
    shorten_tile(shaped, piece, width);
    while (shaped.tile.rows > 1 &&
           (selection_tile_bytes(shaped, width * element_size) > shaped.form.numbers.group_memory ||
            shaped.group_size() * shaped.tile.rows * width > UINT16_MAX))
        --shaped.tile.rows;
    recipe.local_bytes = selection_tile_bytes(shaped, width * element_size);
}

/// A lone work-item's tile is in local memory too, with a partition twice.
void add_selection_runs(program_recipe& recipe, shaped_program& shaped, const device_facts& device,
                        const fused_expression& fused, bool keeps_rest) {
    const scalar_type type = fused.program().type();
    const std::size_t bytes_each = size_of(type) * (keeps_rest ? 2 : 1);
    std::size_t& most = shaped.form.numbers.cached_run;
    most = std::max<std::size_t>(round_down(std::min(most, device.local_memory / 2 / bytes_each), 64), 64);
    recipe.spell("place_t", name_of(unsigned_like(type)));
    recipe.define("MOST_IN_TILE", most);
    recipe.define("STREAMING", fused.size() * size_of(type) >= fixed_tuning::least_streamed_result);
    recipe.files.push_back(embedded::streaming_cl);
}

single_pass selection_over(selection kind, const fused_expression& fused, const expression_piece& piece) {
    const std::size_t size = size_of(fused.program().type());
    const bool keeps_rest = kind == selection::chosen_then_rest;
    unsigned width = 1;
    shaped_program built = build_shaped(fused, piece, [&](shaped_program& shaped) {
        width = shaped.is_tiled() ? fused.program().narrow_width() : size == 8 ? 4 : 8;
        program_recipe recipe{.width = width};
        recipe.define("RUN_HEADS", kind == selection::run_heads);
        recipe.define("KEEP_REST", keeps_rest);
        recipe.files.reserve(10);
        recipe.files.push_back(embedded::counting_cl);
        if (shaped.is_tiled())
            add_selection_tiles(recipe, shaped, piece, size);
        else
            add_selection_runs(recipe, shaped, piece.worker->facts(), fused, keeps_rest);
        add_single_pass(recipe, shaped, sizeof(cl_uint), embedded::keeping_cl,
                        shaped.is_tiled() ? embedded::select_gpu_cl : embedded::select_cpu_cl);
        return recipe;
    });
    return {std::move(built), width, sizeof(cl_uint), {fused, piece}};
}

/// A piece's selection, queued when this is made.
class queued_selection {
public:
    /// `before_piece` holds the bytes of the element before the piece, for `run_heads`.
    queued_selection(selection kind, const fused_expression& fused, const expression_piece& piece,
                     std::uint64_t before_piece)
        : pass_(selection_over(kind, fused, piece)), size_(piece.range.size()),
          element_size_(size_of(fused.program().type())),
          few_(kind == selection::chosen_then_rest ? 0 : likely_few(pass_.shaped(), piece, element_size_)),
          kept_(piece.worker, element_size_, size_, few_) {
        if (kind == selection::chosen_then_rest) rest_.emplace(piece, element_size_);
        pass_.ask_for_total();
        pass_.launch(kept_.all(), rest_ ? rest_->buffer().get() : kept_.few(), static_cast<cl_uint>(few_),
                     untyped_argument{&before_piece, element_size_});
    }

    /// Waits. The two sides of a partition together fill half of their blocks, so neither moves.
    void add_kept_to(part_joiner& result) {
        pass_.read_total(&count_);
        array_part part = std::move(kept_).holding(count_);
        if (rest_) return result.add_loosely(std::move(part), count_);
        note_result_size(pass_.shaped(), size_, count_);
        result.add_start_of(std::move(part), count_);
    }

    void add_rest_to(part_joiner& result) {
        if (rest_) result.add_loosely(std::move(*rest_), size_ - count_);
    }

private:
    single_pass pass_;
    std::size_t size_;
    std::size_t element_size_;
    std::size_t few_;
    result_room kept_;
    std::optional<array_part> rest_;
    cl_uint count_ = 0;
};

/// `roots` are the values, and unless it is for `run_heads` the conditions.
partitioned run_selection(selection kind, std::vector<graph> roots) {
    graph values = roots.front();
    const data_type type = values->type;
    if (type.compound != nullptr && element_count(values) != 0) {
        roots.front() = index_node(values->extent.home, element_count(values));
        partitioned result = run_selection(kind, std::move(roots));
        result.values = evaluate(looked_up(std::move(values), array_node(result.values, scalar_type::i64)));
        return result;
    }
    const fused_expression fused(std::move(roots));
    if (fused.size() == 0) return {evaluate(std::move(values)), 0};
    const std::vector<expression_piece> pieces = fused.pieces(size_of(type));
    const std::vector<std::uint64_t> before =
        elements_before(kind == selection::run_heads ? values : nullptr, fused, pieces);

    std::vector<queued_selection> queued;
    queued.reserve(pieces.size());
    for (std::size_t i = 0; i < pieces.size(); ++i) queued.emplace_back(kind, fused, pieces[i], before[i]);
    part_joiner kept(type);
    for (queued_selection& each : queued) each.add_kept_to(kept);
    const std::size_t count = kept.size();
    for (queued_selection& each : queued) each.add_rest_to(kept);
    storage_ptr result = std::move(kept).finish(fused.home());

    // Each partition doubles the parts, so repeated ones have to join them again.
    if (kind == selection::chosen_then_rest && pieces.size() > 1)
        result = copy_to_layout(*result, fused.home(),
                                plan_layout(fused.home(), {fused.size(), size_of(type), needs_fp64(type)}));
    return {std::move(result), count};
}

} // namespace

storage_ptr select_elements(graph values, graph conditions) {
    return run_selection(selection::chosen, {std::move(values), std::move(conditions)}).values;
}

partitioned partition_elements(graph values, graph conditions) {
    return run_selection(selection::chosen_then_rest, {std::move(values), std::move(conditions)});
}

storage_ptr run_heads(graph values) {
    return run_selection(selection::run_heads, {std::move(values)}).values;
}

} // namespace yoke::detail

#include "yoke/algorithm/select.hpp"

#include "algorithm/scan/prefix_passes.hpp"
#include "algorithm/select/joining.hpp"
#include "algorithm/select/keeping.cl.hpp"
#include "algorithm/select/select_cpu.cl.hpp"
#include "algorithm/select/select_gpu.cl.hpp"
#include "array/assignment.hpp"
#include "data/storage_copies.hpp"

#include <fmt/core.h>

namespace yoke::detail {
namespace {

enum class selection { chosen, chosen_then_rest, run_heads };

/// A piece's selection, queued when this is made. Its size is not known yet, so it gets room for all.
class queued_selection {
public:
    /// `before_piece` holds the bytes of the element before the piece, for `run_heads`.
    queued_selection(selection kind, const fused_expression& fused, const expression_piece& piece,
                     std::uint64_t before_piece)
        : passes_(algorithm_for(kind), fused, piece), count_(piece.worker->pool().acquire(sizeof(cl_uint))),
          kept_(piece, size_of(fused.program().type())) {
        const std::size_t size = size_of(fused.program().type());
        if (kind == selection::chosen_then_rest) rest_.emplace(piece, size);
        passes_.finish(kept_.buffer(), rest_ ? rest_->buffer() : kept_.buffer(), count_.buffer(),
                       untyped_argument{&before_piece, size});
    }

    /// Waits, and hands over the parts.
    void collect(part_joiner& kept, part_joiner& rest) {
        const std::size_t count = passes_.chain().read<cl_uint>(count_.buffer(), 0);
        if (rest_) rest.add_start_of(std::move(*rest_), kept_.range.size() - count);
        kept.add_start_of(std::move(kept_), count);
    }

private:
    static prefix_algorithm algorithm_for(selection kind) {
        return {scalar_type::u32,
                fmt::format("#define RUN_HEADS {:d}\n#define KEEP_REST {:d}\n", kind == selection::run_heads,
                            kind == selection::chosen_then_rest),
                embedded::select_cpu_cl,
                embedded::select_gpu_cl,
                &tuning::copy_if,
                embedded::keeping_cl};
    }

    prefix_passes passes_;
    pool_block count_;
    array_part kept_;
    std::optional<array_part> rest_;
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
    part_joiner rest(type);
    for (queued_selection& each : queued) each.collect(kept, rest);
    const std::size_t count = kept.size();
    kept.add(std::move(rest));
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

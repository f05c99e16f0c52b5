#include "algorithm/reduce/partials.hpp"

#include "algorithm/device/command_chain.hpp"
#include "algorithm/device/pairwise.cl.hpp"
#include "algorithm/device/shaped_program.hpp"
#include "algorithm/reduce/fold.cl.hpp"
#include "algorithm/reduce/reduce_cpu.cl.hpp"
#include "algorithm/reduce/reduce_gpu.cl.hpp"
#include "array/operation_text.hpp"
#include "base/sizes.hpp"
#include "data/storage_copies.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

bool finds_position(reduction kind) {
    return kind == reduction::argmin || kind == reduction::argmax;
}

/// As TOTAL, which may be narrower.
const char* extreme_identity(scalar_type type, bool is_minimum) {
    if (is_floating(type)) return "NAN";
    if (!is_signed_integer(type)) return is_minimum ? "ULONG_MAX" : "0";
    return is_minimum ? "(ULONG_MAX >> (65 - 8 * sizeof(TOTAL)))" : "(1UL << (8 * sizeof(TOTAL) - 1))";
}

const char* extreme_rule(scalar_type type, bool is_minimum) {
    if (type == scalar_type::f32) return is_minimum ? "FLOAT_min(a, b)" : "FLOAT_max(a, b)";
    if (is_floating(type)) return is_minimum ? "fmin(a, b)" : "fmax(a, b)";
    return is_minimum ? "min(a, b)" : "max(a, b)";
}

/// The macros that fold.cl asks for.
void define_fold(program_recipe& recipe, reduction kind, scalar_type element) {
    // Signed totals are kept unsigned, where overflow is defined.
    const bool is_sum = kind == reduction::sum;
    const bool accumulates = is_sum || kind == reduction::product;
    const scalar_type total = accumulates && !is_floating(element) ? scalar_type::u64 : element;
    const bool is_minimum = kind == reduction::min || kind == reduction::argmin;
    recipe.spell("TOTAL", name_of(total));
    recipe.spell("SUBTOTAL", name_of(is_sum && size_of(element) <= 2 ? scalar_type::i32 : total));
    if (accumulates) {
        recipe.spell("IDENTITY", is_sum ? "0" : "1");
        return recipe.spell("COMBINE(a, b)", is_sum ? "(a + b)" : "(a * b)");
    }
    recipe.spell("IDENTITY", extreme_identity(element, is_minimum));
    if (finds_position(kind)) return recipe.spell("BEATS", is_minimum ? "<" : ">");
    recipe.spell("COMBINE(a, b)", extreme_rule(element, is_minimum));
}

/// A piece's reduction, queued when this is made.
class queued_reduction {
public:
    queued_reduction(reduction kind, const fused_expression& fused, const expression_piece& piece)
        : kind_(kind), fused_(fused), piece_(piece),
          shaped_(build_shaped(fused, piece, [this](shaped_program& asked) { return recipe_for(asked); })),
          groups_(group_count()), slots_(*piece.worker, slot_count() * sizeof(cl_ulong)) {
        command_chain chain({fused, piece});
        chain.launch(shaped_.kernel("reduce"), {groups_, shaped_.group_size()}, ringing{}, slots_,
                     static_cast<cl_uint>(piece.range.size()), expression_arguments{fused, piece});
        launched_ = chain.last();
    }

    void collect(std::vector<partial_result>& results) const {
        std::vector<cl_ulong> slots(slot_count());
        slots_.read(launched_, slots.data(), slots.size() * sizeof(cl_ulong));
        results.reserve(results.size() + groups_);
        for (std::size_t group = 0; group < groups_; ++group)
            results.push_back(
                {slots[group], piece_.range.begin + (finds_position(kind_) ? slots[groups_ + group] : 0)});
    }

private:
    unsigned width(bool is_tiled) const { return is_tiled ? fused_.program().narrow_width() : 16; }
    std::size_t slot_count() const { return groups_ * (finds_position(kind_) ? 2 : 1); }

    bool adds_floats() const { return kind_ == reduction::sum && is_floating(fused_.program().type()); }
    std::size_t subtotal_steps() const { return adds_floats() ? 16 : 256; }

    /// A GPU has no registers for a pairwise total. It gets so many groups that each item has few subtotals.
    bool adds_pairwise(bool is_tiled) const { return adds_floats() && !is_tiled; }

    /// About four stretches of memory in all are enough.
    std::size_t cpu_streams() const {
        const std::size_t arrays = fused_.program().arrays().size();
        if (finds_position(kind_) || !fused_.program().is_light() || arrays == 0 || arrays > 3) return 1;
        return arrays == 1 ? 4 : 2;
    }

    std::size_t group_count() const {
        const tuning& numbers = shaped_.form.numbers;
        const bool is_tiled = shaped_.is_tiled();
        const std::size_t count = piece_.range.size();
        const std::size_t step = shaped_.group_size() * width(is_tiled);
        const std::size_t least_work =
            is_tiled ? step * std::min<std::size_t>(shaped_.tile.rows, 4) : numbers.shortest_run;
        const std::size_t enough =
            piece_.worker->facts().compute_units *
            (is_tiled ? divide_up(numbers.groups_per_unit * 4, shaped_.tile.warps) : numbers.runs_per_unit);
        const std::size_t most_steps = adds_pairwise(is_tiled) ? count : subtotal_steps() * subtotal_steps();
        const std::size_t fewest = divide_up(count, most_steps * step);
        return std::max(fewest, std::min(divide_up(count, least_work), round_up(fewest, enough)));
    }

    program_recipe recipe_for(shaped_program& shaped) const {
        shaped.tile = shaped.form.numbers.reduce;
        if (!fused_.program()
                 .is_light()) // It needs the registers, and has work to do while loads are in flight.
            shaped.tile = {.warps = divide_up(shaped.tile.warps, 2), .rows = divide_up(shaped.tile.rows, 2)};
        program_recipe recipe{{},
                              {embedded::pairwise_cl, embedded::fold_cl,
                               shaped.is_tiled() ? embedded::reduce_gpu_cl : embedded::reduce_cpu_cl},
                              width(shaped.is_tiled())};
        define_fold(recipe, kind_, fused_.program().type());
        recipe.define("SUBTOTAL_STEPS", subtotal_steps());
        recipe.define("STREAMS", shaped.is_tiled() ? 1 : cpu_streams());
        recipe.define("PAIRWISE", adds_pairwise(shaped.is_tiled()));
        return recipe;
    }

    reduction kind_;
    const fused_expression& fused_;
    const expression_piece& piece_;
    shaped_program shaped_;
    std::size_t groups_;
    mail slots_;
    ticket launched_;
};

} // namespace

std::vector<partial_result> reduce_on_devices(reduction kind, const fused_expression& fused) {
    const std::vector<expression_piece> pieces = fused.pieces();
    std::vector<queued_reduction> queued;
    queued.reserve(pieces.size());
    for (const expression_piece& piece : pieces) queued.emplace_back(kind, fused, piece);
    std::vector<partial_result> results;
    for (const queued_reduction& each : queued) each.collect(results);
    return results;
}

} // namespace yoke::detail

#include "array/fused_expression.hpp"

#include "array/graph_cutting.hpp"
#include "array/reordering.hpp"
#include "array/walk_parameters.hpp"
#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "data/storage_copies.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace yoke::detail {
namespace {

expression_extent common_extent(const std::vector<graph>& roots, const expression_extent& fallback) {
    expression_extent extent;
    for (const graph& root : roots) {
        if (root->spread != nullptr)
            fail<argument_error>(
                "this call works within one process, but got {} elements that are spread over "
                "ranks; assign them to a yoke::mpi::array, and use its piece() or to_vector()",
                element_count(root));
        extent.merge(root->extent);
    }
    if (!extent.size) extent.size = fallback.size ? *fallback.size : element_count(roots.front());
    if (!extent.home) extent.home = fallback.home;
    if (!extent.home && *extent.size != 0) extent.home = team::current();
    return extent;
}

std::vector<graph> cut_each(std::vector<graph> roots, const expression_extent& extent) {
    for (graph& root : roots) root = cut_to_fit(with_leaves_in_order(std::move(root)), extent);
    return roots;
}

/// The part of a leaf's storage in which the expression's element `index` begins.
const array_part& part_with(const storage_view& view, std::size_t index) {
    return view.values->parts_in({view.position(index), view.position(index) + 1}).front();
}

/// How many elements of the expression begin within `distance` of the first one's start.
std::size_t elements_within(const storage_view& view, std::size_t distance) {
    return view.stride == 0 ? SIZE_MAX : distance / static_cast<std::size_t>(std::abs(view.stride)) + 1;
}

/// How many of `indices`, from the first on, have a reach that `fits`.
template <class Fits>
std::size_t run_that(const storage_view& view, index_range indices, const Fits& fits) {
    if (fits(view.reach(indices))) return indices.size();
    return first_that_fails({0, indices.size()}, [&](std::size_t last) {
        return fits(view.reach({indices.begin, indices.begin + last + 1}));
    });
}

/// A block that goes over the edge of a part again and again is not cut each time, but taken whole.
std::size_t walk_in_part(const storage_view& view, index_range indices) {
    const index_range part = part_with(view, indices.begin).range;
    const std::size_t run = run_that(view, indices, [&](index_range reach) { return covers(part, reach); });
    if (run == indices.size()) return run;
    const std::size_t block = view.walk->revisiting_block();
    const std::size_t begin = view.walk->skip + indices.begin;
    const std::size_t end = round_down(begin + run, block);
    return (end > begin ? end : round_down(begin, block) + block) - begin;
}

/// How many elements of the expression, from the first of `indices` on, begin in the same part. Either all of
/// them end in it too, or the first does not. It may be more than there are.
std::size_t run_in_part(const storage_view& view, index_range indices) {
    if (view.walk) return walk_in_part(view, indices);
    const index_range part = part_with(view, indices.begin).range;
    const std::size_t at = view.position(indices.begin);
    if (view.stride < 0) return elements_within(view, at - part.begin);
    return elements_within(view, part.end - at - (at + view.span <= part.end ? view.span : 1));
}

bool is_at_hand(const storage_view& view, const worker_pin& worker, index_range indices) {
    const array_part& part = part_with(view, indices.begin);
    return part.worker == worker && covers(part.range, view.reach(indices));
}

std::size_t longest_walk(const expression_node& leaf, const worker_pin& worker, index_range indices) {
    if (is_at_hand(leaf.view, worker, indices)) return indices.size();
    const std::size_t most = most_part_elements(worker->facts(), size_of(leaf.type));
    const std::size_t run =
        run_that(leaf.view, indices, [&](index_range reach) { return reach.size() <= most; });
    if (const std::size_t span = leaf.view.walk->interleaved_span(); run < indices.size() && span > most)
        fail<out_of_memory>(
            "a transposed view reads {} on another worker, but one allocation on '{}' holds at most {}; "
            "share the array first, with to(team)",
            format_bytes(span * size_of(leaf.type)), worker->facts().name,
            format_bytes(most * size_of(leaf.type)));
    return run;
}

/// The most of `indices`, from the first on, for which `leaf` can be in one buffer on the worker.
std::size_t longest_piece(const expression_node& leaf, const worker_pin& worker, index_range indices) {
    const std::size_t begin = indices.begin;
    const std::size_t run = std::min(run_in_part(leaf.view, indices), indices.size());
    if (leaf.view.walk) return longest_walk(leaf, worker, {begin, begin + run});
    if (is_at_hand(leaf.view, worker, {begin, begin + 1})) return run;
    const std::size_t most = most_part_elements(worker->facts(), size_of(leaf.type));
    return std::min(run, elements_within(leaf.view, most - std::min(most, leaf.view.span)));
}

void bind_array(expression_piece& piece, const expression_node& leaf) {
    const std::size_t first = leaf.view.walk ? leaf.view.first : leaf.view.position(piece.range.begin);
    if (is_at_hand(leaf.view, piece.worker, piece.range)) {
        const array_part& part = part_with(leaf.view, piece.range.begin);
        piece.arrays.push_back({part.buffer().get(), part.offset_of(first)});
        piece.inputs.push_back(part.written);
        return;
    }
    fetched_elements copy = fetch_elements(*leaf.view.values, leaf.view.reach(piece.range), *piece.worker);
    piece.arrays.push_back({copy.where.memory->get(), first - copy.first});
    piece.inputs.push_back(copy.where.written);
    piece.fetched.push_back(std::move(copy.where.owner));
}

/// Whether the walk goes once through its storage, as one over the interior of a matrix does.
bool goes_forward(const index_map& walk) {
    return walk.revisiting_block() == 1 &&
           std::ranges::all_of(walk.axes, [](const map_axis& each) { return !each.edge && each.stride > 0; });
}

bool may_lead(const storage_view& view, std::size_t result_size) {
    if (!view.walk) return view.stride != 0 && result_size == 0;
    return result_size != 0 ? goes_forward(*view.walk)
                            : view.walk->axes.front().stride != 0 && view.walk->interleaved_span() == 0;
}

/// The operand to compute beside, if any. A result is not stored in the reversed or thinned-out layout of a
/// view, which would put it far from the arrays that it meets later.
const storage_view* leading_view(const expression_program& program, std::size_t result_size) {
    const storage_view* leader = nullptr;
    for (const expression_node* leaf : program.arrays()) {
        if (leaf->view.stride == 1) return &leaf->view;
        if (leader == nullptr && may_lead(leaf->view, result_size)) leader = &leaf->view;
    }
    return leader;
}

/// Drivers warn of wide vectors on standard error, and by default may get `6.0f / 3` wrong in the last digit.
std::string expression_options(const ocl::device& device) {
    const bool can_round =
        (device.info<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    return can_round ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
}

} // namespace

vector_form expression_piece::form(unsigned width) const {
    return {width,
            std::ranges::all_of(arrays, [&](const bound_array& each) { return each.offset % width == 0; }),
            worker->facts().flushes_subnormals};
}

fused_expression::fused_expression(std::vector<graph> roots, const expression_extent& fallback)
    : extent_(common_extent(roots, fallback)), roots_(cut_each(std::move(roots), extent_)), program_(roots_) {
}

bool fused_expression::can_run_at(const array_layout& layout) const {
    return !program_.needs_fp64() ||
           std::ranges::all_of(layout, [](const part_place& place) { return place.worker->facts().fp64; });
}

array_layout fused_expression::best_layout(std::size_t result_size) const {
    array_layout layout;
    if (size() == 0) return layout;
    if (const storage_view* const leader = leading_view(program_, result_size)) {
        for (std::size_t begin = 0; begin < size(); begin = layout.back().range.end) {
            const std::size_t count = std::min(size() - begin, run_in_part(*leader, {begin, size()}));
            add_places(layout, part_with(*leader, begin).worker, {begin, begin + count}, result_size);
        }
        if (can_run_at(layout) && (result_size == 0 || has_room_for(layout, result_size))) return layout;
    }
    return plan_layout(home(), {size(), result_size, program_.needs_fp64()});
}

std::vector<expression_piece> fused_expression::pieces(std::size_t result_size) const {
    std::vector<expression_piece> pieces;
    for (const part_place& place : best_layout(result_size)) add_pieces(pieces, place);
    return pieces;
}

void fused_expression::add_pieces(std::vector<expression_piece>& pieces, const part_place& place) const {
    for (std::size_t begin = place.range.begin; begin < place.range.end; begin = pieces.back().range.end) {
        std::size_t end = place.range.end;
        for (const index_map* walk : program_.walks())
            end = begin + std::min(end - begin, walk_parameters(*walk).longest_piece(begin));
        for (const expression_node* leaf : program_.arrays())
            end = begin + std::min(end - begin, longest_piece(*leaf, place.worker, {begin, end}));
        expression_piece& piece = pieces.emplace_back(expression_piece{{place.worker, {begin, end}}});
        piece.arrays.reserve(program_.arrays().size());
        piece.inputs.reserve(program_.arrays().size() + 1);
        for (const expression_node* leaf : program_.arrays()) bind_array(piece, *leaf);
    }
}

std::shared_ptr<generated_program>
fused_expression::build(const expression_piece& piece, vector_form form, std::string key,
                        const std::function<generated_text()>& make_text) const {
    key.push_back('\n');
    program_.append_key(key, form);
    const auto whole_text = [&] {
        const generated_text own = make_text();
        return generated_text{program_.text(form) + own.text,
                              expression_options(piece.worker->device()) + " " + own.options};
    };
    return piece.worker->program(key, std::cref(whole_text));
}

void fused_expression::bind(const ocl::kernel& kernel, const expression_piece& piece, unsigned index) const {
    kernel.set_arg(index++, cl_ulong{piece.range.begin});
    for (std::size_t slot = 0; slot < piece.arrays.size(); ++slot) {
        kernel.set_arg(index++, piece.arrays[slot].buffer);
        kernel.set_arg(index++, piece.arrays[slot].offset);
        const expression_node& leaf = *program_.arrays()[slot];
        if (leaf.view.stride != 1 && !leaf.view.walk) kernel.set_arg(index++, cl_long{leaf.view.stride});
        if (leaf.op == operation::pointer) kernel.set_arg(index++, cl_ulong{leaf.view.span - 1});
    }
    for (const expression_node* scalar : program_.scalars())
        kernel.set_arg_bytes(index++, scalar->scalar.data(), scalar->scalar.size());
    for (const index_map* walk : program_.walks())
        index = walk_parameters(*walk).bind(kernel, index, piece.range.begin);
}

} // namespace yoke::detail

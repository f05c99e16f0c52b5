#include "array/fused_expression.hpp"

#include "array/graph_cutting.hpp"
#include "storage/transfer.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

expression_extent common_extent(const std::vector<graph>& roots, const expression_extent& fallback) {
    expression_extent extent;
    for (const graph& root : roots) extent.merge(root->extent);
    if (!extent.size) extent.size = fallback.size ? *fallback.size : element_count(roots.front());
    if (!extent.home) extent.home = fallback.home;
    if (!extent.home && *extent.size != 0) extent.home = team::current();
    return extent;
}

std::vector<graph> cut_each(std::vector<graph> roots, const expression_extent& extent) {
    for (graph& root : roots) root = cut_to_fit(std::move(root), extent);
    return roots;
}

/// The part of a leaf's storage that has the expression's element `index`.
const array_part& part_with(const expression_node& leaf, std::size_t index) {
    return leaf.values->parts_in({leaf.first + index, leaf.first + index + 1}).front();
}

void bind_array(expression_piece& piece, const expression_node& leaf) {
    const array_part* part = &part_with(leaf, piece.range.begin);
    const index_range wanted{leaf.first + piece.range.begin, leaf.first + piece.range.end};
    if (part->worker != piece.worker) {
        array_part& copy = piece.fetched.emplace_back(part_place{piece.worker, wanted}, size_of(leaf.type));
        copy_elements(*leaf.values, wanted, copy, wanted.begin);
        part = &copy;
    }
    piece.arrays.push_back({part->buffer().get(), part->offset_of(wanted.begin)});
    piece.inputs.push_back(part->written);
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
            std::ranges::all_of(arrays, [&](const bound_array& each) { return each.offset % width == 0; })};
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
    if (!program_.arrays().empty()) {
        const expression_node& leader = *program_.arrays().front();
        const index_range used{leader.first, leader.first + size()};
        for (const array_part& part : leader.values->parts_in(used)) {
            const index_range here = intersection(part.range, used);
            add_places(layout, part.worker, {here.begin - used.begin, here.end - used.begin}, result_size);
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
        for (const expression_node* leaf : program_.arrays()) {
            const array_part& part = part_with(*leaf, begin);
            end = std::min(end, part.range.end - leaf->first);
            if (part.worker != place.worker)
                end = std::min(end, begin + most_part_elements(place.worker->facts(), size_of(leaf->type)));
        }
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
    for (const expression_piece::bound_array& array : piece.arrays) {
        kernel.set_arg(index++, array.buffer);
        kernel.set_arg(index++, array.offset);
    }
    for (const expression_node* scalar : program_.scalars())
        kernel.set_arg_bytes(index++, &scalar->scalar, size_of(scalar->type));
}

} // namespace yoke::detail

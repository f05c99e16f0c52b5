#include "algorithm/axis/fold_lines.hpp"

#include "algorithm/axis/line_pass.hpp"
#include "array/assignment.hpp"

namespace yoke::detail {
namespace {

class line_folder {
public:
    line_folder(const line_operator& operation, const team& home) : operation_(operation), home_(home) {}

    /// The folds of the box that begins `first` elements into the piece, on its worker.
    array_part fold(const fused_expression& fused, const expression_piece& piece, std::size_t first,
                    line_extents box) const {
        shorter_lines rest = shorten_lines({fused, piece, first, box, operation_});
        while (rest.length > 1) {
            const part_place place = rest.values;
            const fused_expression partial({as_array(std::move(rest.values))});
            std::vector<expression_piece> whole;
            partial.add_pieces(whole, place);
            rest =
                shorten_lines({partial, whole.front(), 0, {box.outer, rest.length, box.inner}, operation_});
        }
        return std::move(rest.values);
    }

    graph as_array(array_part part) const {
        std::vector<array_part> parts;
        parts.push_back(std::move(part));
        const data_type type = operation_.identity->type;
        return array_node(std::make_shared<storage>(home_, type, std::move(parts)), type);
    }

private:
    const line_operator& operation_;
    team home_;
};

/// The largest box at the start of `range`: whole slabs, whole rows of one slab, or a part of one row.
line_extents box_at(index_range range, line_extents all) {
    const std::size_t slab = all.length * all.inner;
    const std::size_t in_row = std::min(range.size(), all.inner - range.begin % all.inner);
    const std::size_t in_slab = std::min(range.size(), slab - range.begin % slab);
    if (in_row < all.inner) return {1, 1, in_row};
    if (in_slab < slab) return {1, in_slab / all.inner, all.inner};
    return {range.size() / slab, all.length, all.inner};
}

/// The folds of one box, and where they belong in the result.
struct box_totals {
    array_part totals;
    index_range place;
};

std::vector<box_totals> fold_boxes(const line_folder& folder, const fused_expression& fused,
                                   line_extents extents) {
    array_layout layout;
    for (const part_place& place : fused.best_layout(0))
        add_places(layout, place.worker, place.range, size_of(fused.program().type()));
    std::vector<expression_piece> pieces;
    for (const part_place& place : layout) fused.add_pieces(pieces, place);
    std::vector<box_totals> all;
    for (const expression_piece& piece : pieces)
        for (std::size_t begin = piece.range.begin; begin < piece.range.end;) {
            const line_extents box = box_at({begin, piece.range.end}, extents);
            const std::size_t place =
                begin / (extents.length * extents.inner) * extents.inner + begin % extents.inner;
            all.push_back({folder.fold(fused, piece, begin - piece.range.begin, box),
                           {place, place + box.outer * box.inner}});
            begin += box.outer * box.length * box.inner;
        }
    return all;
}

} // namespace

line_operator::line_operator(std::function<graph(graph, graph)> function, graph neutral)
    : apply(std::move(function)), identity(std::move(neutral)),
      on_device(apply(parameter_node(identity->type, "op_a"), parameter_node(identity->type, "op_b")),
                identity->type),
      key("fold lines") {
    on_device.append_key(key);
}

storage_ptr fold_lines(graph values, line_extents extents, const line_operator& operation) {
    const data_type type = values->type;
    const std::size_t size = extents.outer * extents.inner;
    const fused_expression fused({std::move(values)});
    if (fused.size() == 0) return evaluate(operation.identity, {size, fused.home()});
    const line_folder folder(operation, fused.home());
    std::vector<box_totals> boxes = fold_boxes(folder, fused, extents);

    // If no line lies in two boxes, their folds are the result as they lie.
    const auto overlap = [](const box_totals& a, const box_totals& b) {
        return a.place.end != b.place.begin;
    };
    if (std::ranges::adjacent_find(boxes, overlap) == boxes.end()) {
        std::vector<array_part> parts;
        for (box_totals& each : boxes) parts.emplace_back(std::move(each.totals)).range = each.place;
        return std::make_shared<storage>(fused.home(), type, std::move(parts));
    }
    storage_ptr result = evaluate(operation.identity, {size, fused.home()});
    for (box_totals& each : boxes) {
        graph so_far = slice_node(result, type, each.place.begin, each.place.end);
        assign_elements(result, each.place.begin,
                        operation.apply(std::move(so_far), folder.as_array(std::move(each.totals))));
    }
    return result;
}

} // namespace yoke::detail

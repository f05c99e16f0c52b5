#include "launch/declarations.hpp"

#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "data/lent_data.hpp"

namespace yoke::detail {
namespace {

/// What is wrong with a declaration, to follow its argument's label; nothing if it is sound.
std::optional<std::string> fault_in(const argument_request& use, const grid_request& items) {
    const bool has_halo = use.halo_before > 0 || use.halo_after > 0;
    const std::size_t size = use.data.elements.size;
    const std::size_t work_items = items.extents[0] * items.extents[1] * items.extents[2];
    if (use.split != split_rule::none && (!is_data(use) || use.role == argument_role::accumulate))
        return "cannot be split: only in, out and inout data can";
    if (has_halo && use.role != argument_role::in)
        return "cannot have a halo: only an input can, as chunks would write each other's rows";
    if (has_halo && use.split == split_rule::none) return "has a halo but no split";
    if (use.overwritten && use.role != argument_role::out) return "cannot be overwritten: only an output can";
    if (use.split == split_rule::per_item && size != work_items)
        return fmt::format(
            "is split with one element per work-item, but has {} elements for {} work-items; give the "
            "split its row length",
            size, work_items);
    if ((use.row == 0 || use.rows_per_group == 0) && size > 0 && work_items > 0)
        return "is split into rows of 0 elements";
    if (use.split == split_rule::by_group && items.local_rank == 0)
        return "is split by group, so the grid must state its local size";
    const scalar_type scalar = use.data.elements.type.scalar;
    if (use.role == argument_role::accumulate &&
        (scalar == scalar_type::opaque || scalar == scalar_type::f16))
        return fmt::format("cannot be accumulated: it holds {}, not integers, floats or doubles",
                           to_string(use.data.elements.type));
    return std::nullopt;
}

/// Why an argument keeps the launch in one piece, to follow its name; nothing if it does not.
std::optional<std::string> hindrance_in(const argument_request& use) {
    if (const auto& lent = use.data.on_device; lent && lent->is_svm()) {
        if (use.role == argument_role::accumulate)
            return "is shared virtual memory, which is added to in place";
        if (is_written(use) && lent->kind == svm_kind::coarse)
            return "is or reaches coarse-grained SVM, which only one command at a time may write";
    }
    if (is_written(use) && use.role != argument_role::accumulate && use.split == split_rule::none)
        return "is written, but has no split or accumulate declaration";
    return std::nullopt;
}

/// The elements in a row, and the rows that belong to the layers before `layer`.
std::size_t row_length(const argument_request& use, const launch_shape& shape) {
    if (use.split != split_rule::per_item) return use.row;
    return shape.rank == 1 ? 1 : shape.rank == 2 ? shape.extents[0] : shape.extents[0] * shape.extents[1];
}

std::size_t rows_before(const argument_request& use, const launch_shape& shape, std::size_t layer) {
    if (use.split == split_rule::by_group) return saturated_product(layer, use.rows_per_group);
    return std::min(saturated_product(layer, shape.local[shape.rank - 1]), shape.extents[shape.rank - 1]);
}

/// The bytes in `rows` and `more` rows together, clamped to the data.
std::size_t bytes_in_rows(const argument_request& use, const launch_shape& shape, std::size_t rows,
                          std::size_t more) {
    const std::size_t size = use.data.elements.size;
    const std::size_t all_rows = std::min(rows, size) + std::min(more, size);
    return std::min(saturated_product(all_rows, row_length(use, shape)), size) * use.data.elements.type.size;
}

} // namespace

std::string argument_label(const launch_job& job, std::span<const parameter> parameters, std::size_t index) {
    return fmt::format("{}: {}, argument {} '{}'", job.code.source_name(), job.code.name(), index + 1,
                       parameters[index].name);
}

void check_declarations(const launch_job& job, std::span<const parameter> parameters) {
    for (std::size_t i = 0; i < job.arguments.size(); ++i)
        if (const auto fault = fault_in(job[i], job.items))
            fail<argument_error>("{} {}", argument_label(job, parameters, i), *fault);
}

bool must_stay_whole(const launch_job& job) {
    return std::ranges::any_of(job.arguments,
                               [](const argument& each) { return hindrance_in(each.request()).has_value(); });
}

std::string why_whole(const launch_job& job, std::span<const parameter> parameters) {
    for (std::size_t i = 0; i < job.arguments.size(); ++i)
        if (const auto hindrance = hindrance_in(job[i]))
            return fmt::format("argument {} '{}' {}", i + 1, parameters[i].name, *hindrance);
    return {};
}

index_range declared_bytes(const argument_request& use, const launch_shape& shape, index_range layers) {
    if (use.split == split_rule::none) return {0, bytes_of(use)};
    layers = shape.in_grid(layers);
    const std::size_t first_row = rows_before(use, shape, layers.begin);
    return {bytes_in_rows(use, shape, first_row - std::min(first_row, use.halo_before), 0),
            bytes_in_rows(use, shape, rows_before(use, shape, layers.end), use.halo_after)};
}

std::size_t most_declared_bytes(const argument_request& use, const launch_shape& shape, std::size_t layers) {
    if (use.split == split_rule::none) return bytes_of(use);
    return std::min(bytes_of(use),
                    bytes_in_rows(use, shape, rows_before(use, shape, layers), use.halo_after) +
                        bytes_in_rows(use, shape, use.halo_before, 0));
}

} // namespace yoke::detail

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
    if (use.split == split_rule::per_item && size != saturated_product(work_items, use.row))
        return fmt::format(
            "is split with one element per work-item, but has {} elements for {} work-items; give the "
            "split its row length",
            size / use.row, work_items);
    if ((use.row == 0 || use.rows_per_group == 0) && size > 0 && work_items > 0)
        return "is split into rows of 0 elements";
    if (use.split == split_rule::by_group && items.local_dimensions == 0)
        return "is split by group, so the grid must state its local size";
    const scalar_type scalar = use.data.elements.type.scalar;
    if (use.role == argument_role::accumulate &&
        (scalar == scalar_type::opaque || scalar == scalar_type::f16))
        return fmt::format("cannot be accumulated: it holds {}, not integers, floats or doubles",
                           to_string(use.data.elements.type));
    return std::nullopt;
}

/// What a split means on a grid that ends in extents of 1. It may be written for the dimension before them,
/// or for a last one that only happens to be 1, as in a batch of one picture. On other grids it is `rows`.
enum class split_reading {
    rows,      ///< It counts along the last long dimension.
    first_row, ///< It counts along the last dimension, and there is more data than that one row.
    whole      ///< Either may be meant, and all of the data serves both.
};

/// Only the sizes of `items` count, and whether it may be one of a batch.
split_reading reading_of(const argument_request& use, const grid_request& items) {
    if (use.split == split_rule::none) return split_reading::whole;
    const unsigned along = items.last_long_dimension();
    if (along == items.dimensions - 1) return split_reading::rows;
    const split_reading as_rows = items.may_be_one_of_a_batch ? split_reading::whole : split_reading::rows;
    if (use.split == split_rule::per_item) return is_written(use) ? as_rows : split_reading::whole;

    const bool is_by_group = use.split == split_rule::by_group;
    const std::size_t steps = divide_up(items.extents[along], is_by_group ? items.local[along] : 1);
    const std::size_t step = saturated_product(use.row, is_by_group ? use.rows_per_group : 1);
    const std::size_t halo = saturated_product(use.row, use.halo_after);
    const std::size_t first_step = step + std::min(halo, SIZE_MAX - step);
    const bool has_all_steps = step > 0 && divide_up(use.data.elements.size, step) == steps;
    const std::size_t work_items = items.extents[0] * items.extents[1] * items.extents[2];
    if (first_step < work_items) return has_all_steps ? as_rows : split_reading::whole;
    return step < work_items || has_all_steps || use.data.elements.size <= first_step
               ? split_reading::whole
               : split_reading::first_row;
}

/// Whether it is split in a way that fits no cut but one along a last extent of 1.
bool holds_to_last_dimension(const argument_request& use, const grid_request& items) {
    const split_reading reading = reading_of(use, items);
    return reading == split_reading::first_row ||
           (reading == split_reading::whole && is_written(use) && use.split != split_rule::none);
}

/// The last dimension with enough places to cut, or else the one with the most.
unsigned dimension_to_share(const grid_request& items) {
    constexpr std::size_t enough_places = 256;
    const auto places_in = [&](unsigned d) {
        const std::size_t group = items.local_dimensions != 0 ? items.local[d] : d == 0 ? 32 : 1;
        return std::min(divide_up(items.extents[d], group), enough_places);
    };
    unsigned best = 0;
    for (unsigned d = 1; d < items.dimensions; ++d)
        if (places_in(d) >= places_in(best)) best = d;
    return best;
}

/// Why an argument keeps the launch in one piece, to follow its name; nothing if it does not.
std::optional<std::string> hindrance_in(const argument_request& use) {
    if (const auto& lent = use.data.lent; lent && lent->is_svm()) {
        if (use.role == argument_role::accumulate)
            return "is shared virtual memory, which is added to in place";
        if (is_written(use) && lent->kind == svm_kind::coarse)
            return "is or reaches coarse-grained SVM, which only one command at a time may write";
    }
    if (is_written(use) && use.role != argument_role::accumulate && use.split == split_rule::none)
        return "is written, but has no split or accumulate declaration";
    return std::nullopt;
}

/// The rows that a split gives to the layers of a launch.
class declared_rows {
public:
    declared_rows(const argument_request& use, const launch_shape& shape) : use_(use), shape_(shape) {
        const grid_request items{.dimensions = shape.cut.dimensions,
                                 .extents = shape.extents,
                                 .local = shape.local,
                                 .may_be_one_of_a_batch = shape.may_be_one_of_a_batch};
        reading_ = reading_of(use, items);
        // Where either may be meant the launch stays whole, and `overwrite` promises only the first row.
        if (holds_to_last_dimension(use, items)) reading_ = split_reading::first_row;
        if (reading_ == split_reading::rows && shape.cut.along != items.last_long_dimension())
            reading_ = split_reading::whole;
        for (unsigned d = 0; use.split == split_rule::per_item && d < shape.cut.along; ++d)
            length_ *= shape.extents[d];
    }

    index_range bytes_for(index_range layers) const {
        if (reading_ == split_reading::whole) return {0, bytes_of(use_)};
        if (reading_ == split_reading::first_row)
            return {0,
                    bytes_in(use_.split == split_rule::by_group ? use_.rows_per_group : 1, use_.halo_after)};
        const std::size_t first = rows_before(layers.begin);
        return {bytes_in(first - std::min(first, use_.halo_before), 0),
                bytes_in(rows_before(layers.end), use_.halo_after)};
    }

    std::size_t most_bytes_for(std::size_t layers) const {
        const std::size_t before = reading_ == split_reading::rows ? bytes_in(use_.halo_before, 0) : 0;
        return std::min(bytes_of(use_), bytes_for({0, layers}).end + before);
    }

private:
    std::size_t rows_before(std::size_t layer) const {
        if (use_.split == split_rule::by_group) return saturated_product(layer, use_.rows_per_group);
        return std::min(saturated_product(layer, shape_.local[shape_.cut.along]),
                        shape_.extents[shape_.cut.along]);
    }

    /// The bytes in `rows` and `more` rows together, clamped to the data.
    std::size_t bytes_in(std::size_t rows, std::size_t more) const {
        const std::size_t size = use_.data.elements.size;
        const std::size_t all_rows = std::min(rows, size) + std::min(more, size);
        return std::min(saturated_product(all_rows, length_), size) * use_.data.elements.type.size;
    }

    const argument_request& use_;
    const launch_shape& shape_;
    split_reading reading_ = split_reading::whole;
    std::size_t length_ = use_.row; ///< of a row, in elements
};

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
    return std::ranges::any_of(job.arguments, [&](const argument& each) {
        const argument_request& use = each.request();
        return hindrance_in(use) || (holds_to_last_dimension(use, job.items) && !is_sliced(use, job.items));
    });
}

std::string why_whole(const launch_job& job, std::span<const parameter> parameters) {
    for (std::size_t i = 0; i < job.arguments.size(); ++i) {
        if (const auto hindrance = hindrance_in(job[i]))
            return fmt::format("argument {} '{}' {}", i + 1, parameters[i].name, *hindrance);
        if (!holds_to_last_dimension(job[i], job.items)) continue;
        return fmt::format(
            "argument {} '{}' has rows that may count along the grid's last dimension, whose "
            "extent is 1; to cut dimension {}, leave the later ones out of the grid and declare "
            "the rows for that one",
            i + 1, parameters[i].name, job.items.last_long_dimension());
    }
    return {};
}

grid_cut cut_of(const grid_request& items, std::span<const argument> arguments) {
    bool declares_a_split = false;
    for (const argument& each : arguments) {
        const argument_request& use = each.request();
        if (hindrance_in(use) || holds_to_last_dimension(use, items))
            return {items.dimensions, items.dimensions - 1};
        declares_a_split |= use.split != split_rule::none;
    }
    return {items.dimensions, declares_a_split ? items.last_long_dimension() : dimension_to_share(items)};
}

bool is_sliced(const argument_request& use, const grid_request& items) {
    return reading_of(use, items) != split_reading::whole;
}

index_range declared_bytes(const argument_request& use, const launch_shape& shape, index_range layers) {
    return declared_rows(use, shape).bytes_for(shape.in_grid(layers));
}

std::size_t most_declared_bytes(const argument_request& use, const launch_shape& shape, std::size_t layers) {
    return declared_rows(use, shape).most_bytes_for(layers);
}

} // namespace yoke::detail

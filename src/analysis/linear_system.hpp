#pragma once

#include "analysis/interval.hpp"

#include <array>
#include <optional>
#include <vector>

namespace yoke::detail::analysis {

inline constexpr std::size_t most_variables = 24;

/// A factor for each variable of a system.
using factor_list = std::array<wide, most_variables>;

/// Whole numbers, each in a range, and ranges for some of their weighted sums. The variables' ranges alone
/// are its *box*.
struct linear_system {
    struct variable {
        std::uint32_t atom = 0; ///< what it stands for
        interval range;
    };

    struct row {
        factor_list factors{};
        interval range;
    };

    std::vector<variable> variables;
    std::vector<row> rows;

    std::optional<std::size_t> column_of(std::uint32_t atom) const;

    /// The values that a sum takes in the box.
    interval box_range(const factor_list& sum) const;

    /// Includes the values that a sum takes at solutions.
    interval range_of(const factor_list& sum, step_budget& budget) const;

    /// Shrinks the box, and drops the rows that all of it satisfies. The solutions stay the same. False if it
    /// finds that there are none. Afterwards no row has a factor for a variable with one value.
    bool tighten(step_budget& budget);

    /// A box that is one solution, if a short search finds one.
    std::optional<linear_system> solved(step_budget& budget) const;
};

} // namespace yoke::detail::analysis

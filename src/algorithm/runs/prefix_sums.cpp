#include "algorithm/runs/prefix_sums.hpp"

#include "algorithm/device/built_in_operator.hpp"
#include "algorithm/runs/scan_pieces.hpp"
#include "array/assignment.hpp"
#include "yoke/algorithm/scan.hpp"

namespace yoke::detail {

storage_ptr prefix_sums_from(const void* first, scan_kind kind, graph values) {
    if (element_count(values) == 0) return evaluate(std::move(values));
    const data_type type = values->type;
    const fused_expression fused({std::move(values)});
    return scan_pieces(
        {fused, built_in_operator(operation::add, type), run_results::scan, first, type.compound == nullptr},
        nullptr, kind);
}

storage_ptr prefix_sums(graph values, const void* exclusive_start) {
    return prefix_sums_from(exclusive_start,
                            exclusive_start != nullptr ? scan_kind::exclusive : scan_kind::inclusive,
                            std::move(values));
}

} // namespace yoke::detail

#include "yoke/algorithm/scan.hpp"
#include "algorithm/device/tuning.hpp"
#include <cassert>

#include "algorithm/reduce/vectors.hpp"
#include "algorithm/scan/prefix_passes.hpp"
#include "algorithm/scan/prefix_sums.hpp"
#include "algorithm/scan/scan_cpu.cl.hpp"
#include "algorithm/scan/scan_gpu.cl.hpp"
#include "array/assignment.hpp"
#include "array/operation_text.hpp"
#include "base/numbers.hpp"
#include "base/sizes.hpp"
#include "yoke/algorithm/runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace yoke::detail {
namespace {

/// Integers are added unsigned, where overflow is defined.
scalar_type scan_sum_type(scalar_type element) {
    if (is_floating(element)) return element;
    return size_of(element) == 8 ? scalar_type::u64 : scalar_type::u32;
}

/// Converts `start` to `Sum`, and writes the prefix sums of each piece to its part of `result`.
template <class Sum>
void scan_pieces(const fused_expression& fused, const std::vector<expression_piece>& pieces, storage& result,
                 Sum start, cl_uint exclusive) {
    const scalar_type type = result.type();
    const bool streams = result.size() * size_of(type) >= fixed_tuning::least_streamed_scan &&
                         std::ranges::any_of(pieces, [](const part_place& place) {
                             return place.worker->facts().is_host_cpu;
                         });
    const prefix_algorithm algorithm{element_type_of<Sum>.scalar,
                                     fmt::format("#define result_t {}\n#define STREAMING {:d}\n",
                                                 name_of(is_floating(type) ? type : unsigned_like(type)),
                                                 streams),
                                     embedded::scan_cpu_cl, embedded::scan_gpu_cl, &tuning::scan};

    // All workers first add up their pieces at once, so that each then knows where to start.
    const std::span<array_part> parts = result.parts_to_write();
    assert(parts.size() == pieces.size());
    std::vector<prefix_passes> passes;
    passes.reserve(pieces.size());
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        passes.emplace_back(algorithm, fused, pieces[i]);
        if (i + 1 < pieces.size()) passes[i].queue_total(parts[i].buffer(), start, exclusive);
    }
    std::vector<Sum> starts{start};
    std::conditional_t<std::is_floating_point_v<Sum>, long double, Sum> so_far = start;
    for (std::size_t i = 0; i + 1 < pieces.size(); ++i) {
        const std::uint64_t bytes = passes[i].total();
        so_far += load_as<Sum>(&bytes);
        starts.push_back(static_cast<Sum>(so_far));
    }
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        passes[i].finish(parts[i].buffer(), starts[i], exclusive);
        parts[i].written = passes[i].chain().last();
    }
}

storage_ptr vector_prefix_sums(const void* first, scan_kind kind, graph values) {
    const data_type type = values->type;
    const graph plus =
        by_component(operation::add, parameter_node(type, "op_a"), parameter_node(type, "op_b"));
    if (kind == scan_kind::exclusive) return scan_runs(nullptr, std::move(values), plus, first);
    storage_ptr sums = scan_runs(nullptr, std::move(values), plus, nullptr);
    if (first == nullptr) return sums;
    return evaluate(
        by_component(operation::add, scalar_node(type, first), array_node(std::move(sums), type)));
}

} // namespace

storage_ptr prefix_sums_from(const void* first, scan_kind kind, graph values) {
    if (values->type.compound != nullptr) return vector_prefix_sums(first, kind, std::move(values));
    const scalar_type type = values->type;
    if (element_count(values) == 0) return evaluate(std::move(values));
    const fused_expression fused({std::move(values)});
    const std::vector<expression_piece> pieces = fused.pieces(size_of(type));
    auto result = std::make_shared<storage>(fused.home(), type, array_layout(pieces.begin(), pieces.end()));

    with_number_type(scan_sum_type(type), [&]<class Sum>(Sum zero) {
        if constexpr (sizeof(Sum) >= 4 && (std::is_unsigned_v<Sum> || std::is_floating_point_v<Sum>)) {
            Sum start = -zero; // Adding -0.0 changes nothing, while 0.0 would change -0.0.
            if (first != nullptr) std::memcpy(&start, first, size_of(type));
            scan_pieces(fused, pieces, *result, start, kind == scan_kind::exclusive);
        }
    });
    return result;
}

storage_ptr prefix_sums(graph values, const void* exclusive_start) {
    return prefix_sums_from(exclusive_start,
                            exclusive_start != nullptr ? scan_kind::exclusive : scan_kind::inclusive,
                            std::move(values));
}

} // namespace yoke::detail

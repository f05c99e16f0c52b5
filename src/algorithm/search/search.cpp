#include "yoke/algorithm/search.hpp"
#include "algorithm/device/tuning.hpp"

#include "algorithm/reduce/partials.hpp"
#include "array/operation_text.hpp"
#include "array/spread_source.hpp"
#include "base/sizes.hpp"
#include "yoke/algorithm/scan.hpp"

#include <fmt/core.h>

namespace yoke::detail {
namespace {

std::optional<std::size_t> first_true_here(graph conditions, std::size_t offset) {
    std::optional<std::size_t> first;
    for (const partial_result& found :
         reduce_on_devices(reduction::argmax, fused_expression({std::move(conditions)})))
        if (value_of<bool>(found) && (!first || found.position < *first)) first = found.position;
    return first ? std::optional(offset + *first) : first;
}

std::optional<std::size_t> first_true_in_one_pass(graph conditions) {
    if (conditions->spread == nullptr) return first_true_here(std::move(conditions), 0);
    for (const std::optional<std::size_t> found : answers_by_piece("find", conditions, &first_true_here))
        if (found) return found;
    return std::nullopt;
}

std::shared_ptr<const device_function> pattern_matcher(data_type type) {
    const std::string name = fmt::format("yoke_matches_{}", name_of(type));
    return std::make_shared<device_function>(device_function{
        name, fmt::format(
                  "EXPR_INLINE uchar {0}(global const {1}* here, global const {1}* pattern, ulong size) {{\n"
                  "    for (ulong i = 0; i < size; ++i)\n"
                  "        if ({2}(here[i], !=, pattern[i])) return 0;\n"
                  "    return 1;\n}}\n",
                  name, name_of(type), comparison_macro(type))});
}

/// With fewer than 2^32 in a run, sums that wrap round still differ by the right amount.
template <class Count>
std::size_t first_run_by_counting(const expr<bool>& conditions, std::size_t length) {
    const std::size_t size = conditions.size();
    const array<Count> so_far = yoke::inclusive_scan(cast<Count>(conditions));
    if (so_far[length - 1] == length) return 0;
    const std::size_t before =
        yoke::find(so_far.slice(length, size) - so_far.slice(0, size - length) == static_cast<Count>(length));
    return before == size - length ? size : before + 1;
}

} // namespace

std::size_t first_true(const graph& conditions) {
    const std::size_t size = element_count(conditions);
    if (size <= 4 * fixed_tuning::first_search) return first_true_in_one_pass(conditions).value_or(size);
    for (std::size_t begin = 0, length = fixed_tuning::first_search; begin < size;
         length *= fixed_tuning::search_growth) {
        const std::size_t end = begin + std::min(length, size - begin);
        if (const auto found = first_true_in_one_pass(sliced(conditions, begin, end))) return begin + *found;
        begin = end;
    }
    return size;
}

std::size_t leading_trues(const graph& partitioned) {
    const expr<bool> is_past = !expr_of<bool>(partitioned);
    index_range open{0, is_past.size()}; // The answer is one of these, or their end.
    while (!open.empty()) {
        const std::size_t step = divide_up(open.size(), fixed_tuning::samples_per_round);
        const std::size_t trues = yoke::find(yoke::strided(yoke::slice(is_past, open.begin, open.end), step));
        if (trues == 0) break;
        open = {open.begin + (trues - 1) * step + 1, std::min(open.end, open.begin + trues * step)};
    }
    return open.begin;
}

std::size_t first_run(const graph& conditions, std::size_t length) {
    const std::size_t size = element_count(conditions);
    if (length == 0) return 0;
    if (length > size) return size;
    return length <= UINT32_MAX ? first_run_by_counting<std::uint32_t>(expr_of<bool>(conditions), length)
                                : first_run_by_counting<std::uint64_t>(expr_of<bool>(conditions), length);
}

graph pattern_starts(graph values, graph pattern) {
    values = stored(std::move(values), pattern);
    pattern = stored(std::move(pattern), values);
    const std::uint64_t length = element_count(pattern);
    const auto pointer_into = [&](const expression_node& of, std::ptrdiff_t stride,
                                  std::optional<std::size_t> size) {
        return view_node(operation::pointer, of.type, {of.view.values, of.view.first, stride, length}, size);
    };
    std::array operands{pointer_into(*values, 1, element_count(values) - length + 1),
                        pointer_into(*pattern, 0, std::nullopt), graph_as<std::uint64_t>(length)};
    return call_node(pattern_matcher(values->type), scalar_of<bool>, operands);
}

} // namespace yoke::detail

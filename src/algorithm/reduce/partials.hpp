#pragma once

#include "array/fused_expression.hpp"
#include "base/numbers.hpp"
#include "yoke/algorithm/reduce.hpp"

namespace yoke::detail {

/// What one work-group found.
struct partial_result {
    /// An integer sum or product; else the bytes of an element, from the lowest address on.
    std::uint64_t value = 0;
    std::size_t position = 0; ///< For argmin and argmax, in the whole expression.
};

template <class T>
T value_of(const partial_result& partial) {
    return load_as<T>(&partial.value);
}

/// The sum of `value(term)` for all `terms`, with an error that grows only with the logarithm of their
/// number.
template <class Term, class Value, class Sum = std::invoke_result_t<Value, Term>>
Sum pairwise_sum(std::span<const Term> terms, const Value& value) {
    if (const std::size_t half = terms.size() / 2; half > 4)
        return pairwise_sum(terms.first(half), value) + pairwise_sum(terms.subspan(half), value);
    Sum total{};
    for (const Term& term : terms) total = total + value(term);
    return total;
}

/// Reduces each piece of `fused` with one launch, and reads the groups' results. A group takes at most 2^31
/// elements, so its sum of 32-bit integers is exact.
std::vector<partial_result> reduce_on_devices(reduction kind, const fused_expression& fused);

} // namespace yoke::detail

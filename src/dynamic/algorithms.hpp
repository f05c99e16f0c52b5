/// The library's algorithms on arrays of any type, with NumPy's results. Axes count from 0 and are in range.
#pragma once

#include "dynamic/ndarray.hpp"

#include <string_view>

namespace yoke::detail {
class sparse_matrix;
}

namespace yoke::dynamic {

using axis_numbers = std::vector<std::size_t>;
using array_pair = std::pair<ndarray, ndarray>;

/// `kind` is "sum", "prod", "min", "max", "any", "all", "argmin" or "argmax", of which the last two take one
/// axis or all. A NaN is the extreme. The axes stay, with an extent of 1, if `kept`. Only a sum or product
/// takes a `type`. Over all axes it waits for the result.
ndarray reduced(std::string_view kind, const ndarray& values, const axis_numbers& along, bool kept,
                std::optional<dtype> type);

/// These take the name of an elementwise function: "add", "multiply", "minimum" or "maximum". Sums and
/// products of integers have 64 bits, unless there is a `type`. Keys and their values have one axis.
ndarray scanned(std::string_view name, const ndarray& values, std::size_t along, std::optional<dtype> type);
ndarray scanned_by_key(std::string_view name, const ndarray& keys, const ndarray& values);
array_pair reduced_by_key(std::string_view name, const ndarray& keys, const ndarray& values);

/// Stable, with NaNs last.
ndarray sorted(const ndarray& values, std::size_t along, bool is_descending);
ndarray sorting_order(const ndarray& values, std::size_t along, bool is_descending);
array_pair sorted_by_key(const ndarray& keys, const ndarray& values, bool is_descending);

/// How many elements of the sorted `table` come before each of `wanted`, with or without those that equal it.
ndarray places_among(const ndarray& table, const operand& wanted, bool counts_equal);

/// How often each integer from 0 to `bins - 1` occurs.
ndarray bin_counts(const ndarray& values, std::size_t bins);

/// 0 to `size - 1`.
ndarray counting(const team& home, std::size_t size);

/// One draw of `random_stream`. `kind` is "uniform" from `a` up to `b`, which for integers is included, or
/// "normal" with that mean and deviation.
ndarray drawn(const team& home, std::string_view kind, dtype type, std::size_t size, std::uint64_t seed,
              std::uint64_t draw, long double a, long double b);

ndarray joined(std::span<const ndarray> pieces, std::size_t along);
ndarray rolled_along(const ndarray& values, std::ptrdiff_t shift, std::size_t along);

ndarray multiplied(const ndarray& a, const ndarray& b);

/// `kind` is "fft", "ifft", "rfft" or "irfft", of which only the last takes a `length`.
ndarray fourier(std::string_view kind, const ndarray& values, const axis_numbers& along,
                std::optional<std::size_t> length);

/// A matrix in compressed rows, whose values have 4 bytes at least.
struct sparse_rows {
    std::shared_ptr<const detail::sparse_matrix> matrix;
    dtype type;

    sparse_rows(const team& home, dtype value_type, std::size_t columns,
                std::span<const std::int64_t> row_starts, std::span<const std::int64_t> column_indices,
                const void* values, std::size_t value_count);

    /// Throws `type_error` if `dense` needs a wider type.
    ndarray times(const ndarray& dense) const;
};

/// Integers in the order of the real `values`. NaNs come last or first, and zeros of either sign are `tied`
/// or else can be told apart.
enum class nan_place { last, first };
enum class zeros { tied, apart };
graph order_keys(graph values, dtype type, nan_place nans, zeros signs);

/// Throws `argument_error` unless both have one axis, one size and one team.
void require_paired(const ndarray& keys, const ndarray& values);

/// Throws `type_error`, naming `what`, for complex numbers.
void require_ordered(std::string_view what, dtype type);

} // namespace yoke::dynamic

// Matrix products and Fourier transforms.
#include "base/fail.hpp"
#include "dynamic/algorithms.hpp"
#include "yoke/linear/csr_matrix.hpp"
#include "yoke/linear/fft.hpp"

namespace yoke::dynamic {
using namespace detail;

ndarray multiplied(const ndarray& a, const ndarray& b) {
    require_one_team(a.home(), b.home());
    const dtype type = promoted(a.type(), b.type());
    const dtype wide = size_of(type) < 4 ? dtype::int32 : type;
    const scoped_team here(a.home());
    ndarray product(a.home(), wide, matrix_product(a.cheap_input(wide), b.cheap_input(wide)));
    return (wide == type ? std::move(product) : product.converted_to(type)).as_result();
}

ndarray fourier(std::string_view kind, const ndarray& values, const axis_numbers& along,
                std::optional<std::size_t> length) {
    if (kind == "rfft" && is_complex(values.type()))
        fail<type_error>("rfft takes real numbers, but got {}; use fft", name_of(values.type()));
    const dtype type =
        is_inexact(values.type()) ? promoted(values.type(), dtype::complex64) : dtype::complex128;
    const std::vector<axis> axes(along.begin(), along.end());
    const team& home = values.home();
    const scoped_team here(home);
    graph signal = values.cheap_input(type);
    if (kind == "rfft") return {home, type, half_spectrum(std::move(signal), axes)};
    if (kind == "irfft") return {home, real_type(type), from_half_spectrum(std::move(signal), axes, length)};
    return {home, type,
            transformed(std::move(signal), axes,
                        kind == "fft" ? fft_direction::forward : fft_direction::inverse)};
}

sparse_rows::sparse_rows(const team& home, dtype value_type, std::size_t columns,
                         std::span<const std::int64_t> row_starts,
                         std::span<const std::int64_t> column_indices, const void* values,
                         std::size_t value_count)
    : type(value_type) {
    if (size_of(type) < 4)
        fail<type_error>("a sparse matrix cannot hold {}; use a type of 32 bits or more", name_of(type));
    const std::size_t rows = std::max<std::size_t>(row_starts.size(), 1) - 1;
    matrix = make_sparse(home, device_type(type),
                         {rows, columns, row_form::starts, row_starts, column_indices, values, value_count});
}

ndarray sparse_rows::times(const ndarray& dense) const {
    if (const dtype needed = promoted(type, dense.type()); needed != type)
        fail<type_error>("a sparse matrix of {} cannot multiply {} elements; make it with dtype={}",
                         name_of(type), name_of(dense.type()), name_of(needed));
    const team home = sparse_team(*matrix);
    require_one_team(home, dense.home());
    const scoped_team here(home);
    return {home, type, sparse_product(*matrix, dense.cheap_input(type))};
}

} // namespace yoke::dynamic

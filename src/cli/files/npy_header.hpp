#pragma once

#include "yoke/base/element_type.hpp"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::cli {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr std::size_t longest_npy_header = std::size_t{1} << 20;
inline constexpr std::size_t highest_npy_rank = 64;

/// A NumPy type that kernels can hold. A bool is a `uchar`, and a complex number two floats or doubles.
struct npy_type {
    std::string_view code; ///< Such as "f4", with no byte order.
    element_type element;
};

/// The plain NumPy type of a scalar; bytes for `opaque`.
npy_type npy_type_of(scalar_type scalar);

struct npy_header {
    npy_type type;
    std::vector<std::size_t> shape;
    bool swapped = false; ///< Whether the byte order is not the host's.
    bool fortran_order = false;

    /// Refuses a shape past the limit on rank, or whose size overflows.
    std::size_t data_bytes() const;
};

/// Reads the Python dictionary that describes an array. Refuses whatever NumPy would not write for numbers.
npy_header parse_npy_header(std::string_view dictionary);

/// As Python writes it: "(2, 3)".
std::string shape_text(const std::vector<std::size_t>& shape);

/// Everything that comes before the data in a file, for an array in C order and the host's byte order.
std::string npy_preamble(const npy_type& type, const std::vector<std::size_t>& shape);

} // namespace yoke::cli

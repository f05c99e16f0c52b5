#pragma once

#include "algorithm/axis/fold_lines.hpp"

#include <numeric>

namespace yoke::detail {

/// The fewest rows that are whole vectors.
inline std::size_t rows_in_vectors(line_extents box, unsigned vector) {
    return vector / std::gcd<std::size_t>(box.inner, vector);
}

/// How fold_lines_gpu.cl cuts a box, which it reads in vectors of that many elements.
struct line_tiles {
    line_tiles(line_extents box, unsigned vector, std::size_t element_size);

    /// Makes one tile of several, if narrow strips with many loads in flight keep that many compute units
    /// busy. `read_size` is the size of an element in memory.
    void try_one_pass(line_extents box, unsigned vector, std::size_t element_size, std::size_t read_size,
                      std::size_t compute_units);

    std::size_t loads; ///< That a work-item has in flight.
    std::size_t span;
    std::size_t spans;
    std::size_t team;
    std::size_t lanes;
    std::size_t steps;
    std::size_t tiles;
};

} // namespace yoke::detail

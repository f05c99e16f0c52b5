#pragma once

#include "cli/files/npy_header.hpp"
#include "cli/system/page_memory.hpp"

#include <cstdio>
#include <vector>

namespace yoke::cli {

/// An array in C order and the host's byte order.
struct npy_array {
    npy_type type;
    std::vector<std::size_t> shape;
    page_memory bytes;
};

npy_array zero_array(const npy_type& type, std::vector<std::size_t> shape);

/// Reads a file or a pipe. Memory is taken only for data that is really there, whatever the header claims.
/// As in NumPy, what follows the data is ignored.
npy_array read_npy(std::FILE* file);

/// Reads `size` bytes, or fewer at the end of the file.
std::size_t read_up_to(std::FILE* file, char* into, std::size_t size);

} // namespace yoke::cli

#pragma once

#include "cli/files/npy_array.hpp"

#include <cstdio>
#include <memory>

namespace yoke::cli {

/// The bytes [begin, end) of an array's data, as it lies in C order.
struct byte_range {
    std::size_t begin = 0;
    std::size_t end = 0;

    std::size_t size() const { return end - begin; }
};

/// A .npy file of which only slices are read.
class npy_slices {
public:
    /// Reads the header. Refuses a file that lacks some of its data, and a pipe.
    explicit npy_slices(std::shared_ptr<std::FILE> file);

    const npy_header& header() const { return header_; }

    /// Memory that begins with `range`, in the host's byte order. Besides, it takes a buffer of 1 MiB.
    page_memory read(byte_range range) const;

private:
    void read_at(std::size_t offset, char* into, std::size_t size) const;
    void read_transposed(std::size_t first, std::size_t count, char* into) const;

    std::shared_ptr<std::FILE> file_;
    npy_header header_;
    std::size_t data_start_;
};

} // namespace yoke::cli

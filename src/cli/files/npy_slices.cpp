#include "cli/files/npy_slices.hpp"

#include "cli/refuse.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace yoke::cli {
namespace {

constexpr std::size_t slice_buffer_bytes = std::size_t{1} << 20;

/// Runs that lie this close share a page of the file, so reading what is between them costs nothing.
constexpr std::size_t longest_gap_read = 4096;

/// The axes that make Fortran order differ from C order: none unless two are longer than 1.
std::vector<std::size_t> transposed_axes(const npy_header& header) {
    std::vector<std::size_t> shape = header.shape;
    std::erase(shape, 1U);
    if (!header.fortran_order || shape.size() < 2) shape.clear();
    return shape;
}

/// A Fortran file is a series of columns along the first axis. This is where one lies in each row in C order.
std::size_t place_in_row(std::size_t column, const std::vector<std::size_t>& shape) {
    std::size_t place = 0;
    for (std::size_t axis = 1; axis < shape.size(); column /= shape[axis++])
        place = place * shape[axis] + column % shape[axis];
    return place;
}

} // namespace

npy_slices::npy_slices(std::shared_ptr<std::FILE> file)
    : file_(std::move(file)), header_(read_npy_header(source_for(file_.get()))),
      data_start_(std::ftell(file_.get())) {
    const std::optional<std::size_t> length = bytes_left_in(file_.get());
    if (!length) refuse("cannot read slices of it: {}", std::strerror(errno));
    require_npy_data(header_.data_bytes(), *length);
}

page_memory npy_slices::read(index_range range) const {
    if (range.empty()) return page_memory();
    // A struct of three floats may begin in the middle of a complex number.
    const std::size_t element = header_.type.element.size;
    const std::size_t first = range.begin / element;
    const std::size_t count = (range.end + element - 1) / element - first;
    page_memory bytes(count * element);
    if (transposed_axes(header_).empty())
        read_at(first * element, bytes.data(), bytes.size());
    else
        read_transposed(first, count, bytes.data());
    header_.swap_bytes({bytes.data(), bytes.size()});
    if (const std::size_t surplus = range.begin % element; surplus != 0)
        std::memmove(bytes.data(), bytes.data() + surplus, range.size());
    return bytes;
}

void npy_slices::read_at(std::size_t offset, char* into, std::size_t size) const {
    if (std::fseek(file_.get(), static_cast<long>(data_start_ + offset), SEEK_SET) != 0)
        refuse("cannot read it: {}", std::strerror(errno));
    const std::size_t count = read_up_to(file_.get(), into, size);
    if (count < size) require_npy_data(header_.data_bytes(), offset + count);
}

void npy_slices::read_transposed(std::size_t first, std::size_t count, char* into) const {
    const std::vector<std::size_t> shape = transposed_axes(header_);
    const std::size_t element = header_.type.element.size;
    const std::size_t total = header_.data_bytes() / element;
    const std::size_t rows = shape.front();
    const std::size_t columns = total / rows;
    const bool reads_gaps = (rows - count / columns) * element <= longest_gap_read;

    std::vector<char> buffer(std::max(slice_buffer_bytes, element));
    std::size_t buffered_from = 0; // Both count the file's elements.
    std::size_t buffered_to = 0;
    for (std::size_t column = 0; column < columns; ++column) {
        const std::size_t place = place_in_row(column, shape);
        const auto rows_before = [&](std::size_t index) { return (index + columns - 1 - place) / columns; };
        const std::size_t end_row = rows_before(first + count);
        for (std::size_t row = rows_before(first); row < end_row; ++row) {
            const std::size_t at = column * rows + row;
            if (at >= buffered_to) {
                buffered_from = at;
                buffered_to = at + std::min(reads_gaps ? total - at : end_row - row, buffer.size() / element);
                read_at(at * element, buffer.data(), (buffered_to - at) * element);
            }
            std::memcpy(into + (row * columns + place - first) * element,
                        buffer.data() + (at - buffered_from) * element, element);
        }
    }
}

} // namespace yoke::cli

#include "data/storage.hpp"

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/sizes.hpp"
#include "data/transfer.hpp"

#include <algorithm>
#include <utility>

namespace yoke::detail {
namespace {

template <class Part>
std::span<Part> overlapping(std::span<Part> parts, index_range range) {
    if (range.empty()) return {};
    return {std::ranges::partition_point(parts, [&](Part& part) { return part.range.end <= range.begin; }),
            std::ranges::partition_point(parts, [&](Part& part) { return part.range.begin < range.end; })};
}

/// Sets the bytes of one element that hold a value.
void mark_values(data_type type, std::span<std::byte> element) {
    if (type.compound == nullptr) return std::fill(element.begin(), element.end(), std::byte{0xff});
    for (const compound_type::member& each : type.compound->members)
        for (std::size_t i = 0; i < std::max<std::size_t>(each.extent, 1); ++i)
            mark_values(each.type, element.subspan(each.offset + i * size_of(each.type), size_of(each.type)));
}

} // namespace

storage::storage(const team& home, data_type type, const array_layout& layout)
    : storage(home, type, std::vector<array_part>()) {
    parts_.reserve(layout.size());
    for (const part_place& place : layout) parts_.emplace_back(place, element_size());
}

storage::storage(const team& home, data_type type, std::vector<array_part> parts)
    : home_(home), pins_(home.begin(), home.end()), type_(type), parts_(std::move(parts)) {}

std::span<const array_part> storage::parts_in(index_range range) const {
    return overlapping(parts(), range);
}

void storage::drop_idle_copies() const {
    const std::lock_guard lock(copies_.mutex);
    copies_.drop_if([&](const allocation& copy, array_copies::record& record) {
        range_set from_afar = copy.valid;
        for (const allocation& each : copies_.state)
            if (each.memory == copy.memory) from_afar = from_afar - each.home;
        return !std::exchange(record.was_used, false) || from_afar.empty();
    });
}

std::span<array_part> storage::parts_to_write() {
    checksum_.store(unknown_checksum, std::memory_order_relaxed);
    copies_.forget();
    return parts_;
}

std::span<array_part> storage::parts_to_write(index_range range) {
    return overlapping(parts_to_write(), range);
}

void storage::wait() const {
    for (const array_part& part : parts_) part.worker->stream().wait(part.written);
}

std::uint32_t storage::checksum() const {
    if (const std::int64_t known = checksum_; known != unknown_checksum)
        return static_cast<std::uint32_t>(known);
    std::vector<std::byte> mask(element_size());
    mark_values(type_, mask);
    const bool has_padding = std::ranges::count(mask, std::byte{0}) > 0;
    const std::size_t step = 16 * mib / element_size();
    std::vector<std::byte> bytes;
    std::uint32_t sum = 0;
    for (std::size_t first = 0; first < size(); first += step) {
        const index_range block{first, std::min(size(), first + step)};
        bytes.resize(block.size() * element_size());
        download_elements(*this, block, bytes.data());
        for (std::size_t at = 0; has_padding && at < bytes.size(); ++at) bytes[at] &= mask[at % mask.size()];
        sum = checksum_of(bytes, sum);
    }
    checksum_ = sum;
    return sum;
}

index_range checked_range(const storage* values, std::size_t first, std::size_t count) {
    const std::size_t size = values != nullptr ? values->size() : 0;
    if (first <= size && count <= size - first) return {first, first + count};
    if (count == 1) fail<argument_error>("index {} is out of range for an array of {} elements", first, size);
    fail<argument_error>("{} elements from index {} on do not fit an array of {} elements", count, first,
                         size);
}

void make_exclusive(std::shared_ptr<storage>& values) {
    if (!has_owners(values, 1)) values = copy_to_layout(*values, values->home(), values->layout());
}

std::shared_ptr<storage> copy_to_layout(const storage& values, const team& home, const array_layout& layout) {
    auto copy = std::make_shared<storage>(home, values.type(), layout);
    for (array_part& part : copy->parts_to_write()) copy_elements(values, part.range, part, part.range.begin);
    return copy;
}

} // namespace yoke::detail

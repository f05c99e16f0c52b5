#include "data/storage.hpp"

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/interruption.hpp"
#include "base/sizes.hpp"
#include "data/storage_copies.hpp"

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

void array_part::spoil(const std::exception_ptr& failure) {
    std::promise<void> write;
    write.set_exception(failure);
    command_stream& stream = worker->stream();
    written = stream.submit({}, [](const ocl::queue& queue) { return queue.marker(); }, {write.get_future()});
    stream.drain(); // It would spoil the next command too.
}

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

std::span<const array_part> storage::places_in(index_range range) const {
    return overlapping(places(), range);
}

buffer storage::as_buffer(std::size_t origin) const {
    if (is_away()) bring_home();
    return parts_as_homes(origin);
}

buffer storage::parts_as_homes(std::size_t origin) const {
    const auto byte_of = [&](std::size_t element) { return origin + element * element_size(); };
    buffer homes;
    for (const array_part& part : parts_)
        homes.add_home(
            {byte_of(part.range.begin), byte_of(part.range.end)}, byte_of(part.range.begin - part.padding),
            {&*part.worker, &part.buffer(), nullptr, part.written, nullptr, nullptr, part.block.is_lent()});
    return homes;
}

/// It grows with every queued write, also one that comes long after `parts_to_write`.
std::uint64_t storage::sum_of_writes() const {
    std::uint64_t sum = 0;
    for (const array_part& part : parts_) sum += part.written.serial;
    return sum;
}

buffer storage::take_buffer() const {
    buffer whole = as_buffer();
    std::unique_lock lock(copies_mutex_);
    buffer kept = std::exchange(copies_, {});
    if (writes_before_copies_ != sum_of_writes()) return whole;
    lock.unlock();
    for (std::size_t i = 0; i < kept.state.size(); ++i) {
        backing& copy = kept.backings[i];
        ++copy.idle_launches;
        if (!copy.worker->stream().is_known_to_be_spoilt(copy.written))
            whole.add(std::move(kept.state[i]), std::move(copy));
    }
    return whole;
}

void storage::keep_copies(buffer used) const noexcept {
    using namespace transfer_tuning;
    if (is_lent()) return;
    const std::lock_guard lock(copies_mutex_);
    used.drop_if([&](const allocation& copy, const backing& behind) {
        if (is_result(behind)) return false;
        const index_range bytes = copy.valid.hull();
        const bool is_from_afar = std::ranges::any_of(
            places_in({bytes.begin / element_size(), divide_up(bytes.end, element_size())}),
            [&](const array_part& part) { return &*part.worker != behind.worker; });
        return !is_from_afar ||
               behind.idle_launches > (copy.held.size() <= most_idle_copy ? most_idle_launches : 0);
    });
    if (used.state.empty()) return;
    std::swap(copies_, used);
    writes_before_copies_ = sum_of_writes();
}

void storage::note_writes(buffer used) noexcept {
    if (!parts_.empty() && !used.has_homes()) return leave_away(std::move(used));
    note_change();
    for (std::size_t i = 0; i < parts_.size(); ++i) parts_[i].written = used.backings[i].written;
}

void storage::forget_failure(which_failures which) {
    const auto forget = [&](worker_state& worker, ticket& written) {
        if (worker.stream().is_known_to_be_spoilt(written) &&
            (which == which_failures::all || worker.stream().was_reported(written)))
            written = {};
    };
    note_change();
    for (array_part& part : parts_) forget(*part.worker, part.written);
    for (backing& each : away_.backings) forget(*each.worker, each.written);
}

std::uint64_t storage::version() const {
    static std::atomic<std::uint64_t> versions = 0;
    std::uint64_t none = 0;
    version_.compare_exchange_strong(none, ++versions);
    return version_;
}

void storage::note_change() {
    checksum_.store(unknown_checksum, std::memory_order_relaxed);
    version_.store(0, std::memory_order_relaxed);
    if (!copies_.state.empty()) copies_ = {};
}

std::span<array_part> storage::parts_to_write() {
    if (is_away()) bring_home();
    note_change();
    return parts_;
}

std::span<array_part> storage::parts_to_write(index_range range) {
    return overlapping(parts_to_write(), range);
}

bool storage::resize_in_place(std::size_t size) {
    if (parts_.empty()) return false;
    array_part& last = parts_.back();
    if (size <= last.range.begin ||
        size > last.range.begin + most_part_elements(last.worker->facts(), element_size()) ||
        last.offset_of(size) > last.block.size() / element_size())
        return false;
    parts_to_write().back().range.end = size;
    return true;
}

std::shared_ptr<void> storage::balance() const {
    const std::lock_guard lock(copies_mutex_);
    return balance_;
}

void storage::set_balance(const std::shared_ptr<void>& shared) const {
    const std::lock_guard lock(copies_mutex_);
    balance_ = shared;
}

std::shared_ptr<void> storage::index_bounds() const {
    const std::lock_guard lock(copies_mutex_);
    return index_bounds_;
}

void storage::set_index_bounds(const std::shared_ptr<void>& table) const {
    const std::lock_guard lock(copies_mutex_);
    index_bounds_ = table;
}

void storage::wait() const {
    const interruptible_waits scope;
    if (is_away()) {
        std::unique_lock lock(copies_mutex_);
        const buffer away = away_;
        lock.unlock();
        for (std::size_t i = 0; i < away.state.size(); ++i)
            if (!away.state[i].valid.empty())
                away.backings[i].worker->stream().wait(away.backings[i].written);
        if (!away.state.empty()) return;
    }
    for (const array_part& part : parts_) part.worker->stream().wait(part.written);
}

std::uint32_t storage::checksum() const {
    if (const std::int64_t known = checksum_; known != unknown_checksum && !is_lent())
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

} // namespace yoke::detail

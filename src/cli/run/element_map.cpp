#include "cli/run/element_map.hpp"

#include "cli/refuse.hpp"
#include "cli/run/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace yoke::cli {
namespace {

/// It holds every value of every type exactly.
using any_number = long double;

template <class Number>
any_number load_number(const char* bytes) {
    Number number{};
    std::memcpy(&number, bytes, sizeof number);
    return static_cast<any_number>(number);
}

template <class Number>
bool store_number(any_number value, char* bytes) {
    using limits = std::numeric_limits<Number>;
    const bool is_in_range =
        value >= static_cast<any_number>(limits::lowest()) && value <= static_cast<any_number>(limits::max());
    if (!is_in_range && (limits::is_integer || std::isfinite(value))) return false;
    const auto number = static_cast<Number>(value);
    std::memcpy(bytes, &number, sizeof number);
    return !limits::is_integer || static_cast<any_number>(number) == value;
}

any_number load_half(const char* bytes) {
    return half_value(static_cast<std::uint16_t>(load_number<std::uint16_t>(bytes)));
}

bool store_half(any_number value, char* bytes) {
    const std::optional<std::uint16_t> bits = half_bits(static_cast<double>(value));
    return bits && store_number<std::uint16_t>(*bits, bytes);
}

struct number_access {
    scalar_type scalar;
    any_number (*load)(const char*);
    bool (*store)(any_number, char*);
};

template <class Number>
constexpr number_access access_to{element_type_of<Number>.scalar, load_number<Number>, store_number<Number>};

/// Bytes of no type count as `uchar`.
number_access access_for(scalar_type scalar) {
    constexpr std::array all{
        access_to<std::int8_t>,   access_to<std::int16_t>,
        access_to<std::uint16_t>, access_to<std::int32_t>,
        access_to<std::uint32_t>, access_to<std::int64_t>,
        access_to<std::uint64_t>, access_to<float>,
        access_to<double>,        number_access{scalar_type::f16, load_half, store_half}};
    const auto* const found = std::ranges::find(all, scalar, &number_access::scalar);
    return found == all.end() ? access_to<std::uint8_t> : *found;
}

[[noreturn]] void refuse_value(std::size_t index, const element_member& from, any_number value,
                               scalar_type to) {
    const bool is_long = from.scalar == scalar_type::i64 || from.scalar == scalar_type::u64;
    refuse("element {} has the value {}{}, which {} cannot hold", index,
           is_long ? fmt::format("{:.0f}", value) : fmt::format("{}", static_cast<double>(value)),
           from.name.empty() ? "" : fmt::format(" in '{}'", from.name), name_of(to));
}

/// Some elements that lie side by side.
template <class Byte>
struct element_block {
    Byte* start;
    std::size_t stride;
};

void copy_numbers(const element_member& from, element_block<const char> source, const element_member& to,
                  element_block<char> target, std::size_t first, std::size_t count) {
    const number_access reader = access_for(from.scalar);
    const number_access writer = access_for(to.scalar);
    const std::size_t from_width = size_of(from.scalar);
    const std::size_t to_width = size_of(to.scalar);
    const bool is_plain_copy = holds_the_same(from.scalar, to.scalar);
    for (std::size_t i = 0; i < count; ++i) {
        const char* const in = source.start + i * source.stride + from.offset;
        char* const out = target.start + i * target.stride + to.offset;
        if (is_plain_copy) std::memcpy(out, in, from.count * from_width);
        for (std::size_t k = 0; !is_plain_copy && k < from.count; ++k)
            if (const any_number value = reader.load(in + k * from_width);
                !writer.store(value, out + k * to_width))
                refuse_value(first + i, from, value, to.scalar);
    }
}

/// `count` numbers of `run`, after its first `skipped`.
element_member part_of_member(element_member run, std::size_t skipped, std::size_t count) {
    run.offset += skipped * size_of(run.scalar);
    run.count = count;
    return run;
}

} // namespace

bool holds_the_same(scalar_type one, scalar_type other) {
    return one == other ||
           (size_of(one) == size_of(other) && (one == scalar_type::opaque || other == scalar_type::opaque));
}

std::size_t element_layout::numbers() const {
    std::size_t total = 0;
    for (const element_member& run : members) total += run.count;
    return total;
}

element_map::element_map(const element_layout& from, const element_layout& to)
    : from_size_(from.size), to_size_(to.size) {
    auto target = to.members.begin();
    std::size_t filled = 0;
    for (const element_member& source : from.members) {
        for (std::size_t taken = 0; taken < source.count;) {
            const std::size_t count = std::min(source.count - taken, target->count - filled);
            steps_.push_back({part_of_member(source, taken, count), part_of_member(*target, filled, count)});
            taken += count;
            filled += count;
            if (filled < target->count) continue;
            ++target;
            filled = 0;
        }
    }
}

page_memory element_map::apply(std::span<const char> elements, std::size_t first) const {
    constexpr std::size_t block = 1024; // so that each step finds its elements in the cache
    const std::size_t count = elements.size() / from_size_;
    page_memory result(bytes_in_shape({count}, to_size_));
    for (std::size_t at = 0; at < count; at += block)
        for (const auto& [from, to] : steps_)
            copy_numbers(from, {&elements[at * from_size_], from_size_}, to,
                         {result.data() + at * to_size_, to_size_}, first + at, std::min(block, count - at));
    return result;
}

} // namespace yoke::cli

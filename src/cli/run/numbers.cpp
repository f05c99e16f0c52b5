#include "cli/run/numbers.hpp"

#include "cli/refuse.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

namespace yoke::cli {
namespace {

/// The words between commas, without their blanks and plus signs.
std::vector<std::string_view> number_words(std::string_view text) {
    std::vector<std::string_view> words;
    for (std::size_t begin = 0; begin <= text.size();) {
        const std::size_t end = std::min(text.find(',', begin), text.size());
        std::string_view word = text.substr(begin, end - begin);
        word.remove_prefix(std::min(word.find_first_not_of(" \t"), word.size()));
        if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
        words.push_back(word.substr(0, word.find_last_not_of(" \t\r\n") + 1));
        begin = end + 1;
    }
    return words;
}

/// Reads all of `word`, or says why not.
template <class Number, class... Format>
std::errc read_whole(std::string_view word, Number& value, Format... format) {
    const auto [end, problem] = std::from_chars(word.data(), word.data() + word.size(), value, format...);
    return end == word.data() + word.size() ? problem : std::errc::invalid_argument;
}

/// Turns a whole number that is written as "2.0" or "1.5e6" into plain digits; nothing if it is not whole.
/// It moves the point in the text, since a detour through floating point would round.
std::optional<std::string> plain_digits(std::string_view word) {
    const std::size_t mark = std::min(word.find_first_of("eE"), word.size());
    std::string_view power = word.substr(std::min(mark + 1, word.size()));
    if (power.starts_with('+')) power.remove_prefix(1);
    short exponent = 0;
    if (mark != word.size() && read_whole(power, exponent) != std::errc{}) return std::nullopt;
    std::string digits(word.substr(0, mark));
    std::ptrdiff_t zeros = exponent;
    if (const std::size_t point = digits.find('.'); point != std::string::npos) {
        digits.erase(point, 1);
        zeros -= static_cast<std::ptrdiff_t>(digits.size() - point);
    }
    if (digits.empty() || digits == "-") return std::nullopt;
    for (; zeros < 0 && digits.size() > 1 && digits.back() == '0'; ++zeros) digits.pop_back();
    if (zeros < 0) return std::nullopt;
    return digits.append(zeros, '0');
}

template <class Integer>
Integer parse_integer(std::string_view word) {
    using limits = std::numeric_limits<Integer>;
    Integer value = 0;
    const bool is_hex = word.starts_with("0x") || word.starts_with("0X");
    const std::string digits = is_hex ? std::string(word.substr(2)) : plain_digits(word).value_or("");
    if (read_whole(digits, value, is_hex ? 16 : 10) != std::errc{})
        refuse("'{}' is not a whole number from {} to {}", word, +limits::min(), +limits::max());
    return value;
}

template <class Real>
Real parse_real(std::string_view word) {
    std::string_view digits = word;
    const bool has_suffix = word.size() > 1 && word.find_last_of("fF") == word.size() - 1 &&
                            word.find_last_of("0123456789.") == word.size() - 2;
    if (has_suffix) digits.remove_suffix(1); // as in "1.5f", but not "inf"
    Real value = 0;
    const std::errc problem = read_whole(digits, value);
    if (problem == std::errc::result_out_of_range)
        refuse("'{}' is beyond the range of {}", word, name_of(element_type_of<Real>.scalar));
    if (problem != std::errc{}) refuse("'{}' is not a number", word);
    return value;
}

std::uint16_t parse_half(std::string_view word) {
    const auto value = parse_real<double>(word);
    const std::optional<std::uint16_t> bits = half_bits(value);
    if (!bits || (half_value(*bits) == 0 && value != 0)) refuse("'{}' is beyond the range of half", word);
    return *bits;
}

template <class Number>
std::string bytes_of(Number value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string scalar_bytes(std::string_view word, scalar_type type) {
    using enum scalar_type;
    // clang-format off
    switch (type) {
    case i8:  return bytes_of(parse_integer<std::int8_t>(word));
    case u8:  return bytes_of(parse_integer<std::uint8_t>(word));
    case i16: return bytes_of(parse_integer<std::int16_t>(word));
    case u16: return bytes_of(parse_integer<std::uint16_t>(word));
    case i32: return bytes_of(parse_integer<std::int32_t>(word));
    case u32: return bytes_of(parse_integer<std::uint32_t>(word));
    case i64: return bytes_of(parse_integer<std::int64_t>(word));
    case u64: return bytes_of(parse_integer<std::uint64_t>(word));
    case f16: return bytes_of(parse_half(word));
    case f32: return bytes_of(parse_real<float>(word));
    case f64: return bytes_of(parse_real<double>(word));
    case opaque: break;
    }
    // clang-format on
    refuse("a struct of mixed types cannot be typed as numbers; pass it through a pointer, with --in");
}

} // namespace

std::vector<std::size_t> parse_sizes(std::string_view text, std::size_t most) {
    std::vector<std::size_t> sizes;
    for (const std::string_view word : number_words(text)) sizes.push_back(parse_integer<std::size_t>(word));
    if (sizes.size() > most) refuse("it has {} numbers, but takes at most {}", sizes.size(), most);
    return sizes;
}

std::vector<double> parse_reals(std::string_view text) {
    std::vector<double> reals;
    for (const std::string_view word : number_words(text)) reals.push_back(parse_real<double>(word));
    return reals;
}

std::optional<std::uint16_t> half_bits(double value) {
    const int sign = std::signbit(value) ? 0x8000 : 0;
    if (!std::isfinite(value))
        return static_cast<std::uint16_t>(sign | (std::isnan(value) ? 0x7e00 : 0x7c00));
    const int exponent = std::max(std::ilogb(value), -14);
    // The leading one of the significand carries into the exponent field, which also covers subnormals.
    const double bits = (exponent + 14) * 1024 + std::nearbyint(std::ldexp(std::abs(value), 10 - exponent));
    if (bits >= 0x7c00) return std::nullopt;
    return static_cast<std::uint16_t>(sign | static_cast<int>(bits));
}

double half_value(std::uint16_t bits) {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
    return (bits & 0x8000) != 0 ? -size : size;
}

bool is_vector_of_three(const parameter& target) {
    return target.members.size() == 1 && target.members.front().name.empty() &&
           target.members.front().count == 3;
}

std::size_t components_in(const parameter& target) {
    return is_vector_of_three(target) ? 3 : target.element.size / size_of(target.element.scalar);
}

std::string parse_value(std::string_view text, const parameter& target) {
    const std::vector<std::string_view> words = number_words(text);
    std::string bytes;
    for (const std::string_view word : words) bytes += scalar_bytes(word, target.element.scalar);
    const std::size_t components = components_in(target);
    if (words.size() != components)
        refuse("it takes {}, but got {}; commas separate numbers, and a point marks decimals",
               components == 1 ? "1 number" : fmt::format("{} numbers", components), words.size());
    bytes.resize(target.element.size);
    return bytes;
}

} // namespace yoke::cli

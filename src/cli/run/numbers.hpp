#pragma once

#include "yoke/compile/parameter.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::cli {

// All of these read numbers with commas between, whatever the locale, and refuse what does not fit.

/// From one to `most` whole numbers.
std::vector<std::size_t> parse_sizes(std::string_view text, std::size_t most);

std::vector<double> parse_reals(std::string_view text);

/// The bits of the nearest half, with ties to even; nothing if a finite `value` is too large.
std::optional<std::uint16_t> half_bits(double value);

double half_value(std::uint16_t bits);

/// Whether it is one such as `float3`, which takes the room of four numbers.
bool is_vector_of_three(const parameter& target);

/// The numbers in one of its elements.
std::size_t components_in(const parameter& target);

/// The bytes of a scalar, a vector or a struct of one scalar type, as the kernel takes it.
std::string parse_value(std::string_view text, const parameter& target);

} // namespace yoke::cli

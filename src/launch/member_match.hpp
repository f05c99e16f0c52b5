#pragma once

#include "yoke/compile/parameter.hpp"

#include <optional>
#include <span>
#include <string>

namespace yoke::detail {

/// Where a host element is not laid out as the `wanted` members of a kernel's element of the same size, as a
/// clause. Nothing if the two agree as far as they are known.
std::optional<std::string> conflict_of_members(element_type host, std::span<const element_member> wanted);

/// Where the `given` members of a host element, in any order, are not laid out as the `wanted` ones.
std::optional<std::string> conflict_of_members(std::vector<element_member> given,
                                               std::span<const element_member> wanted);

} // namespace yoke::detail

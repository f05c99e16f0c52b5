#pragma once

#include "yoke/array/untyped_array.hpp"

namespace yoke::detail {

enum class scan_kind { inclusive, exclusive };

/// Prefix sums that go on from the element at `first`, or if they are inclusive and that is null, from
/// nothing.
YOKE_API storage_ptr prefix_sums_from(const void* first, scan_kind kind, graph values);

} // namespace yoke::detail

#pragma once

#include "linear/strided_matrices.hpp"

namespace yoke::detail {

enum class product_use { replaces, adds };

/// Queues one kernel. Both operands lie in one part on the worker of `c`, in which the result begins at the
/// element `first`.
void launch_product(const strided_matrices& a, const strided_matrices& b, array_part& c, std::size_t first,
                    product_use use);

} // namespace yoke::detail

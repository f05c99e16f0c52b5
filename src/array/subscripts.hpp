#pragma once

#include "array/index_map.hpp"

#include <span>

namespace yoke::detail {

/// What `subscripts` choose of `whole`, whose axes are plain. Throws `argument_error` if they do not fit.
index_map subscripted(const index_map& whole, std::span<const subscript> subscripts);

/// `whole` with its axis `order[k]` at place k. Throws `argument_error` unless each is named once.
index_map permuted(const index_map& whole, std::span<const std::ptrdiff_t> order);

} // namespace yoke::detail

/// NumPy's indexing. All of these throw `index_error` for a key that does not fit.
#pragma once

#include "dynamic/ndarray.hpp"

#include <variant>

namespace yoke::dynamic {

/// An array in a key holds integers or is a mask.
using key_item = std::variant<subscript, ndarray>;

/// A view, unless the key has arrays or names one element. With arrays it waits, to check or count them.
ndarray indexed(const ndarray& source, std::span<const key_item> key);

/// Where integers name an element twice, the last value stays.
void assign_indexed(const ndarray& target, std::span<const key_item> key, const operand& values);

/// Adds to the elements that integers name, once for each time that they do.
void add_indexed(const ndarray& target, std::span<const key_item> key, const operand& values);

/// The elements at `positions` in row-major order, which are known to be in range. It does not wait.
ndarray taken(const ndarray& source, const ndarray& positions);

} // namespace yoke::dynamic

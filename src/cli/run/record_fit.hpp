#pragma once

#include "cli/run/array_fit.hpp"

namespace yoke::cli {

bool is_struct(const parameter& target);

/// One record stands for one struct or vector, or for as many scalars as it has numbers. Records come back
/// in their own layout. Refuses a layout that is not the kernel's, naming the member, unless it is converted.
array_fit fit_of_records(const npy_type& records, const parameter& target, fit_request request);

} // namespace yoke::cli

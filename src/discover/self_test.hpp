#pragma once

#include "yoke/ocl/context.hpp"

#include <string>
#include <string_view>

namespace yoke::detail {

/// Checks transfers, waits, ids, rebased pointers and long loops by their results. Returns what the driver
/// got silently wrong, in one line; an empty text if nothing. A call that fails proves nothing, and throws
/// `ocl::error`.
std::string run_self_test(const ocl::context& context, const ocl::device& device);

/// The test's kernel text, which stands for its version.
std::string_view self_test_text();

} // namespace yoke::detail

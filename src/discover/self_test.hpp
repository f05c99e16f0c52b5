/// The two stages of the self-test. Each returns what the driver got silently wrong, in one line, or an empty
/// text if nothing. A call that fails proves nothing, and throws. A stage's text stands for its version.
#pragma once

#include "discover/device_facts.hpp"
#include "yoke/ocl/context.hpp"

#include <string>
#include <string_view>

namespace yoke::detail {

/// Checks transfers, waits, ids, rebased pointers and long loops by their results.
std::string run_self_test(const ocl::context& context, const ocl::device& device);
std::string_view self_test_text();

/// Checks the library's own reduction, scan and sort. The algorithm room defines these two. The linker hands
/// them down, since a registration would be dropped from a static library, or come too late for a global
/// array.
std::string run_algorithm_test(const ocl::context& context, const ocl::device& device,
                               const device_facts& facts);
std::string algorithm_test_text(const device_facts& facts);

} // namespace yoke::detail

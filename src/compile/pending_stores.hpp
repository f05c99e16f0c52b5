#pragma once

#include "yoke/ocl/context.hpp"
#include "yoke/ocl/program.hpp"

#include <functional>

namespace yoke::detail {

/// Calls `store` with `program` on a helper thread, after a short wait. Asking PoCL for a binary compiles
/// again under locks that a launch needs too, so the wait lets the first launch go ahead.
void store_soon(const ocl::context& context, ocl::program program,
                std::function<void(const ocl::program&)> store);

/// Has the stores for programs of `context` done now. Returns when they hold no OpenCL object any more.
void finish_cache_stores(const ocl::context& context);

} // namespace yoke::detail

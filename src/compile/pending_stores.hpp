#pragma once

#include "yoke/ocl/context.hpp"

#include <functional>
#include <string>

namespace yoke::detail {

/// Calls `store`, which may hold objects of `context`, on a helper thread after a short wait. Asking PoCL for
/// a binary compiles again under locks that a launch needs too, so the wait lets the first launch go ahead.
/// Does nothing if a store to `path` is pending already. What `store` throws is only logged.
void store_soon(const ocl::context& context, const std::string& path, std::function<void()> store);

/// Has the stores for programs of `context` done now. Returns when they hold no OpenCL object any more.
void finish_cache_stores(const ocl::context& context);

} // namespace yoke::detail

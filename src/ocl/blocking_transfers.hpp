/// Transfers whose call returns when they have ended. The event is for their status and their times.
#pragma once

#include "yoke/ocl/queue.hpp"

namespace yoke::detail {

ocl::event write_blocking(const ocl::queue& queue, const ocl::buffer& to, std::size_t offset,
                          std::size_t bytes, const void* from);
ocl::event read_blocking(const ocl::queue& queue, const ocl::buffer& from, std::size_t offset,
                         std::size_t bytes, void* to);

} // namespace yoke::detail

#pragma once

#include "yoke/ocl/buffer.hpp"

namespace yoke::detail {

/// A buffer that stays in the host's memory, where kernels reach it over the bus. Null unless the device has
/// cl_nv_create_buffer.
ocl::buffer host_resident_buffer(const ocl::context& context, const ocl::device& device, std::size_t bytes);

} // namespace yoke::detail

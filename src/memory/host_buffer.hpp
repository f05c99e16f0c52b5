#pragma once

#include "yoke/ocl/buffer.hpp"

#include <memory>
#include <span>

namespace yoke::detail {

/// A buffer whose bytes are the host's own.
struct host_buffer {
    ocl::buffer buffer;
    std::span<std::byte> bytes;
};

enum class host_access { read, write };

/// A buffer on `context` that holds at least `bytes`, which are not empty. OpenCL does not define two buffers
/// over the same memory, so readers on one context share one, and the result is null if any other that is
/// still held overlaps them. Let go of it only when its commands have ended. Throws `ocl::error`.
std::shared_ptr<const host_buffer> lease_host_buffer(const ocl::context& context, std::span<std::byte> bytes,
                                                     host_access access);

} // namespace yoke::detail

#pragma once

#include "yoke/ocl/queue.hpp"

#include <cstddef>

namespace yoke::detail {

/// Host memory that one context's devices can reach without the driver copying it first.
class pinned_block {
public:
    /// Throws `ocl::error` if the driver refuses.
    pinned_block(const ocl::queue& queue, std::size_t bytes);
    pinned_block(ocl::queue queue, ocl::buffer on_host);
    pinned_block(const pinned_block&) = delete;
    pinned_block& operator=(const pinned_block&) = delete;
    ~pinned_block();

    std::byte* data() const { return data_; }

private:
    ocl::queue queue_;
    ocl::buffer buffer_;
    std::byte* data_ = nullptr;
};

/// Pinned memory for the user's data, which `is_pinned_for` recognises. Throws `ocl::error` if the driver
/// refuses.
void* allocate_pinned(const ocl::context& context, const ocl::device& device, std::size_t bytes);

/// Frees `memory` if it came from `allocate_pinned`, and returns whether it did.
bool free_if_pinned(void* memory) noexcept;

/// Whether all of the range lies in memory that `allocate_pinned` gave for `context`.
bool is_pinned_for(const ocl::context& context, const void* memory, std::size_t bytes);

} // namespace yoke::detail

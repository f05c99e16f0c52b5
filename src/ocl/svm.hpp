#pragma once

#include "yoke/ocl/context.hpp"

namespace yoke::detail {

/// `bytes` (at least 1) of shared virtual memory with the CL_DEVICE_SVM_* buffer and atomics `capabilities`.
/// Throws `ocl::unsupported`, or `out_of_memory`.
void* allocate_svm(const ocl::context& owner, std::size_t bytes, cl_bitfield capabilities);

/// Frees at once, so no command may still use `memory`.
void free_svm(const ocl::context& owner, void* memory) noexcept;

} // namespace yoke::detail

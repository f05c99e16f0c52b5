#include "team/generated_program.hpp"

#include <algorithm>

namespace yoke::detail {

generated_program::generated_program(ocl::program program, ocl::device device)
    : program_(std::move(program)), device_(std::move(device)) {}

const generated_kernel& generated_program::kernel(std::string_view name) {
    const std::lock_guard lock(mutex_);
    if (const auto found = kernels_.find(name); found != kernels_.end()) return found->second;
    ocl::kernel handle(program_, std::string(name));
    const std::size_t limit = handle.work_group(device_).max_size;
    return kernels_.emplace(name, generated_kernel{std::move(handle), limit}).first->second;
}

std::size_t generated_program::least_work_group_limit() {
    if (least_limit_ != 0) return least_limit_;
    std::size_t least = SIZE_MAX;
    for (const std::string& name : program_.kernel_names())
        least = std::min(least, kernel(name).max_work_group);
    return least_limit_ = least;
}

} // namespace yoke::detail

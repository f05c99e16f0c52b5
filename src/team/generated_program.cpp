#include "team/generated_program.hpp"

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

} // namespace yoke::detail

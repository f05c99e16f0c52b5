#include "team/generated_program.hpp"

#include "base/hash.hpp"
#include "ocl/workarounds/launch_turns.hpp"

#include <algorithm>

namespace yoke::detail {

generated_program::generated_program(ocl::program program, ocl::device device, const device_facts& facts,
                                     const generated_text& source)
    : program_(std::move(program)), device_(std::move(device)), longest_group_(facts.longest_group()),
      source_hash_(stable_hash(source.text, stable_hash(source.options))) {}

const generated_kernel& generated_program::kernel(std::string_view name) {
    const std::lock_guard lock(mutex_);
    if (const auto found = kernels_.find(name); found != kernels_.end()) return found->second;
    ocl::kernel handle(program_, std::string(name));
    const std::size_t limit = std::min(handle.work_group(device_).max_size, longest_group_);
    // These share a queue with the application, which may hold one back for as long as it likes. But a first
    // launch includes a compilation, which can take a busy machine half a minute.
    std::shared_ptr<void> turns = launch_in_turns(handle, device_, {source_hash_, std::chrono::minutes(2)});
    return kernels_.emplace(name, generated_kernel{std::move(handle), limit, std::move(turns)}).first->second;
}

std::size_t generated_program::least_work_group_limit() {
    if (least_limit_ != 0) return least_limit_;
    std::size_t least = SIZE_MAX;
    for (const std::string& name : program_.kernel_names())
        least = std::min(least, kernel(name).max_work_group);
    return least_limit_ = least;
}

} // namespace yoke::detail

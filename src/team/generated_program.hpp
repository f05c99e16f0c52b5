#pragma once

#include "discover/device_facts.hpp"
#include "yoke/ocl/kernel.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::detail {

struct generated_text {
    std::string text;
    std::string options;
};

/// A kernel that all threads share. Set its arguments and launch it only inside `command_stream::submit`.
struct generated_kernel {
    ocl::kernel handle;
    std::size_t max_work_group = 1; ///< So many may also stand in one row.
    std::shared_ptr<void> turns;    ///< See `launch_in_turns`.

    /// For callers that set only what has changed: the first arguments, each as a value's bits or a block's
    /// `id`.
    mutable std::vector<std::uint64_t> last_arguments = {};
};

/// One of yoke's own programs, built for one worker.
class generated_program {
public:
    generated_program(ocl::program program, ocl::device device, const device_facts& facts,
                      const generated_text& source);

    /// The kernel of that name, valid while the program lives. Any thread may call it.
    const generated_kernel& kernel(std::string_view name);

    /// The smallest `max_work_group` of all its kernels.
    std::size_t least_work_group_limit();

private:
    ocl::program program_;
    ocl::device device_;
    std::size_t longest_group_;
    std::uint64_t source_hash_;
    std::mutex mutex_;
    std::atomic<std::size_t> least_limit_ = 0; ///< 0 until it is asked for
    std::map<std::string, generated_kernel, std::less<>> kernels_;
};

} // namespace yoke::detail

/// Keeps PoCL from aborting the process.
///
/// Before version 7 it keeps loaded kernels in one list for all devices, with an entry for each grid that was
/// wider than any before, but counts the end of a launch against the newest entry. So it fails an assertion
/// if a launch adds an entry while the same code runs on another queue. Here, launches of one code and local
/// size overlap only if they are equally wide, or if one at least as wide has run lately.
#pragma once

#include "yoke/ocl/program.hpp"
#include "yoke/ocl/queue.hpp"

#include <chrono>
#include <memory>

namespace yoke::detail {

struct turn_rules {
    std::uint64_t code = 0; ///< Equal for equal text and options, in whichever context they were built.
    /// How long a launch waits for its turn. One that the application holds back would otherwise hang it.
    std::chrono::seconds patience{};
};

/// Has launches of `function` take turns for as long as the result lives. Null if `target` needs none.
std::shared_ptr<void> launch_in_turns(const ocl::kernel& function, const ocl::device& target,
                                      const turn_rules& rules);

/// Making a binary adds such an entry too, for each kernel that requires a work-group size. This waits until
/// no launch of a kernel with one of their names is running, and has new ones wait while the result lives.
std::shared_ptr<void> hold_back_launches(const ocl::program& built, const ocl::device& target);

/// Waits until the launch is safe. It then counts as running until the result is called, once, with its final
/// status. The result is empty for a kernel that takes no turns; while none does, this takes no lock.
std::function<void(cl_int)> wait_for_turn(const ocl::queue& on, const ocl::kernel& function,
                                          const ocl::nd_range& range);

} // namespace yoke::detail

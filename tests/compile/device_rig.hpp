#pragma once

#include "compile/user_kernel.hpp"
#include "yoke/ocl/queue.hpp"

#include <vector>

namespace yoke::test {

/// One device with a context, on which the tests of this room build kernels and launch them by hand.
struct device_rig {
    /// The first device that `selector` names.
    explicit device_rig(std::string_view selector = "portable computing");

    detail::built_kernel build(const kernel& function, detail::grid_cut cut = {}) const;
    detail::built_kernel build(std::string_view text,
                               detail::grid_cut cut = {}) const; ///< Its kernel is called k.

    /// Runs a kernel that has one parameter, a `long` pointer, on `count` items and elements, in two chunks
    /// if it can be split. A sliced kernel gets each half in a buffer of its own.
    std::vector<cl_long> run(const detail::built_kernel& built, std::size_t count = 4,
                             const std::string& name = "k") const;

    /// The first element after building and running the kernel k of `text`.
    cl_long first_value(const source& text) const;

    void launch(const ocl::kernel& function, const detail::chunk_range& range) const;
    ocl::buffer upload(std::vector<cl_long> values) const;
    std::vector<cl_long> download(const ocl::buffer& buffer) const;

    ocl::device device;
    detail::device_facts facts;
    ocl::context context;
    ocl::queue queue;
};

/// A rig on the machine's best device, made on first use.
const device_rig& best_rig();

} // namespace yoke::test

/// Compiled once for each set of macros in CMakeLists.txt.
#if YOKE_FIRST
#include <yoke/ocl.hpp>
#endif

#if KHRONOS
#define CL_TARGET_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#elif BOOST
#include <boost/compute/command_queue.hpp>
#endif

#include "neighbour.hpp"

#define QUOTED(name) QUOTED_AS_IS(name)
#define QUOTED_AS_IS(name) #name

namespace yoke::test {
namespace {

/// Passes the queue through the neighbour's own type, where there is one, and adds 1 to the buffer's int.
ocl::event add_one(const ocl::queue& given, const ocl::buffer& counter) {
#if KHRONOS
    const cl::CommandQueue theirs(given.get(), true);
    const ocl::queue queue = ocl::queue::retain(theirs());
#elif BOOST
    const boost::compute::command_queue theirs(given.get());
    const ocl::queue queue = ocl::queue::retain(theirs.get());
#else
    const ocl::queue& queue = given;
#endif
    const cl_uint devices = queue.context().info<CL_CONTEXT_NUM_DEVICES>();
    const int value = ocl::scoped_map<const int>(queue, counter)[0];
    return queue.fill(counter, 0, sizeof value, value + static_cast<int>(devices));
}

[[maybe_unused]] const bool is_listed = neighbours().emplace(QUOTED(NAME), add_one).second;

} // namespace
} // namespace yoke::test

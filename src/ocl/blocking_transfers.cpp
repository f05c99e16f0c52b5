#include "ocl/blocking_transfers.hpp"

#include "ocl/enqueue.hpp"

namespace yoke::detail {

ocl::event write_blocking(const ocl::queue& queue, const ocl::buffer& to, std::size_t offset,
                          std::size_t bytes, const void* from) {
    return YOKE_CL_TRACED(upload, bytes, clEnqueueWriteBuffer, queue, {}, to.get(), CL_TRUE, offset, bytes,
                          from);
}

ocl::event read_blocking(const ocl::queue& queue, const ocl::buffer& from, std::size_t offset,
                         std::size_t bytes, void* to) {
    return YOKE_CL_TRACED(download, bytes, clEnqueueReadBuffer, queue, {}, from.get(), CL_TRUE, offset, bytes,
                          to);
}

} // namespace yoke::detail

#include "yoke/ocl/scoped_map.hpp"

#include "base/fail.hpp"
#include "base/log.hpp"
#include "os/process_exit.hpp"

namespace yoke::detail {

mapped_bytes::mapped_bytes(const ocl::queue& on, const ocl::buffer& memory, cl_map_flags access,
                           std::size_t first, std::size_t count, std::size_t element_bytes,
                           ocl::wait_list after)
    : queue_(on), buffer_(memory) {
    const std::size_t whole = memory.size() / element_bytes;
    if (count == ocl::scoped_map<char>::to_end) count = whole - std::min(first, whole);
    if (first > whole || count > whole - first)
        fail<argument_error>("cannot map {} elements from index {}: the buffer holds {}", count, first,
                             whole);
    bytes_ = count * element_bytes;
    const ocl::mapping mapped = on.map(memory, access, first * element_bytes, bytes_, after);
    mapped.ready.wait();
    data_ = mapped.data;
}

mapped_bytes::mapped_bytes(const ocl::queue& on, void* svm, cl_map_flags access, std::size_t bytes,
                           ocl::wait_list after)
    : queue_(on), data_(bytes > 0 ? svm : nullptr), bytes_(bytes) {
    on.svm_map(svm, bytes, access, after).wait();
}

mapped_bytes::mapped_bytes(mapped_bytes&& other) noexcept
    : queue_(std::move(other.queue_)), buffer_(std::move(other.buffer_)),
      data_(std::exchange(other.data_, nullptr)), bytes_(std::exchange(other.bytes_, 0)) {}

mapped_bytes::~mapped_bytes() {
    if (exiting()) return;
    try {
        unmap();
    } catch (const std::exception& failure) {
        log(log_topic::memory, "a scoped map could not end: {}", failure.what());
    }
}

void mapped_bytes::unmap() {
    void* const data = std::exchange(data_, nullptr);
    bytes_ = 0;
    if (data) (buffer_ ? queue_.unmap(buffer_, data) : queue_.svm_unmap(data)).wait();
}

} // namespace yoke::detail

#pragma once

#include "data/storage.hpp"

namespace yoke::detail {

/// A position in a buffer that a worker's stream uses, and the ticket of that buffer's last write.
struct device_bytes {
    worker_state& worker;
    const ocl::buffer& buffer;
    std::size_t offset = 0; ///< In bytes.
    ticket written;
};

/// Where the array's element `index` is in `part`.
inline device_bytes bytes_at(const array_part& part, std::size_t index, std::size_t element_size) {
    return {*part.worker, part.buffer(), part.offset_of(index) * element_size, part.written};
}

/// These two come after the work that is queued on the worker, and return when the bytes have arrived. They
/// throw if the ticket is spoilt. A few bytes cost one command.
void download(const device_bytes& from, void* to, std::size_t bytes);
void upload(const device_bytes& to, const void* from, std::size_t bytes);

/// Returns the new ticket of `to`. Within a worker this only queues a copy. Between workers, of any
/// platforms, it goes through the host and waits.
[[nodiscard]] ticket copy_bytes(const device_bytes& from, const device_bytes& to, std::size_t bytes);

/// Copies `range` of `from` into `to`, where its first element gets the index `first`.
void copy_elements(const storage& from, index_range range, array_part& to, std::size_t first);

/// `range` must lie in the array. Only its one owner may upload.
void download_elements(const storage& from, index_range range, void* to);
void upload_elements(storage& to, index_range range, const void* from);

} // namespace yoke::detail

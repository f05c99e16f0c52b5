#include "memory/pinned_memory.hpp"

#include "base/log.hpp"

#include <map>
#include <memory>
#include <mutex>

namespace yoke::detail {
namespace {

struct pinned_range {
    std::uintptr_t end = 0;
    cl_context context = nullptr;
    std::unique_ptr<pinned_block> block;
};

struct pinned_directory {
    std::mutex mutex;
    std::map<std::uintptr_t, pinned_range> by_start;
};

pinned_directory& pinned_ranges() {
    static auto* const directory = new pinned_directory; // never destroyed: a global vector may be freed last
    return *directory;
}

} // namespace

pinned_block::pinned_block(const ocl::queue& queue, std::size_t bytes)
    : pinned_block(queue, ocl::buffer(queue.context(), bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR)) {}

pinned_block::pinned_block(ocl::queue queue, ocl::buffer on_host)
    : queue_(std::move(queue)), buffer_(std::move(on_host)) {
    // The contents are of no interest, and saying so spares the driver a copy from the device.
    const ocl::mapping mapped = queue_.map(buffer_, CL_MAP_WRITE_INVALIDATE_REGION, 0, buffer_.size());
    mapped.ready.wait();
    data_ = static_cast<std::byte*>(mapped.data);
}

pinned_block::~pinned_block() {
    try {
        queue_.unmap(buffer_, data_).wait();
    } catch (const ocl::error& refusal) { // also how every call ends once the process is exiting
        log(log_topic::memory, "pinned memory was not unmapped: {}", refusal.what());
    }
}

void* allocate_pinned(const ocl::context& context, const ocl::device& device, std::size_t bytes) {
    auto block = std::make_unique<pinned_block>(ocl::queue(context, device), bytes);
    void* const memory = block->data();
    const auto start = reinterpret_cast<std::uintptr_t>(memory);
    const std::lock_guard lock(pinned_ranges().mutex);
    pinned_ranges().by_start.emplace(start, pinned_range{start + bytes, context.get(), std::move(block)});
    return memory;
}

bool free_if_pinned(void* memory) noexcept {
    std::unique_lock lock(pinned_ranges().mutex);
    const auto range = pinned_ranges().by_start.extract(reinterpret_cast<std::uintptr_t>(memory));
    lock.unlock();
    return !range.empty();
}

bool is_pinned_for(const ocl::context& context, const void* memory, std::size_t bytes) {
    const auto start = reinterpret_cast<std::uintptr_t>(memory);
    const std::lock_guard lock(pinned_ranges().mutex);
    const auto after = pinned_ranges().by_start.upper_bound(start);
    if (after == pinned_ranges().by_start.begin()) return false;
    const pinned_range& range = std::prev(after)->second;
    return range.context == context.get() && start + bytes <= range.end;
}

} // namespace yoke::detail

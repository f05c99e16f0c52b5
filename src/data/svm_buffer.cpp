#include "yoke/data/svm_buffer.hpp"

#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "data/svm_block.hpp"
#include "ocl/support.hpp"
#include "yoke/data/svm_allocator.hpp"

#include <bit>
#include <unordered_map>

namespace yoke::detail {
namespace {

/// What `svm_allocator` has handed out.
struct container_memory {
    std::mutex mutex;
    std::unordered_map<void*, svm_claim> by_start;
};

container_memory& svm_of_containers() {
    static auto* const memory = new container_memory; // never destroyed: a global vector may be freed last
    return *memory;
}

} // namespace

svm_bytes::svm_bytes(const team& workers, std::size_t count, std::size_t element_size, svm_kind kind)
    : block_(svm_block::make(workers, checked_product(count, element_size, "shared virtual memory"), kind)) {}

void* svm_bytes::data() const noexcept {
    return block_ ? block_->data() : nullptr;
}

std::size_t svm_bytes::size() const noexcept {
    return block_ ? block_->size() : 0;
}

std::shared_ptr<void> svm_bytes::map() const {
    return block_ ? std::make_shared<svm_claim>(block_, svm_block::user::host) : nullptr;
}

ocl::event svm_bytes::fill(const void* value, std::size_t value_size, ocl::wait_list after) const {
    if (size() == 0) return {};
    std::byte* const start = block_->data();
    if (std::has_single_bit(value_size) && value_size <= svm_alignment)
        return block_->submit(nullptr, after, [&](const ocl::queue& queue, ocl::wait_list waits) {
            return queue.svm_fill(start, size(), value, value_size, waits);
        });
    // OpenCL has no pattern of this size. So the first element is written in pieces that it has, which are
    // copied at once, and then what has been filled is doubled.
    ocl::event last;
    for (std::size_t done = 0; done < value_size;) {
        const std::size_t piece = std::min(std::bit_floor(value_size - done), svm_alignment);
        last = block_->submit(nullptr, after, [&](const ocl::queue& queue, ocl::wait_list waits) {
            return queue.svm_fill(start + done, piece, static_cast<const std::byte*>(value) + done, piece,
                                  waits);
        });
        done += piece;
    }
    for (std::size_t done = value_size; done < size(); done *= 2)
        last = copy(start, start + done, std::min(done, size() - done), {});
    return last;
}

ocl::event svm_bytes::copy(const void* from, void* to, std::size_t bytes, ocl::wait_list after) const {
    if (bytes == 0) return {};
    const auto enqueue = [&](ocl::wait_list all_after) {
        return block_->submit(nullptr, all_after, [&](const ocl::queue& queue, ocl::wait_list waits) {
            return queue.svm_copy(from, to, bytes, waits);
        });
    };
    std::shared_ptr<svm_block> other = svm_block::holding(from);
    if (other == block_) other = svm_block::holding(to);
    if (!other || other == block_) return enqueue(after);

    // The other side is yoke's SVM too. Its own context needs it unmapped, and any other needs it mapped.
    const bool is_foreign = other->context() != block_->context();
    if (is_foreign || other->is_mapped()) {
        const svm_claim claim(other, is_foreign ? svm_block::user::host : svm_block::user::launch);
        ocl::event copied = enqueue(after);
        copied.wait();
        return copied;
    }
    std::vector<ocl::event> waits(after.events().begin(), after.events().end());
    waits.push_back(other->newest_command());
    ocl::event copied = enqueue(waits);
    other->add_command(copied);
    return copied;
}

ocl::event svm_bytes::migrate(const worker* target, ocl::wait_list after) const {
    if (size() == 0) return {};
    for (const ocl::device& device : block_->context().devices())
        require_version("clEnqueueSVMMigrateMem", device, {2, 1});
    return block_->submit(target, after, [&](const ocl::queue& queue, ocl::wait_list waits) {
        if (block_->kind() == svm_kind::system) return queue.marker(waits); // only clSVMAlloc's can be moved
        return queue.svm_migrate(data(), size(), target == nullptr ? CL_MIGRATE_MEM_OBJECT_HOST : 0, waits);
    });
}

void svm_bytes::keep_until(const ocl::event& last_use) const {
    if (block_) block_->keep_until(last_use);
}

void svm_bytes::check_range(std::size_t first, std::size_t count, std::size_t element_size) const {
    if (const std::size_t whole = size() / element_size; first > whole || count > whole - first)
        fail<argument_error>("cannot copy {} elements at index {}: the svm_buffer holds {}", count, first,
                             whole);
}

void* allocate_shared_with_host(const team& workers, std::size_t count, std::size_t element_size,
                                svm_kind kind) {
    const std::shared_ptr<svm_block> block =
        svm_block::make(workers, checked_product(count, element_size, "shared virtual memory"), kind);
    svm_claim claim(block, svm_block::user::host);
    const std::lock_guard lock(svm_of_containers().mutex);
    svm_of_containers().by_start.emplace(block->data(), std::move(claim));
    return block->data();
}

void free_shared_with_host(void* memory) noexcept {
    std::unique_lock lock(svm_of_containers().mutex);
    const auto freed = svm_of_containers().by_start.extract(memory);
    lock.unlock(); // freeing waits for the devices
}

} // namespace yoke::detail

#pragma once

#include "memory/command_stream.hpp"
#include "memory/image_pool.hpp"
#include "yoke/memory/device_allocator.hpp"

#include <mutex>
#include <vector>

namespace yoke::detail {

class memory_pool;

/// Device memory on loan from a pool, to which it returns when destroyed. It must not outlive the pool's
/// worker.
class pool_block {
public:
    pool_block() = default;

    /// The application's own buffer in place of a pool's.
    explicit pool_block(ocl::buffer lent);

    pool_block(pool_block&& other) noexcept
        : pool_(std::exchange(other.pool_, nullptr)), buffer_(std::move(other.buffer_)),
          id_(std::exchange(other.id_, 0)), size_(std::exchange(other.size_, 0)),
          is_on_stream_(std::exchange(other.is_on_stream_, false)), lender_(std::move(other.lender_)) {}
    pool_block& operator=(pool_block other) noexcept {
        swap(other);
        return *this;
    }
    ~pool_block();

    const ocl::buffer& buffer() const { return buffer_; }

    /// Whether it is the application's, which may change it, or may have closed it to the host.
    bool is_lent() const { return pool_ == nullptr && buffer_; }

    /// Never 0, and never the same for two loans, as a buffer's address may be.
    std::uint64_t id() const { return id_; }

    /// At least the bytes that were asked for.
    std::size_t size() const { return size_; }

private:
    friend class memory_pool;
    void swap(pool_block& other) noexcept;

    memory_pool* pool_ = nullptr;
    ocl::buffer buffer_;
    std::uint64_t id_ = 0;
    std::size_t size_ = 0;
    bool is_on_stream_ = false;
    std::shared_ptr<device_allocator> lender_; ///< null if the block is the pool's own
};

/// One worker's device memory, for any thread. Allocating costs as much as many launches, so blocks are kept.
/// A freed block is tied to the stream's newest command: only that stream may reuse it before the command
/// ends.
///
/// Say command 7 is the newest when a block is freed, and only 5 have ended. `acquire` hands it out again at
/// once, since its next user will be command 8 or later, in order. `acquire_idle` passes over it until 7 has
/// ended, and allocates if no other fits. All the while `in_use + idle` is what the driver holds for the
/// pool.
class memory_pool {
public:
    memory_pool(const ocl::context& context, const ocl::device& device, const device_facts& facts,
                command_stream& stream);

    /// A block for commands of the worker's stream. It may be freed while they are queued, and earlier
    /// commands may still be using it: drain the stream before another queue writes it. Throws
    /// `out_of_memory`, after trimming.
    pool_block acquire(std::size_t bytes);

    /// As `acquire`, but it never waits, so a lack of memory may show only when the block is first used.
    pool_block acquire_untried(std::size_t bytes);

    /// A block that no command is using, for any queue. Its own commands must have ended before it is freed.
    pool_block acquire_idle(std::size_t bytes);

    image_pool& images() { return images_; }

    /// Hands every unused block and image back to the driver.
    void trim();

    /// The most bytes that the pool may hold, used and unused together. At first, the device's whole memory.
    void set_limit(std::size_t bytes);

    /// Has later blocks come from `allocator` and go straight back to it; null ends that.
    void use_allocator(std::shared_ptr<device_allocator> allocator);

    struct usage {
        std::size_t in_use = 0;
        std::size_t idle = 0;
        std::size_t limit = 0;

        std::size_t available() const { return limit > in_use ? limit - in_use : 0; }
    };
    usage current_usage() const;

private:
    friend class pool_block;

    struct idle_block {
        ocl::buffer buffer;
        std::size_t size = 0;
        std::uint64_t last_command = 0;
    };

    enum class reuse { on_stream, when_idle };
    enum class first_use { now, later };
    pool_block acquire(std::size_t bytes, reuse rule, first_use when);
    bool take_idle(std::size_t size, reuse rule, pool_block& into);
    std::size_t reserve(std::size_t bytes, std::size_t rounded);
    ocl::buffer allocate(std::size_t size, first_use when);
    ocl::buffer borrow(device_allocator& lender, std::size_t size);
    void return_to_lender(pool_block& block) noexcept;
    void take_back(pool_block& block) noexcept;
    void drop_idle_beyond(std::size_t bytes) noexcept;

    const ocl::context& context_;
    const ocl::device& device_;
    const device_facts& facts_;
    command_stream& stream_;
    ocl::queue first_use_queue_;
    image_pool images_{context_, facts_};
    mutable std::mutex mutex_;
    std::vector<idle_block> idle_; ///< the longest unused first
    usage usage_;
    std::shared_ptr<device_allocator> lender_;
};

} // namespace yoke::detail

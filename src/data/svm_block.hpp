#pragma once

#include "team/worker_state.hpp"
#include "yoke/data/svm_buffer.hpp"

#include <functional>

namespace yoke::detail {

/// One allocation of shared virtual memory, for any thread. It pins the workers that may use it.
class svm_block : public std::enable_shared_from_this<svm_block> {
public:
    /// Allocates, and lets `holding` find the block.
    static std::shared_ptr<svm_block> make(const team& workers, std::size_t bytes, svm_kind kind);

    /// The block that has the byte at `address`, or null. While there is no block this takes no lock.
    static std::shared_ptr<svm_block> holding(const void* address);

    svm_block(const team& workers, std::size_t bytes, svm_kind kind);
    svm_block(const svm_block&) = delete;
    svm_block& operator=(const svm_block&) = delete;
    ~svm_block();

    std::byte* data() const { return data_; }
    std::size_t size() const { return size_; }
    svm_kind kind() const { return kind_; }
    const ocl::context& context() const { return workers_.front()->context(); }

    /// Waits for the workers' queues, the block's own commands and the events of `keep_until`.
    void wait_for_users();
    void keep_until(const ocl::event& last_use);

    /// Calls `enqueue(queue, waits)` on the stream of `on`, or if that is null of the first worker. The
    /// command comes after `after` and after the block's previous one.
    using command = std::function<ocl::event(const ocl::queue&, ocl::wait_list)>;
    ocl::event submit(const worker* on, ocl::wait_list after, const command& enqueue);

    /// For a command of another block that uses this one too: what it must wait for, and its own event.
    ocl::event newest_command();
    void add_command(const ocl::event& queued);

    /// A coarse block is mapped while the host has a claim on it and no launch has. Claims are counted.
    enum class user { host, launch };
    void claim(user by);
    void release(user by);
    bool is_mapped();

private:
    void change_claims(user by, int change);

    std::vector<worker_pin> workers_;
    svm_kind kind_;
    std::size_t size_;
    std::byte* data_ = nullptr;

    std::mutex mutex_;
    int host_claims_ = 0;
    int launch_claims_ = 0;
    bool is_mapped_ = false;
    std::vector<ocl::event> commands_; ///< oldest first, less those that are known to have ended well
    std::vector<ocl::event> outside_uses_;
};

/// Holds a claim on a block, and the block itself.
class svm_claim {
public:
    svm_claim(std::shared_ptr<svm_block> block, svm_block::user by);
    svm_claim(svm_claim&&) noexcept = default;
    ~svm_claim();

    /// Ends the claim early. Unlike the destructor, it throws if that fails.
    void end();

private:
    std::shared_ptr<svm_block> block_;
    svm_block::user by_;
};

} // namespace yoke::detail

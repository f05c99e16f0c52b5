#pragma once

#include "data/transfer.hpp"

#include <future>

namespace yoke::detail {

/// Bytes on their way from one worker to another, of any platforms, while both go on with later commands.
///
/// Events do not cross contexts, and OpenCL does not define changing a buffer that another queue is using. So
/// the sender's stream copies the bytes to a block of their own, a helper thread moves that through the host
/// to a block of the receiver's, and the receiver's stream, held back by a user event, copies them into
/// place.
class relay {
public:
    static bool can_carry(const worker_state& from, const worker_state& to, std::size_t bytes);

    /// Sends the bytes as the commands queued so far leave them. Both workers must be pinned while this
    /// lives.
    relay(const device_bytes& from, worker_state& to, std::size_t bytes);
    relay(const relay&) = delete;
    relay& operator=(const relay&) = delete;

    /// Waits for the bytes only if they were not received.
    ~relay();

    /// Queues their arrival, and returns its ticket. A failure on the way spoils that.
    [[nodiscard]] ticket receive(const device_bytes& to);

private:
    std::size_t bytes_;
    std::shared_ptr<pool_block> outbox_;
    pool_block inbox_;
    ocl::event has_landed_;
    std::shared_future<void> outcome_;
    bool is_received_ = false;
};

} // namespace yoke::detail

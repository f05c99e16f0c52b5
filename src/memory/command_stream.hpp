#pragma once

#include "discover/device_facts.hpp"
#include "yoke/ocl/queue.hpp"

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <span>

namespace yoke::detail {

/// Names a command of one stream. The default ticket stands for data that is ready and sound.
struct ticket {
    std::uint64_t serial = 0;
    std::uint64_t since =
        0; ///< commands after this one were still open at submission, so they may have fed it
};

/// A worker's in-order line of commands, for any thread. Drivers tell of a failure only in the failed
/// command's own event, so the stream looks at every event, and a ticket is spoilt by a failure in anything
/// that may have fed it.
class command_stream {
public:
    command_stream(ocl::queue queue, const device_facts& device);

    /// Calls `enqueue(queue)`, which enqueues one command and returns its event. The stream is locked
    /// meanwhile, so it may set the arguments of a kernel that only this stream runs. `inputs` are the
    /// tickets of whatever the command reads; if one is known to be spoilt, nothing is enqueued and that
    /// failure is thrown.
    template <class Enqueue>
    ticket submit(std::span<const ticket> inputs, const Enqueue& enqueue) {
        return submit(inputs, &enqueue, [](const void* callable, const ocl::queue& queue) {
            return (*static_cast<const Enqueue*>(callable))(queue);
        });
    }
    template <class Enqueue>
    ticket submit(ticket input, const Enqueue& enqueue) {
        return submit(std::span(&input, 1), enqueue);
    }

    /// Blocks until the command has ended. Throws `launch_error` or `out_of_memory` if the ticket is spoilt.
    void wait(ticket command);

    /// Blocks until all commands have ended. Throws for a failure that no call has thrown yet.
    void wait_for_all();

    /// Blocks until all commands have ended, well or badly.
    void drain() noexcept;

    /// Blocks until everything on the queue has ended, also what an application put on a queue that it lent.
    void wait_for_queue();

    /// The serial of the newest command, and whether a command is known to have ended.
    std::uint64_t newest() const { return submitted_; }
    bool has_ended(std::uint64_t serial) const { return serial <= ended_; }

    const ocl::queue& queue() const { return queue_; }

private:
    ticket submit(std::span<const ticket> inputs, const void* callable,
                  ocl::event (*enqueue)(const void*, const ocl::queue&));
    void settle_through(std::uint64_t serial, std::unique_lock<std::mutex>& lock) noexcept;
    void close_failed_job(std::unique_lock<std::mutex>& lock) noexcept;
    void settle_oldest() noexcept;
    void throw_if_spoilt(ticket command);

    ocl::queue queue_;
    const device_facts& device_;
    bool in_order_;
    std::mutex mutex_;
    std::deque<ocl::event> open_; ///< of the commands after `ended_`
    std::atomic<std::uint64_t> submitted_ = 0;
    std::atomic<std::uint64_t> ended_ = 0;
    std::map<std::uint64_t, cl_int> failures_;
    std::uint64_t reported_ = 0;      ///< failures up to this serial have been thrown
    std::uint64_t failures_seen_ = 0; ///< of those thrown anywhere, when the last job was closed
};

} // namespace yoke::detail

#pragma once

#include "discover/device_facts.hpp"
#include "memory/command_notes.hpp"
#include "memory/device_failure.hpp"
#include "yoke/ocl/queue.hpp"

#include <atomic>
#include <cstdint>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <span>

namespace yoke::detail {

/// Names a command of one stream. The default ticket stands for data that is ready and sound.
struct ticket {
    std::uint64_t serial = 0;
    std::uint64_t since = 0; ///< later commands were still open at submission, so they may have fed it
};

/// Another thread's work that a command waits for. The command has ended only when `outcome` is ready too,
/// and what that throws counts as the command's failure.
struct command_feed {
    std::shared_future<void> outcome;
    std::shared_ptr<const void> memory; ///< kept until then
};

/// What a kernel's caller does next.
enum class next_step {
    unknown,
    brief_wait,   ///< it may well wait for the kernel, which is known to take moments
    flush_or_wait ///< it needs the kernel to start only once it has called `flush`, or somebody waits
};

/// For one of yoke's own kernels over that many elements. A user's function may take any time.
inline next_step step_after(const device_facts& device, std::size_t elements, bool calls_functions) {
    return elements <= device.compute_units << 21 && !calls_functions ? next_step::brief_wait
                                                                      : next_step::unknown;
}

/// A word of the host's memory, to which a kernel's last group writes the command's serial once all have done
/// their work. A wait hears of that two microseconds before NVIDIA's driver does. There a kernel that fails
/// never rings, and the wait goes on in the driver.
struct bell {
    /// Counting the groups holds up those that wait for room, which with more than these costs what it saves.
    static constexpr std::size_t most_groups_per_unit = 12;

    ocl::buffer arrivals; ///< Counts the groups, and is zero between kernels.
    ocl::buffer word;
    std::uint64_t* heard = nullptr;
};

/// BELL_PARAMETERS of bell.cl. With the default ones a kernel does not ring.
struct bell_arguments {
    cl_mem arrivals = nullptr;
    cl_mem word = nullptr;
    cl_ulong ring = 0;
};

/// A worker's in-order line of commands, for any thread. Drivers tell of a failure only in the failed
/// command's own event, so the stream looks at every event, and a ticket is spoilt by a failure in anything
/// that may have fed it.
///
/// Say commands 1 to 4 are queued at once, and 2 fails. Their tickets are {1, 0} to {4, 0}, so 2, 3 and 4 are
/// spoilt. Once a wait has seen them end, command 5 gets {5, 4}, which is sound. If 5 were to read what 3
/// wrote, it would name that ticket as an input, and be refused.
class command_stream {
public:
    command_stream(ocl::queue queue, const device_facts& device);

    /// Calls `enqueue(queue)`, which enqueues one command and returns its event. No other thread submits
    /// meanwhile, so it may set the arguments of a kernel that only this stream runs. `inputs` are the
    /// tickets of whatever the command reads; if one is known to be spoilt, nothing is enqueued and that
    /// failure is thrown.
    template <class Enqueue>
    ticket submit(std::span<const ticket> inputs, const Enqueue& enqueue, command_feed feed = {}) {
        const std::uint64_t since = admit(inputs);
        const std::lock_guard in_turn(submitting_);
        return {watch(enqueue_in_order(enqueue), std::move(feed)), since};
    }
    template <class Enqueue>
    ticket submit(ticket input, const Enqueue& enqueue) {
        return submit(std::span(&input, 1), enqueue);
    }

    /// Submits one kernel, after calling `set_arguments()`. In a loop it costs no more than the driver's own
    /// call.
    template <class SetArguments>
    ticket launch(std::span<const ticket> inputs, const ocl::kernel& function, const ocl::nd_range& range,
                  const SetArguments& set_arguments, next_step next = next_step::unknown) {
        const std::uint64_t since = admit(inputs);
        const std::lock_guard in_turn(submitting_);
        ocl::event command = enqueue_in_order([&](const ocl::queue& queue) {
            set_arguments();
            return enqueue_kernel(queue, function, range, next);
        });
        return {watch_kernel(std::move(command), next), since};
    }

    /// Only within the `set_arguments` of a launch of so many groups, with `next_step::brief_wait`. The bell
    /// lives as long as the stream is used.
    bell_arguments arm(const bell& offered, std::size_t groups);

    /// Has the device start on the kernels that have not been flushed.
    void flush() noexcept;

    /// Waits as the next submission would, if the device is far behind. It is for a caller that will then
    /// hold a lock.
    void make_room() noexcept;

    /// Makes room for a few commands. While it lives this thread's submissions wait for no more, so no
    /// handler of a signal runs under the caller's lock.
    class reserved_room {
    public:
        explicit reserved_room(command_stream& stream) noexcept;
        reserved_room(const reserved_room&) = delete;
        reserved_room& operator=(const reserved_room&) = delete;
        ~reserved_room();
    };

    /// Lets a wait for that kernel depend on no later command.
    void watch_after_all(const kernel_event& launched);

    /// May come before a wait that is known to take moments. It spares that a marker where it can.
    void finish_briefly(std::uint64_t serial) noexcept;

    /// A ticket for the end of all commands so far, which no failure spoils. A wait for it depends on no
    /// later command.
    ticket fence() noexcept;

    /// Blocks until the command has ended. Throws `launch_error` or `out_of_memory` if the ticket is spoilt.
    void wait(ticket command);

    /// For a helper thread: waits and throws as `wait` does, but the user does not count as having been told.
    void wait_for_another(ticket command);

    /// A ticket for the commands so far that any failure spoils of which the user has not been told. It
    /// stands for memory whose history yoke does not keep.
    ticket all_unreported();

    /// Whether the user has been told of any failure that spoils the ticket.
    bool was_reported(ticket command);

    /// Blocks until all commands have ended. Throws for a failure that no call has thrown yet.
    void wait_for_all();

    /// Blocks until all commands have ended, well or badly.
    void drain() noexcept;

    /// Blocks until everything on the queue has ended, also what an application put on a queue that it lent.
    void wait_for_queue();

    bool is_known_to_be_spoilt(ticket command);
    bool is_known_to_be_sound(ticket command) {
        return has_ended(command.serial) &&
               (last_failure_ <= command.since || !is_known_to_be_spoilt(command));
    }

    /// The serial of the newest command, and whether a command is known to have ended.
    std::uint64_t newest() const { return submitted_; }
    bool has_ended(std::uint64_t serial) const { return serial <= ended_; }

    const ocl::queue& queue() const { return queue_; }

private:
    /// A command with an event, which also answers for those without one before it.
    struct open_command {
        std::uint64_t serial = 0;
        ocl::event event;
        command_feed feed;
        cl_int status = CL_COMPLETE; ///< negative if the driver refused to make the event
    };
    struct failure {
        cl_int status = CL_COMPLETE;
        std::exception_ptr of_feed;

        [[noreturn]] void raise(const device_facts& device) const;
    };

    template <class Enqueue>
    ocl::event enqueue_in_order(const Enqueue& enqueue) {
        try {
            command_notes* const notes = command_notes::of_this_thread;
            const bool is_timed = notes != nullptr && notes->is_timed;
            if (is_timed != (current_ != &queue_)) change_queue();
            const ocl::queue& queue = *current_;
            if (!in_order_) queue.barrier();
            const trace_time before = is_timed ? trace_now() : 0;
            ocl::event command = enqueue(queue);
            if (is_timed) notes->add_span(this, command, {before, before});
            return command;
        } catch (const ocl::error& refusal) {
            fail_refused(device_, refusal);
        }
    }

    std::uint64_t admit(std::span<const ticket> inputs);
    void await_room(std::unique_lock<std::mutex>& lock) noexcept;
    bool hears_bell(std::uint64_t serial) const noexcept;
    void change_queue();
    ocl::event enqueue_kernel(const ocl::queue& queue, const ocl::kernel& function,
                              const ocl::nd_range& range, next_step next);
    std::uint64_t watch_kernel(ocl::event command, next_step next);
    std::uint64_t watch(ocl::event command, command_feed feed);
    void add_answer(std::uint64_t serial, const ocl::event& command);
    std::uint64_t add_open(open_command command);
    void settle_through(std::uint64_t serial, std::unique_lock<std::mutex>& lock) noexcept;
    void close_failed_job(std::unique_lock<std::mutex>& lock) noexcept;
    void settle_oldest() noexcept;
    const failure* failure_in(ticket command) const;
    void throw_if_spoilt(ticket command);

    ocl::queue queue_;
    const device_facts& device_;
    bool in_order_;

    /// Held around the driver's call, which can block until another thread has seen earlier commands end.
    std::mutex submitting_;
    ocl::queue timed_queue_; ///< with profiling; null until `command_notes` ask for it
    std::atomic<const ocl::queue*> current_ = &queue_; ///< its commands come after all of the other's
    std::atomic<bool> needs_flush_ = false;
    std::size_t unwatched_ = 0;                   ///< the newest commands that have no event
    std::atomic<std::uint64_t> brief_kernel_ = 0; ///< the serial of the last that `clFinish` is to answer for
    std::atomic<std::uint64_t> ringing_kernel_ = 0;
    std::atomic<const bell*> bell_ = nullptr;

    std::mutex mutex_;              ///< for the rest; taken after `submitting_`
    std::deque<open_command> open_; ///< those after `ended_`
    std::atomic<std::uint64_t> submitted_ = 0;
    std::atomic<std::uint64_t> ended_ = 0;
    std::map<std::uint64_t, failure> failures_;
    std::atomic<std::uint64_t> last_failure_ =
        0;                                    ///< the last key of `failures_`, set before `ended_` passes it
    std::atomic<std::uint64_t> reported_ = 0; ///< failures up to this serial have been thrown
    std::atomic<std::uint64_t> failures_seen_ = 0; ///< of those thrown anywhere, when the last job was closed
};

} // namespace yoke::detail

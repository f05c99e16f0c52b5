#pragma once

#include "coherence/planner.hpp"
#include "data/relay.hpp"

#include <list>

namespace yoke::detail {

/// A buffer for a kernel's argument, and the byte of the data that it begins with.
struct bound_buffer {
    cl_mem buffer = nullptr;
    std::size_t base = 0;
    std::uint64_t block = 0; ///< Its `pool_block::id`, if that is known and `base` is 0.
};

/// Thrown for work whose kernel was never accepted, and which may therefore be run elsewhere.
struct work_refused {
    std::exception_ptr cause;
    bool is_lack_of_memory = false;
    std::size_t member = 0; ///< The worker's place in the team, if an `executor` threw it.
};

/// Turns the planner's steps into commands on the workers' streams. It waits for none of them, but for a copy
/// between workers that a `relay` cannot carry.
class executor {
public:
    /// Queues the kernel of a step, after `inputs`. There is a buffer for each access.
    using launcher = std::function<ticket(const launch_step& step, std::span<const bound_buffer> buffers,
                                          std::span<const ticket> inputs)>;

    /// `arrays` are the planner's buffers. They are distinct and on the same workers, and their copies stay
    /// locked while this lives.
    explicit executor(std::vector<storage*> arrays);
    executor(const executor&) = delete;
    executor& operator=(const executor&) = delete;
    ~executor();

    /// Plans the shares and queues them. After `work_refused`, call it again with those that were not
    /// launched.
    void queue(std::span<const buffer_access> accesses, std::span<const launch_share> shares,
               const launcher& launch);

private:
    void carry_out(const allocate_step& step);
    void carry_out(const copy_step& step);
    void carry_out(const launch_step& step, const launcher& launch);
    void send(const copy_step& step);

    worker_state& worker_of(std::size_t buffer, std::size_t index) const;
    const ocl::buffer& buffer_of(std::size_t buffer, std::size_t index) const;
    ticket last_write(std::size_t buffer, std::size_t index) const;
    device_bytes bytes_in(std::size_t buffer, std::size_t index, std::size_t first) const;
    void note_write(std::size_t buffer, std::size_t index, const range_set& bytes, ticket written);

    std::vector<storage*> arrays_;
    std::vector<std::unique_lock<std::mutex>> locks_;
    std::vector<buffer_state> states_; ///< taken from the arrays, and given back at the end
    std::vector<bool> is_written_;
    std::list<std::optional<relay>> sent_; ///< none for bytes that were copied at once
    bool are_all_home_ = true;
};

} // namespace yoke::detail

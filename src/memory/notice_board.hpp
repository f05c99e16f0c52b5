#pragma once

#include "base/sizes.hpp"
#include "memory/memory_pool.hpp"

namespace yoke::detail {

/// Device memory through which the groups of a stream's kernel talk, with no command to clear it first. It is
/// made on first use. For any thread.
///
/// It begins with counters, which a user finds at zero and must leave so. The words after them hold a tag in
/// their upper half, and none has the user's own tag until that writes it.
class notice_board {
public:
    static constexpr std::size_t counter_words = 2112;

    /// What a user gets. Its first command needs `ready` as an input.
    struct loan {
        const ocl::buffer& words;
        cl_uint tag;
        ticket ready;
    };

    notice_board(const ocl::context& context, const device_facts& facts, command_stream& stream,
                 memory_pool& pool)
        : context_(context), facts_(facts), stream_(stream), pool_(pool) {}

    /// Calls `submit(loan)`, which submits commands to the stream and returns the last one's ticket. A user
    /// with more `tagged_words` than fit gets a cleared block of the pool, and is too long a job to mind.
    template <class Submit>
    void lend(std::size_t tagged_words, const Submit& submit) {
        const std::size_t bytes = (counter_words + tagged_words) * sizeof(cl_uint);
        if (bytes > own_bytes) {
            const pool_block large = pool_.acquire(bytes);
            submit(loan{large.buffer(), 1, clear(large.buffer(), bytes)});
            return;
        }
        const command_stream::reserved_room room(stream_);
        const std::lock_guard lock(mutex_);
        const cl_uint tag = next_tag();
        tag_ = last_tag; // If this throws between two commands, the counters may not be at zero.
        last_use_ = submit(loan{words_, tag, last_use_});
        tag_ = tag;
    }

private:
    static constexpr std::size_t own_bytes = mib;
    static constexpr cl_uint last_tag = 0xffff;

    cl_uint next_tag();
    ticket clear(const ocl::buffer& words, std::size_t bytes);

    const ocl::context& context_;
    const device_facts& facts_;
    command_stream& stream_;
    memory_pool& pool_;
    std::mutex mutex_;
    ocl::buffer words_;
    cl_uint tag_ = last_tag;
    ticket last_use_;
};

} // namespace yoke::detail

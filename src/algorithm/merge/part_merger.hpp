#pragma once

#include "algorithm/device/command_chain.hpp"
#include "algorithm/device/shaped_program.hpp"
#include <cassert>

namespace yoke::detail {

/// Some elements of an array, on any workers.
struct storage_range {
    const storage* values;
    index_range range;

    storage_range sub(std::size_t begin, std::size_t end) const {
        assert(begin <= end && end <= range.size());
        return {values, {range.begin + begin, range.begin + end}};
    }
};

/// The part that has all of `from` on `worker`: its own, or else a `copy`.
const array_part* part_at_hand(storage_range from, const worker_pin& worker, std::optional<array_part>& copy);

/// Sorts and merges by a user's comparison on one worker. Parts that it writes have no padding.
class part_merger {
public:
    /// `size` is about that of the parts that it will write.
    part_merger(const worker_pin& worker, const device_operator& less, data_type type, std::size_t size);

    /// Queues a stable sort, which takes a second copy of the part.
    void sort(array_part& part) const;

    /// Queues the merge of `a` and `b`, which together are as long as `target`. It fetches what is elsewhere.
    void merge(storage_range a, storage_range b, array_part& target) const;

    /// How many of the first `count` elements of the merge of `a` and `b` come from `a`. It bisects, moving
    /// two elements to this worker at each step.
    std::size_t taken_from_first(storage_range a, storage_range b, std::size_t count) const;

private:
    /// The inputs of one launch, as in MERGE_PARAMETERS.
    struct inputs {
        ocl::buffer a;
        cl_ulong a_offset = 0;
        std::size_t a_size = 0;
        ocl::buffer b;
        cl_ulong b_offset = 0;
        std::size_t size = 0;
        std::size_t run = 0;
    };

    std::size_t tile_size(std::size_t size) const;
    pool_block room_for_splits(std::size_t size) const;
    void queue_merge(command_chain& chain, const inputs& from, const pool_block& splits,
                     const ocl::buffer& to) const;

    worker_pin worker_;
    const device_operator& less_;
    std::size_t element_size_;
    shaped_program shaped_;
};

} // namespace yoke::detail

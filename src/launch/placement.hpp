#pragma once

#include "launch/launch_shape.hpp"
#include "team/worker_state.hpp"

namespace yoke::detail {

enum class launch_mode {
    split,
    whole,   ///< one chunk, on one worker
    poisoned ///< split, with everything that a chunk did not declare made unusable, so that a wrong
             ///< declaration shows
};

/// How one worker gets at one argument.
enum class placement {
    no_data,      ///< a value or local memory
    on_device,    ///< an array or a `device_operand`
    slice_copies, ///< each chunk's slice is moved to a buffer of its own
    whole_copy,   ///< moved once, before the first chunk; if written, back after the chunk, which is the only
                  ///< one
    whole_buffer, ///< one buffer spans the array, but only each chunk's slice is moved
    private_sum   ///< a buffer of zeros, added to the host's data at the end
};

struct placed_argument {
    placement where = placement::no_data;
    transfer_route route = transfer_route::direct;
    bool is_constant = false;

    /// Zero copy: the buffers lie over the host's memory, and nothing moves. Only what is under another such
    /// buffer at the time is copied after all.
    bool is_in_place = false;

    bool moves_per_chunk() const {
        return !is_in_place && (where == placement::slice_copies || where == placement::whole_buffer);
    }
    bool lasts_for_the_launch() const {
        return where == placement::whole_copy || where == placement::whole_buffer ||
               where == placement::private_sum;
    }
};

struct argument_placements {
    std::vector<placed_argument> arguments;
    std::string note; ///< why the worker takes a slower path than it might, if it does
};

/// Whether the argument is an input that the kernel could write, and so must get a copy of.
inline bool needs_scratch(const argument_request& use, const parameter& taken_as) {
    return use.role == argument_role::in && !taken_as.is_const;
}

/// Chooses the cheapest safe placements. Throws `argument_error` if the worker cannot take some argument.
argument_placements place_arguments(const launch_job& job, const launch_shape& shape, launch_mode mode,
                                    worker_state& worker, const built_kernel& built);

} // namespace yoke::detail

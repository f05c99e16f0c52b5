#pragma once

#include "data/lent_data.hpp"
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
    on_device,    ///< an array, or lent data
    slice_copies, ///< each chunk's slice is moved to a buffer of its own
    whole_copy,   ///< moved once, before the first chunk; if written, back after the chunk, which is the only
                  ///< one
    whole_buffer, ///< one buffer spans the array, but only each chunk's slice is moved
    private_sum   ///< a buffer of zeros, added to the data at the end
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

inline bool is_svm(const argument_request& use) {
    return use.data.lent && use.data.lent->is_svm();
}

/// Whether the argument is an input that the kernel could write, and so must get a copy of. SVM has to keep
/// its addresses.
inline bool needs_scratch(const argument_request& use, const parameter& taken_as) {
    return use.role == argument_role::in && !taken_as.is_const && !is_svm(use);
}

inline bool has_private_sums(const argument_request& use) {
    return use.role == argument_role::accumulate && !is_svm(use);
}

/// Why a launch cannot do with less than all of an argument on one device, or what would let it.
std::string way_to_fit(const launch_job& job, std::size_t index, launch_mode mode, const built_kernel& built);

/// Chooses the cheapest safe placements. Throws `argument_error` if the worker cannot take some argument.
argument_placements place_arguments(const launch_job& job, const launch_shape& shape, launch_mode mode,
                                    worker_state& worker, const built_kernel& built);

} // namespace yoke::detail

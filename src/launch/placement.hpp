#pragma once

#include "launch/launch_footprints.hpp"
#include "team/worker_state.hpp"

namespace yoke::detail {

enum class launch_mode {
    split,
    whole,   ///< one chunk, on one worker
    poisoned ///< split, with all that is outside a chunk's footprint made unusable, so that a wrong one shows
};

/// How one worker gets at one argument.
enum class placement {
    no_data,      ///< a value or local memory
    on_device,    ///< an array, or lent data
    slice_copies, ///< each chunk's slice is moved to a buffer of its own
    whole_copy,   ///< moved once, before the first chunk; if written, back after the chunk, which is the only
                  ///< one
    whole_buffer, ///< one buffer spans the array, but only each chunk's slice is moved
    private_copy  ///< a buffer for updates, merged into the data at the end
};

struct placed_argument {
    placement where = placement::no_data;
    transfer_route route = transfer_route::direct;
    bool is_constant = false;

    /// Zero copy: the buffers lie over the host's memory, and nothing moves. Only what is under another such
    /// buffer at the time is copied after all.
    bool is_in_place = false;

    /// It is in place on an integrated GPU, where a chunk that is not aligned is copied too.
    bool is_mapped = false;

    bool needs_room() const { return !is_in_place || is_mapped; }

    bool moves_per_chunk() const {
        return !is_in_place && (where == placement::slice_copies || where == placement::whole_buffer);
    }
    bool lasts_for_the_launch() const {
        return where == placement::whole_copy || where == placement::whole_buffer ||
               where == placement::private_copy;
    }
};

struct argument_placements {
    std::vector<placed_argument> arguments;
    std::string note; ///< why the worker takes a slower path than it might, if it does
};

/// For an argument whose role is settled.
inline bool has_private_copies(const argument_request& use) {
    return use.role == argument_role::accumulate;
}

/// Those `bytes` of an argument whose home is the host.
std::span<std::byte> on_host(const launch_job& job, std::size_t index, index_range bytes);

/// Whether no byte between the first and the last that are touched can be another's to write.
inline bool owns_its_hull(const footprint& touched) {
    return touched.may_write.count() == touched.hull().size();
}

/// Why a launch cannot do with less than all of an argument on one device, or what would let it.
std::string way_to_fit(const launch_job& job, std::size_t index, launch_mode mode, const built_kernel& built);

/// Chooses the cheapest safe placements. Throws `argument_error` if the worker cannot take some argument.
argument_placements place_arguments(const launch_job& job, launch_mode mode, worker_state& worker,
                                    const built_kernel& built);

} // namespace yoke::detail

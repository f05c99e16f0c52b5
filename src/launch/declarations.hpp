#pragma once

#include "base/index_range.hpp"
#include "launch/launch_shape.hpp"

#include <optional>
#include <string>

namespace yoke::detail {

/// "blur.cl: blur, argument 2 'dst'", to begin a message.
std::string argument_label(const launch_job& job, std::span<const parameter> parameters, std::size_t index);

/// Throws `argument_error` for a declaration that makes no sense or does not fit its data.
void check_declarations(const launch_job& job, std::span<const parameter> parameters);

/// The grid with what the kernel's text says of it; nothing if that makes no difference.
inline std::optional<grid_request> as_seen_by(const kernel& code, const grid_request& items) {
    const unsigned long_ones = items.last_long_dimension() + 1;
    if (long_ones == items.dimensions || code.dimensions().value_or(3) <= long_ones) return std::nullopt;
    grid_request seen = items;
    seen.may_be_one_of_a_batch = true;
    return seen;
}

/// Whether the declarations keep the launch in one piece.
bool must_stay_whole(const launch_job& job);

/// Why they keep it on one worker; empty if they do not.
std::string why_whole(const launch_job& job, std::span<const parameter> parameters);

/// Along which dimension the launch is cut. The team and the kernel make no difference.
YOKE_API grid_cut cut_of(const grid_request& items, std::span<const argument> arguments);

inline grid_cut cut_of(const launch_job& job) {
    return cut_of(job.items, job.arguments);
}

/// Whether a chunk gets only the rows that the argument declares, and not all of its data.
YOKE_API bool is_sliced(const argument_request& use, const grid_request& items);

/// The bytes of an argument's data that the chunk of `layers` may touch; all of them if it is not split.
YOKE_API index_range declared_bytes(const argument_request& use, const launch_shape& shape,
                                    index_range layers);

/// The most bytes that any chunk of that many layers may touch.
YOKE_API std::size_t most_declared_bytes(const argument_request& use, const launch_shape& shape,
                                         std::size_t layers);

} // namespace yoke::detail

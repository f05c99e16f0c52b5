#pragma once

#include "base/sizes.hpp"

/// The numbers behind the data path. docs/performance.md gives the machine that they were chosen on.
namespace yoke::detail::transfer_tuning {

/// Pageable memory goes through pinned blocks of this size, two to a lane.
inline constexpr std::size_t staging_block = 2 * mib;

/// Up to this size an upload is left to the driver, which packs it into the command.
inline constexpr std::size_t most_unstaged_upload = 64 * kib;
inline constexpr std::size_t most_unstaged_download = 0;

/// The most threads that copy between pageable and pinned memory for one device.
inline constexpr std::size_t most_staging_lanes = 12;

/// Pinning a lane's blocks takes as long as the driver needs for 16 MiB of pageable memory, which a short
/// program never gets back. So staging begins once a device's transfers add up to the first size, with one
/// lane for each time the second. A small transfer counts as a whole block.
inline constexpr std::size_t least_moved_for_staging = 256 * mib;
inline constexpr std::size_t moved_for_each_lane = 64 * mib;

/// From this size on, several threads take the page faults of a download that is not staged yet.
inline constexpr std::size_t least_prepared_download = 8 * mib;

/// An integrated GPU gets a copy of less than this, which should cost less than pinning the pages. It is an
/// estimate.
inline constexpr std::size_t least_mapped = 256 * kib;

/// Chunks in flight when no staging is needed: one each to upload, run and download.
inline constexpr std::size_t direct_lanes = 3;

/// What a chunk should move in one direction.
inline constexpr std::size_t staged_chunk = 8 * mib;
inline constexpr std::size_t direct_chunk = 16 * mib;

/// The cores that a CPU device leaves free for each device that is fed without staging: one for each lane,
/// and one for the driver.
inline constexpr std::size_t direct_feeding_cores = 4;

/// A copy between workers of up to this size travels in the background, which takes that much more memory on
/// both. A worker's copies that have not arrived take at most the second size together.
inline constexpr std::size_t most_relayed = 32 * mib;
inline constexpr std::size_t most_bytes_being_sent = 256 * mib;

/// A stream takes a copy of up to this size straight from the host's memory, and holds that until it is next
/// waited for.
inline constexpr std::size_t most_held_for_a_stream = 256 * kib;

/// Room for the edge of a share is taken without trying it first, which would be a wait.
inline constexpr std::size_t most_untried_allocation = 4 * mib;

/// An array keeps a copy of up to this size on another worker through that many launches that do not use it.
inline constexpr std::size_t most_idle_copy = 32 * mib;
inline constexpr unsigned most_idle_launches = 8;

/// What a chunk costs however small it is. A CPU device must wake a thread on every core.
inline constexpr std::size_t chunk_latency_microseconds = 60;
inline constexpr std::size_t cpu_chunk_latency_microseconds = 200;

/// From this size on, a copy out of a staging block goes round the caches, for rows of the second size.
inline constexpr std::size_t least_streamed_copy = mib;
inline constexpr std::size_t least_streamed_row = 2 * kib;

/// A staged download takes gaps along that are quicker to read than to step over. These are estimates of
/// what travels in the time of a further row of a rectangle, and of a further command.
inline constexpr std::size_t bytes_worth_a_row = 64;
inline constexpr std::size_t bytes_worth_a_command = 32 * kib;

/// A pool keeps at most so many idle blocks, and of idle bytes the greater of a share of the device's memory
/// and a floor. Other users of the device, and on a CPU the whole program, need memory too.
inline constexpr std::size_t most_idle_blocks = 256;
inline constexpr std::size_t idle_memory_divisor = 4;
inline constexpr std::size_t idle_bytes_floor = 256 * mib;

/// A worker keeps at most so many idle images, in that share of the device's memory. Up to the last number of
/// one form keep the pixels of their arrays before one is overwritten.
inline constexpr std::size_t most_idle_images = 16;
inline constexpr std::size_t idle_image_divisor = 8;
inline constexpr std::ptrdiff_t most_images_alike = 4;

/// How long a wait spins before it begins to sleep.
inline constexpr std::size_t eager_spin_microseconds = 5000;
inline constexpr std::size_t relaxed_spin_microseconds = 200;

} // namespace yoke::detail::transfer_tuning

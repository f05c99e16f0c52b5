/// Where a launch on arrays is cut, and where its outputs then lie.
#pragma once

#include "data/storage.hpp"
#include "launch/dispatcher.hpp"

namespace yoke::detail {

/// The argument beside whose parts a split launch runs: the first split output that is an array, or else the
/// first such input.
std::optional<std::size_t> leading_array(const launch_job& job);

/// The array's one part, if it has all elements at the start of its block.
const array_part* whole_part_of(const argument_request& use);

/// The place in the team of a worker on which all data lies whole, if one call there can run the launch and
/// nothing asks for more.
std::optional<std::size_t> holder_of_all_data(const launch_job& job);

/// Cuts the launch as the team's weights say, or else where the leader's parts end, and further wherever a
/// chunk would not fit a buffer. Only workers with a `ready` kernel get a share.
fixed_shares shares_beside_array(const launch_job& job, std::size_t leader, const launch_shape& shape,
                                 std::span<const kernel_on_device> ready);

/// The elements that one share writes, and those to keep room for around them.
struct part_plan : part_place {
    index_range with_margins;
};

/// The parts that an output should have, in order.
std::vector<part_plan> parts_for(const launch_job& job, std::size_t index, const launch_shape& shape,
                                 const fixed_shares& shares);

/// What a buffer on `device` must span to hold `range`: a kernel's pointer has to stay aligned.
index_range aligned_span(const device_facts& device, index_range range, std::size_t element_size);

} // namespace yoke::detail

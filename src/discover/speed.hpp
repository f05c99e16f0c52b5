/// How fast devices are. Both their order and the placing of arrays go by this.
#pragma once

#include "discover/device_facts.hpp"

#include <functional>
#include <span>
#include <vector>

namespace yoke::detail {

/// Higher for a kind that is better than another, whatever their speeds.
int standing_of(device_kind kind);

/// A rough figure for the device's arithmetic, from what its driver says. It compares devices of any kinds,
/// but may be wrong by a few times.
double expected_speed(const device_facts& device);

/// The `measured_speed` of the device at a position.
using speed_meter = std::function<double(std::size_t position)>;

/// A figure above 0 for each device, which compares it with the others of its kind. A compute unit means
/// something else on each model of card, so `measure` is asked for all cards of a kind that has several
/// models. For the rest it is compute units times clock.
std::vector<double> speeds_of(std::span<const device_facts* const> devices, const speed_meter& measure);

/// The bytes a second that a kernel reads and writes in the device's memory; 1 if a call fails. It is
/// measured once for a model and driver, in a context of its own, and kept in the disk cache. Any thread may
/// call.
double measured_speed(const ocl::device& device, const device_facts& facts);

} // namespace yoke::detail

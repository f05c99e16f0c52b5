/// Whether a launch is better run by the whole team or by one worker alone.
///
/// Workers share the host's memory and cores, so each is slower in company, and the rates that they show side
/// by side cannot tell whether company pays. Whole launches can: each lineup that might win is given one now
/// and then, and the rest go to the fastest.
#pragma once

#include "schedule/rate_book.hpp"
#include "schedule/scheduler.hpp"

#include <span>

namespace yoke::detail {

/// The worker that runs a launch alone; nothing for the whole team.
using lineup = std::optional<std::size_t>;

/// The most groups per second that a worker may be hoped to reach alone over a whole launch, by what it has
/// shown in company; 0 if it has shown nothing. `part_in_use` is how much of the device it then had.
double hoped_rate_alone(const worker_profile& in_company, std::size_t groups, double part_in_use = 1);

/// `key` stands for the team and the kind of launch. `hoped` has each worker's `hoped_rate_alone`, in the
/// units of the recorded rates.
lineup choose_lineup(const rate_book& book, std::uint64_t key, std::span<const double> hoped);

/// Notes the rate of a whole launch by `ran`, and that the other lineups of `workers` were passed over.
/// Launches with no rate count as that too, so a trial that never gives one comes to an end.
void record_lineup(rate_book& book, std::uint64_t key, std::size_t workers, lineup ran,
                   std::optional<double> rate);

} // namespace yoke::detail

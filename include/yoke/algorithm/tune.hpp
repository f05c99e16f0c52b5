/// Measuring the algorithms' tuning numbers on a device, as `yoke tune` does.
#pragma once

#include "yoke/discover/device_listing.hpp"
#include "yoke/team/worker.hpp"

#include <functional>
#include <string>
#include <vector>

namespace yoke {

/// One call at one size, with the built-in numbers and with those that were kept.
struct tuning_gain {
    std::string call;
    std::size_t elements = 0;
    double built_in_seconds = 0;
    double tuned_seconds = 0;
};

struct dropped_candidate {
    std::string numbers; ///< Written as in YOKE_TUNING.
    std::string reason;
};

/// What came of one group of numbers.
struct tuned_group {
    std::string name;
    std::string numbers; ///< The winners, written as in YOKE_TUNING. Empty if the built-in ones stay.
    std::vector<tuning_gain> gains; ///< Of the winners.
    std::size_t tried = 0;
    std::vector<dropped_candidate> dropped;
    bool ran_out_of_time = false; ///< With no winners, what was kept before then stays.
    std::string failure;          ///< Why even the built-in numbers could not be timed.
};

struct tuning_request {
    std::vector<std::string> groups; ///< Empty for all. What was kept for others stays.
    double seconds = 180;            ///< A build or a call that has begun by then is finished.
    std::size_t elements = 0;        ///< The larger of the two sizes; with 0 it suits the device.
    std::function<void(const tuned_group&)> on_group; ///< Hears of each as it ends.
};

struct tuning_report {
    std::vector<tuned_group> groups;
    std::string numbers; ///< All that now differ from the built-in ones, written as in YOKE_TUNING.
    bool is_kept = true; ///< False if the disk cache is off or cannot be written.
};

/// Tries other numbers on `device`, which should be idle, and checks every result against the host. Those
/// that win by more than the noise are kept in the disk cache, and used by this process and later ones.
/// Throws `argument_error` for an unknown group, a limit out of range, or if YOKE_TUNING is set.
YOKE_API tuning_report tune(const worker& device, const tuning_request& request = {});

/// The kept numbers that `device` uses, written as in YOKE_TUNING; empty if there are none.
YOKE_API std::string kept_tuning(const listed_device& device);

/// Removes them, or those of every device. Throws `error` if a file cannot be removed.
YOKE_API void forget_tuning(const listed_device& device);
YOKE_API void forget_tuning();

} // namespace yoke

/// The numbers that `yoke tune` has found for a device, and those that it is trying.
#pragma once

#include "algorithm/device/algorithm_form.hpp"

namespace yoke::detail {

/// For `form_for`: changes the built-in numbers in `form` to those on trial, or else to those that are kept.
/// `variant` stands for the value of YOKE_KERNELS. The disk cache is read once for each.
void apply_kept_tuning(algorithm_form& form, const device_facts& device, int variant);

/// Replaces what is kept for the device's present form; with no `changes` nothing is. Returns whether the
/// disk cache now says so.
bool keep_tuning(const device_facts& device, const std::string& changes);

/// Has later calls read the disk cache again.
void reread_kept_tuning();

/// While it lives, this thread uses these numbers on every device, or with null the built-in ones.
class tuning_trial {
public:
    explicit tuning_trial(const tuning* tried) : numbers_(tried), outer_(innermost) { innermost = this; }
    tuning_trial(const tuning_trial&) = delete;
    tuning_trial& operator=(const tuning_trial&) = delete;
    ~tuning_trial() { innermost = outer_; }

    static const tuning_trial* current() { return innermost; }
    const tuning* numbers() const { return numbers_; }

private:
    static inline thread_local const tuning_trial* innermost = nullptr;
    const tuning* numbers_;
    const tuning_trial* outer_;
};

} // namespace yoke::detail

#pragma once

#include "cli/doctor/device_labels.hpp"
#include "cli/doctor/probe.hpp"

namespace yoke::cli {

/// Reports on each kind of shared virtual memory, between the host and one or two devices of a platform.
void check_svm(const probe_channel& channel, const std::vector<labelled_device>& devices);

} // namespace yoke::cli

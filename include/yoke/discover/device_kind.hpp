#pragma once

#include "yoke/base/export.hpp"

namespace yoke {

/// What sort of hardware a device is. An integrated GPU is one that shares the host's memory. A device that
/// claims several types at once, as simulators do, is `other`.
enum class device_kind { cpu, integrated_gpu, discrete_gpu, accelerator, other };

/// "cpu", "gpu", "accelerator" or "other".
YOKE_API const char* name_of(device_kind kind) noexcept;

} // namespace yoke

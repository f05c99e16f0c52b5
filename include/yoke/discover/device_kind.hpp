#pragma once

namespace yoke {

/// What sort of hardware a device is. An integrated GPU is one that shares the host's memory. A device that
/// claims several types at once, as simulators do, is `other`.
enum class device_kind { cpu, integrated_gpu, discrete_gpu, accelerator, other };

/// "cpu", "gpu", "accelerator" or "other".
constexpr const char* name_of(device_kind kind) noexcept {
    if (kind == device_kind::integrated_gpu || kind == device_kind::discrete_gpu) return "gpu";
    return kind == device_kind::cpu ? "cpu" : kind == device_kind::accelerator ? "accelerator" : "other";
}

} // namespace yoke

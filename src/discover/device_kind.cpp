#include "yoke/discover/device_kind.hpp"

const char* yoke::name_of(device_kind kind) noexcept {
    switch (kind) {
    case device_kind::cpu:
        return "cpu";
    case device_kind::integrated_gpu:
    case device_kind::discrete_gpu:
        return "gpu";
    case device_kind::accelerator:
        return "accelerator";
    case device_kind::other:
        break;
    }
    return "other";
}

#pragma once

#include "algorithm/device/tuning.hpp"
#include "discover/device_facts.hpp"

#include <string>

namespace yoke::detail {

enum class kernel_shape {
    cpu, ///< Groups of one work-item, each with a long run of elements. Works on every device.
    gpu  ///< Groups of warps, each with a tile of elements.
};

/// Which of an algorithm's kernels a device runs, and with what numbers.
struct algorithm_form {
    kernel_shape shape = kernel_shape::cpu;
    bool ptx = false;       ///< Warps talk through inline PTX.
    bool look_back = false; ///< A group may wait for one that started before it.
    tuning numbers;
    std::string_view kept_changes = {}; ///< What `yoke tune` has kept for this device and form,
    std::uint64_t kept_key = 0;         ///< and where in the disk cache.
};

/// The form that suits `device`. Both variables are read on every call, so a process can use several forms:
/// YOKE_KERNELS (cpu, gpu or portable) overrides the shape, and YOKE_TUNING the numbers, tuned or not.
/// "portable" is what another vendor's GPU runs. "gpu" adds look-back where waiting is safe, and PTX where it
/// is understood. A device too small for the GPU shape always gets the CPU shape. So must a kernel whose own
/// work-group limit proves too low, which the caller checks after the build.
algorithm_form form_for(const device_facts& device);

/// While it lives, `form_for` reads neither variable on this thread.
struct built_in_forms_only {
    built_in_forms_only();
    built_in_forms_only(const built_in_forms_only&) = delete;
    built_in_forms_only& operator=(const built_in_forms_only&) = delete;
    ~built_in_forms_only();
};

/// The start of a GPU-shaped program: GROUP_SIZE, ROWS, USE_PTX and LOOK_BACK, then warp.cl.
std::string warp_prelude(const algorithm_form& form, const tile_tuning& tile);

/// The build options that go with `warp_prelude`.
std::string tile_options(const algorithm_form& form, const tile_tuning& tile);

} // namespace yoke::detail

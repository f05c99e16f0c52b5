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
    bool ptx = false;                   ///< Warps talk through inline PTX.
    bool has_device_fence = false;      ///< A running group can be made to see all that another has written.
    bool sub_groups = false;            ///< Warps are sub-groups, or parts of them.
    std::size_t required_sub_group = 0; ///< The size that kernels ask for, if they can.
    std::size_t warp_size = 32;
    tuning numbers;
    std::string_view kept_changes = {}; ///< What `yoke tune` has kept for this device and form,
    std::uint64_t kept_key = 0;         ///< and where in the disk cache.
    std::size_t atomic_every = 16;      ///< Which of a group's looks at another's note are atomic.

    void leave_sub_groups() {
        sub_groups = false;
        required_sub_group = 0;
        warp_size = 32;
    }
};

/// The form that suits `device`. Both variables are read on every call, so a process can use several forms:
/// YOKE_KERNELS (cpu, gpu or portable) overrides the shape, and YOKE_TUNING the numbers, tuned or not.
/// "portable" is what a GPU with neither PTX nor sub-groups runs, and "gpu" uses whichever the device has. A
/// device too small for the GPU shape always gets the CPU shape.
algorithm_form form_for(const device_facts& device);

/// While it lives, `form_for` reads neither variable on this thread.
struct built_in_forms_only {
    built_in_forms_only();
    built_in_forms_only(const built_in_forms_only&) = delete;
    built_in_forms_only& operator=(const built_in_forms_only&) = delete;
    ~built_in_forms_only();
};

/// The start of a GPU-shaped program: ROWS, DEVICE_FENCE and the macros that warp.cl asks for, and then that.
std::string warp_prelude(const algorithm_form& form, const tile_tuning& tile);

/// The build options that go with `warp_prelude`.
std::string tile_options(const algorithm_form& form, const tile_tuning& tile, const device_facts& device);

} // namespace yoke::detail

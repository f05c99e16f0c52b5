#include "algorithm/device/algorithm_form.hpp"
#include "base/text.hpp"

#include "algorithm/device/kept_tuning.hpp"
#include "algorithm/device/warp.cl.hpp"
#include "base/fail.hpp"
#include "base/settings.hpp"
#include "base/sizes.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

thread_local int ignores_form_switches = 0;

std::optional<std::string> form_switch(const char* name) {
    return ignores_form_switches > 0 ? std::nullopt : environment(name);
}

enum class asked_kernels { automatic, cpu, gpu, portable };

asked_kernels read_kernel_switch() {
    const std::optional<std::string> text = form_switch("YOKE_KERNELS");
    if (!text) return asked_kernels::automatic;
    const std::string word = lower_case(without_blanks(*text));
    if (word == "cpu") return asked_kernels::cpu;
    if (word == "gpu") return asked_kernels::gpu;
    if (word == "portable") return asked_kernels::portable;
    fail<argument_error>("YOKE_KERNELS is '{}', but must be cpu, gpu or portable, or unset", *text);
}

bool has_room_for_tiles(const device_facts& device) {
    return std::min(device.max_work_group, device.max_work_items[0]) >= tile_tuning{}.group_size() &&
           device.local_memory >= 32 * kib;
}

/// Volta brought the instructions we use, and the promise that every started warp makes progress. Other
/// drivers for NVIDIA's cards may report the capability, but do not compile through PTX.
bool understands_ptx(const device_facts& device) {
    return device.nvidia_compute_capability >= 70 && device.platform.starts_with("NVIDIA");
}

/// A CPU driver runs each group to its end on a thread of the operating system, so waiting ends. It wastes
/// time slices, though, and serves only to test the look-back without a GPU.
bool can_test_look_back(const device_facts& device) {
    return device.is_host_cpu && device.has_extension("cl_khr_int64_base_atomics");
}

} // namespace

built_in_forms_only::built_in_forms_only() {
    ++ignores_form_switches;
}

built_in_forms_only::~built_in_forms_only() {
    --ignores_form_switches;
}

algorithm_form form_for(const device_facts& device) {
    using enum asked_kernels;
    const asked_kernels asked = read_kernel_switch();
    const bool wants_tiles = asked == automatic ? device.kind != device_kind::cpu : asked != cpu;

    algorithm_form form;
    if (wants_tiles && has_room_for_tiles(device)) {
        form.shape = kernel_shape::gpu;
        form.ptx = asked != portable && understands_ptx(device);
        form.look_back = form.ptx || (asked == gpu && can_test_look_back(device));
    }
    form.numbers = built_in_tuning(form.ptx ? device.nvidia_compute_capability : 0);
    apply_kept_tuning(form, device, static_cast<int>(asked));
    if (const std::optional<std::string> changes = form_switch("YOKE_TUNING"))
        change_tuning(form.numbers, *changes);
    return form;
}

std::string warp_prelude(const algorithm_form& form, const tile_tuning& tile) {
    return fmt::format(
        "#define GROUP_SIZE {}\n#define ROWS {}\n#define USE_PTX {:d}\n#define LOOK_BACK {:d}\n{}",
        tile.group_size(), tile.rows, form.ptx, form.look_back, embedded::warp_cl);
}

std::string tile_options(const algorithm_form& form, const tile_tuning& tile) {
    return form.ptx && tile.registers != 0 ? fmt::format("-cl-nv-maxrregcount={}", tile.registers) : "";
}

} // namespace yoke::detail

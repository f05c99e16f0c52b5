#include "algorithm/device/algorithm_form.hpp"
#include "base/text.hpp"

#include "algorithm/device/kept_tuning.hpp"
#include "algorithm/device/warp.cl.hpp"
#include "base/fail.hpp"
#include "base/settings.hpp"
#include "base/sizes.hpp"

#include <algorithm>
#include <bit>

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

/// Maxwell has all the instructions of a warp that we use.
bool understands_ptx(const device_facts& device) {
    return device.has_nvidias_driver() && device.nvidia_compute_capability >= 50;
}

/// Kernels require the size that is nearest to a full warp, or the one that the tuning names.
void choose_sub_groups(algorithm_form& form, const sub_group_facts& offered) {
    const std::size_t wanted = form.numbers.sub_group;
    if (offered.likely_size == 0 || wanted == 1) return;
    form.sub_groups = true;
    for (const std::size_t size : offered.sizes)
        if (size <= (wanted != 0 ? wanted : 32))
            form.required_sub_group = std::max(form.required_sub_group, size);
    const std::size_t size = form.required_sub_group != 0 ? form.required_sub_group
                             : wanted != 0                ? wanted
                                                          : offered.likely_size;
    form.warp_size = std::clamp<std::size_t>(std::bit_floor(size), 4, 32);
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
    if (wants_tiles && device.longest_group() >= 32 && device.local_memory >= 32 * kib) {
        form.shape = kernel_shape::gpu;
        form.ptx = asked != portable && understands_ptx(device);
        form.has_device_fence = form.ptx || (asked == gpu && device.is_host_cpu); // The latter is for tests.
    }
    if (device.platform == "Oclgrind") form.atomic_every = 1; // It reports any other look as a race.
    form.numbers = built_in_tuning(device, form.ptx);
    apply_kept_tuning(form, device, static_cast<int>(asked));
    if (const std::optional<std::string> changes = form_switch("YOKE_TUNING"))
        change_tuning(form.numbers, *changes);
    limit_groups(form.numbers, device.longest_group());
    form.numbers.group_memory = std::min(form.numbers.group_memory, device.local_memory);
    if (form.shape == kernel_shape::gpu && !form.ptx && asked != portable)
        choose_sub_groups(form, device.sub_groups);
    return form;
}

std::string warp_prelude(const algorithm_form& form, const tile_tuning& tile) {
    return fmt::format("#define GROUP_SIZE {}\n#define ROWS {}\n#define WARP_SIZE {}\n#define USE_PTX {:d}\n"
                       "#define CAPS_REGISTERS {:d}\n#define SUB_GROUPS {:d}\n#define REQUIRED_SUB_GROUP {}\n"
                       "#define DEVICE_FENCE {:d}\n{}",
                       tile.group_size(), tile.rows, form.warp_size, form.ptx,
                       form.ptx && tile.registers != 0, form.sub_groups, form.required_sub_group,
                       form.has_device_fence, embedded::warp_cl);
}

std::string tile_options(const algorithm_form& form, const tile_tuning& tile, const device_facts& device) {
    if (form.sub_groups) return device.sub_groups.option;
    return form.ptx && tile.registers != 0 ? fmt::format("-cl-nv-maxrregcount={}", tile.registers) : "";
}

} // namespace yoke::detail

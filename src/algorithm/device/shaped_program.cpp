#include "algorithm/device/shaped_program.hpp"

#include "algorithm/device/kept_tuning.hpp"
#include "algorithm/device/lone_item.cl.hpp"
#include "base/fail.hpp"
#include "base/sizes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace yoke::detail {
namespace {

std::string recipe_key(const shaped_program& shaped, const program_recipe& recipe) {
    std::string key = recipe.definitions;
    for (const std::string_view file : recipe.files) key += fmt::format("{} ", fmt::ptr(&file.front()));
    if (shaped.is_tiled())
        key += fmt::format("{} {} {} {} {}", shaped.tile.warps, shaped.tile.rows, shaped.tile.registers,
                           shaped.form.ptx, shaped.form.look_back);
    if (recipe.op != nullptr) recipe.op->append_key(key);
    return key;
}

generated_text recipe_text(const shaped_program& shaped, const program_recipe& recipe,
                           const device_facts& device) {
    if (recipe.op != nullptr && recipe.op->needs_fp64() && !device.fp64)
        fail<no_device>("the operator uses double precision, but '{}' holds some of the elements and has no "
                        "fp64; use 32-bit floats",
                        device.name);
    generated_text whole{recipe.definitions};
    if (shaped.is_tiled()) {
        whole.text += warp_prelude(shaped.form, shaped.tile);
        whole.options = tile_options(shaped.form, shaped.tile);
    } else {
        whole.text += embedded::lone_item_cl;
    }
    if (recipe.op != nullptr) whole.text += recipe.op->text(device);
    for (const std::string_view file : recipe.files) whole.text += file;
    return whole;
}

/// NVIDIA's driver gives every kernel a limit of 256, whatever it can launch.
bool can_launch(const shaped_program& shaped, const device_facts& device) {
    if (device.nvidia_compute_capability != 0 && device.platform.starts_with("NVIDIA")) return true;
    return shaped.program->least_work_group_limit() >= shaped.group_size();
}

template <class Build>
shaped_program build_in_best_shape(const device_facts& device, const recipe_maker& make_recipe,
                                   const Build& build) try {
    shaped_program shaped{form_for(device)};
    if (shaped.is_tiled()) {
        const program_recipe recipe = make_recipe(shaped);
        if (shaped.group_size() <= std::min(device.max_work_group, device.max_work_items[0])) {
            shaped.program = build(shaped, recipe);
            if (can_launch(shaped, device)) return shaped;
        }
        shaped.form = {.numbers = shaped.form.numbers};
    }
    const program_recipe recipe = make_recipe(shaped);
    shaped.program = build(shaped, recipe);
    return shaped;
} catch (const build_error&) { // A tuned tile may be too large for an element type that was not tried.
    if (tuning_trial::current() != nullptr || form_for(device).kept_changes.empty()) throw;
    const tuning_trial built_in(nullptr);
    return build_in_best_shape(device, make_recipe, build);
}

} // namespace

std::size_t shaped_program::run_size(std::size_t count, const device_facts& device) const {
    const std::size_t even_share = divide_up(count, device.compute_units * form.numbers.runs_per_unit);
    return round_up(std::max(even_share, form.numbers.shortest_run), 64);
}

shaped_program build_shaped(worker_state& worker, const recipe_maker& make_recipe) {
    return build_in_best_shape(worker.facts(), make_recipe,
                               [&](const shaped_program& shaped, const program_recipe& recipe) {
                                   return worker.program(recipe_key(shaped, recipe), [&] {
                                       generated_text whole = recipe_text(shaped, recipe, worker.facts());
                                       whole.options += " -w";
                                       return whole;
                                   });
                               });
}

shaped_program build_shaped(const fused_expression& fused, const expression_piece& piece,
                            const recipe_maker& make_recipe) {
    return build_in_best_shape(
        piece.worker->facts(), make_recipe, [&](const shaped_program& shaped, const program_recipe& recipe) {
            return fused.build(piece, piece.form(recipe.width), recipe_key(shaped, recipe),
                               [&] { return recipe_text(shaped, recipe, piece.worker->facts()); });
        });
}

} // namespace yoke::detail

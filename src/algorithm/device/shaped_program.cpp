#include "algorithm/device/shaped_program.hpp"

#include "algorithm/device/kept_tuning.hpp"
#include "algorithm/device/lone_item.cl.hpp"
#include "algorithm/device/notes.cl.hpp"
#include "array/bell_text.hpp"
#include "base/fail.hpp"
#include "base/log.hpp"
#include "base/sizes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace yoke::detail {
namespace {

/// Macros make many conditions and counts constant. NVIDIA's compiler and Oclgrind's would count the warnings
/// on the application's standard error in spite of -w.
constexpr const char* expected_warnings = "#pragma clang diagnostic ignored \"-Wconstant-logical-operand\"\n"
                                          "#pragma clang diagnostic ignored \"-Wpass-failed\"\n";

std::string recipe_key(const shaped_program& shaped, const program_recipe& recipe) {
    std::string key;
    key.reserve(1000);
    const auto append = [&](const auto&... values) {
        (key.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
    };
    const auto append_all = [&](auto items) {
        key.push_back(static_cast<char>(items.size()));
        key.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
    };
    append(recipe.definitions.size());
    key += recipe.definitions;
    append_all(std::span(recipe.files));
    append_all(recipe.numbers.items());
    append_all(recipe.words.items());
    const algorithm_form& form = shaped.form;
    append(form.shape);
    if (shaped.is_tiled())
        append(shaped.tile, std::array<std::size_t, 5>{form.ptx, form.has_device_fence, form.sub_groups,
                                                       form.required_sub_group, form.warp_size});
    if (recipe.op != nullptr) recipe.op->append_key(key);
    return key;
}

generated_text recipe_text(const shaped_program& shaped, const program_recipe& recipe,
                           const device_facts& device) {
    if (recipe.op != nullptr && recipe.op->needs_fp64() && !device.fp64)
        fail<no_device>("the operator uses double precision, but '{}' holds some of the elements and has no "
                        "fp64; use 32-bit floats",
                        device.name);
    generated_text whole{expected_warnings + recipe.definitions};
    for (const auto& [name, value] : recipe.numbers.items())
        whole.text += fmt::format("#define {} {}\n", name, value);
    for (const auto& [name, text] : recipe.words.items())
        whole.text += fmt::format("#define {} {}\n", name, text);
    if (shaped.is_tiled()) {
        whole.text += warp_prelude(shaped.form, shaped.tile);
        whole.options = tile_options(shaped.form, shaped.tile, device);
    } else {
        whole.text += embedded::lone_item_cl;
    }
    whole.text += bell_text();
    if (recipe.op != nullptr) whole.text += recipe.op->text(device);
    for (const std::string_view file : recipe.files) whole.text += file;
    return whole;
}

/// NVIDIA's driver gives every kernel a limit of 256, whatever it can launch.
std::size_t most_items_of(const shaped_program& shaped, const device_facts& device) {
    return device.has_nvidias_driver() ? SIZE_MAX : shaped.program->least_work_group_limit();
}

template <class Build>
shaped_program build_in_best_shape(const device_facts& device, const recipe_maker& make_recipe,
                                   const Build& build) try {
    shaped_program shaped{form_for(device)};
    std::size_t most_items = device.longest_group();
    while (shaped.is_tiled()) {
        const program_recipe recipe = make_recipe(shaped);
        if (shaped.group_size() > most_items || recipe.local_bytes > device.local_memory) break;
        if (!recipe.uses_warps) shaped.form.leave_sub_groups();
        try {
            shaped.program = build(shaped, recipe);
        } catch (const build_error& refusal) {
            if (!shaped.form.sub_groups) throw;
            log(log_topic::devices, "'{}' goes without sub-groups: {}", device.name, refusal.what());
            shaped.form.leave_sub_groups();
            continue;
        }
        most_items = most_items_of(shaped, device);
        if (most_items >= shaped.group_size()) return shaped;
        limit_groups(shaped.form.numbers, most_items);
    }
    shaped.form = {.numbers = shaped.form.numbers, .atomic_every = shaped.form.atomic_every};
    const program_recipe recipe = make_recipe(shaped);
    shaped.program = build(shaped, recipe);
    return shaped;
} catch (const build_error&) { // A tuned tile may be too large for an element type that was not tried.
    if (tuning_trial::current() != nullptr || form_for(device).kept_changes.empty()) throw;
    const tuning_trial built_in(nullptr);
    return build_in_best_shape(device, make_recipe, build);
}

} // namespace

void add_notes(program_recipe& recipe, const algorithm_form& form) {
    recipe.define("COUNTER_WORDS", notice_board::counter_words);
    recipe.define("ATOMIC_EVERY", form.atomic_every);
    recipe.define("PATIENCE", std::max(form.numbers.patience, form.atomic_every));
    recipe.define("STALLED_TILES", form.numbers.stalled_tiles);
    recipe.files.push_back(embedded::notes_cl);
    recipe.uses_warps = true;
}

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

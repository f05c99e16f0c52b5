#pragma once

#include "algorithm/device/algorithm_form.hpp"
#include "array/device_operator.hpp"
#include "array/fused_expression.hpp"
#include "base/short_list.hpp"

#include <functional>

namespace yoke::detail {

/// The text of an algorithm's program in one form.
struct program_recipe {
    std::string definitions;             ///< Macros. With the files' addresses, they identify the program.
    std::vector<std::string_view> files; ///< Embedded ones. Before them goes warp.cl, or else lone_item.cl.
    unsigned width = 4;                  ///< Of the expression's vectors, if there is one.
    const device_operator* op = nullptr; ///< Whose text goes before the files.
    std::size_t local_bytes = 0;         ///< If they might be more than a device has.
    bool uses_warps = false;             ///< Only then is it built with sub-groups.

    /// More macros, which cost a call that finds its program no text. The strings last for ever.
    void define(const char* name, std::size_t value) { numbers.add({name, value}); }
    void spell(const char* name, const char* text) { words.add({name, text}); }
    short_list<std::pair<const char*, std::size_t>, 16> numbers = {};
    short_list<std::pair<const char*, const char*>, 4> words = {};
};

/// Appends notes.cl, with the macros that it asks for.
void add_notes(program_recipe& recipe, const algorithm_form& form);

/// An algorithm's program on one worker, and the form that it was built in.
struct shaped_program {
    algorithm_form form;
    tile_tuning tile;
    std::shared_ptr<generated_program> program;

    bool is_tiled() const { return form.shape == kernel_shape::gpu; }
    std::size_t group_size() const { return is_tiled() ? tile.group_size() : 1; }
    const generated_kernel& kernel(std::string_view name) const { return program->kernel(name); }

    /// For kernels whose work-items are independent, and few.
    std::size_t loose_group_size() const { return is_tiled() ? 32 : 1; }

    /// The elements for each work-item of a CPU-shaped kernel: a multiple of 64.
    std::size_t run_size(std::size_t count, const device_facts& device) const;
};

/// Gives the recipe for `shaped.form`, and sets `shaped.tile`.
using recipe_maker = std::function<program_recipe(shaped_program& shaped)>;

/// Builds in the form that suits the worker. If a kernel cannot have groups so large it gets smaller ones, or
/// at last the CPU shape.
shaped_program build_shaped(worker_state& worker, const recipe_maker& make_recipe);

/// The same for kernels that compute `fused`.
shaped_program build_shaped(const fused_expression& fused, const expression_piece& piece,
                            const recipe_maker& make_recipe);

} // namespace yoke::detail

#include "algorithm/move/scatter_add.hpp"

#include "algorithm/device/algorithm_form.hpp"
#include "algorithm/device/command_chain.hpp"
#include "algorithm/move/scatter_add.cl.hpp"
#include "array/operation_text.hpp"
#include "base/sizes.hpp"

#include <fmt/core.h>

namespace yoke::detail {
namespace {

/// Maxwell cannot add doubles in memory.
bool has_ptx_additions(const algorithm_form& form, const device_facts& device) {
    return form.ptx && device.nvidia_compute_capability >= 60;
}

bool has_wide_atomics(const device_facts& device) {
    return device.has_extension("cl_khr_int64_base_atomics");
}

/// Whether one work-item does it all, because atomics would be slower or cannot be had.
bool adds_in_turn(const algorithm_form& form, const array_part& part, data_type type) {
    const device_facts& device = part.worker->facts();
    if (device.kind == device_kind::cpu && form.shape == kernel_shape::cpu &&
        part.range.size() * size_of(type) <= fixed_tuning::most_crowded_target)
        return true;
    if (component_type(type) == scalar_type::f64)
        return !has_ptx_additions(form, device) && !has_wide_atomics(device);
    // Narrow integers are changed through whole words.
    return round_up(part.offset_of(part.range.end) * size_of(type), sizeof(cl_uint)) > part.block.size();
}

} // namespace

void scatter_add_piece(const fused_expression& fused, const expression_piece& piece, array_part& part) {
    const device_facts& device = piece.worker->facts();
    const algorithm_form form = form_for(device);
    const data_type type = fused.program().type();
    const scalar_type number = component_type(type);
    const bool in_turn = adds_in_turn(form, part, type);
    const auto program = fused.build(
        piece, piece.form(1), fmt::format("scatter_add {:d} {:d}", in_turn, has_ptx_additions(form, device)),
        [&] {
            return generated_text{fmt::format(
                "#define number_t {}\n#define BITS {}\n#define FLOATING {:d}\n#define COMPONENTS {}\n"
                "#define IN_TURN {:d}\n#define USE_PTX {:d}\n#define WIDE_ATOMICS {:d}\n{}",
                yoke::name_of(is_floating(number) ? number : unsigned_like(number)),
                8 * yoke::size_of(number), is_floating(number), component_count(type), in_turn,
                has_ptx_additions(form, device), has_wide_atomics(device), embedded::scatter_add_cl)};
        });
    const std::size_t local = std::min(fixed_tuning::scatter_group_size, program->least_work_group_limit());
    const std::size_t count = piece.range.size();
    const std::size_t step = in_turn ? fixed_tuning::additions_in_turn : count;

    command_chain chain(*piece.worker, piece.inputs);
    chain.need(part.written);
    for (std::size_t begin = 0; begin < count; begin += step) {
        chain.launch(program->kernel("scatter_add"),
                     in_turn ? launch_size{} : launch_size{divide_up(count, local), local}, part.buffer(),
                     cl_ulong{part.padding}, cl_ulong{part.range.begin}, cl_ulong{part.range.size()},
                     static_cast<cl_uint>(begin), static_cast<cl_uint>(std::min(count, begin + step)),
                     expression_arguments{fused, piece});
        part.written = chain.last();
    }
}

} // namespace yoke::detail

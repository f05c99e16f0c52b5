#include "algorithm/axis/line_pass.hpp"

#include "algorithm/axis/fold_lines_cpu.cl.hpp"
#include "algorithm/axis/fold_lines_gpu.cl.hpp"
#include "algorithm/axis/line_tiles.hpp"
#include "algorithm/device/algorithm_form.hpp"
#include "algorithm/device/command_chain.hpp"
#include "algorithm/device/unrolled.cl.hpp"
#include "array/bell_text.hpp"
#include "base/sizes.hpp"

#include <fmt/core.h>

#include <bit>

namespace yoke::detail {
namespace {

unsigned widest_vector(const line_pass& pass) {
    const expression_program& program = pass.fused.program();
    return program.goes_by_component() ? 1 : program.natural_width();
}

/// Each load is a copy of the expression's text, so only a short one may have many.
bool may_have_many_loads(const expression_program& program) {
    return program.steps().nodes.size() <= fixed_tuning::gpu_lines::most_strip_nodes &&
           program.walks().empty() && !program.goes_by_component() && !program.arrays().empty();
}

/// `loads` is 0 for the kernel that is shaped for CPUs.
std::shared_ptr<generated_program> built_for(const line_pass& pass, vector_form form, std::size_t loads) {
    std::string key = pass.operation.key;
    key.push_back(static_cast<char>(loads));
    return pass.fused.build(pass.piece, form, std::move(key), [&] {
        return generated_text{fmt::format(
            "#define GROUP_SIZE {}\n#define LOADS {}\n#define WHOLE_ROUNDS {:d}\n{}{}{}{}",
            fixed_tuning::gpu_lines::group_size, loads,
            loads <= fixed_tuning::gpu_lines::single_loads && may_have_many_loads(pass.fused.program()),
            bell_text(), pass.operation.on_device.text(pass.piece.worker->facts()), embedded::unrolled_cl,
            loads == 0 ? embedded::fold_lines_cpu_cl : embedded::fold_lines_gpu_cl)};
    });
}

template <class... Numbers>
std::array<cl_uint, sizeof...(Numbers)> as_uints(Numbers... numbers) {
    return {static_cast<cl_uint>(numbers)...};
}

template <class... Arguments>
shorter_lines launch_pass(const line_pass& pass, const generated_kernel& kernel, std::size_t items,
                          std::size_t group_size, std::size_t length, ringing wish,
                          const Arguments&... numbers) {
    const std::string& identity = pass.operation.identity->scalar;
    array_part totals({pass.piece.worker, {0, pass.box.outer * length * pass.box.inner}}, identity.size());
    command_chain chain({pass.fused, pass.piece}, &pass.operation.on_device);
    chain.launch(kernel, {divide_up(items, group_size), group_size}, wish, totals.buffer(),
                 untyped_argument{identity.data(), identity.size()}, numbers..., pass.operation.on_device,
                 expression_arguments{pass.fused, pass.piece});
    totals.written = chain.last();
    return {std::move(totals), length};
}

/// See fold_lines_cpu.cl. `lanes` of the slab's own rows make one that is read.
shorter_lines shorten_by_items(const line_pass& pass) {
    namespace numbers = fixed_tuning::cpu_lines;
    const line_extents box = pass.box;
    unsigned vector = widest_vector(pass) == 1 ? 1 : std::min(widest_vector(pass) * numbers::vectors, 16U);
    const std::size_t whole = rows_in_vectors(box, vector);
    const std::size_t lanes = box.inner < vector && box.length / numbers::least_steps >= whole ? whole : 1;
    const std::size_t width = lanes * box.inner;
    if (width < vector) vector = 1;
    const std::size_t rows = divide_up(box.length, lanes);
    const std::size_t items_in_row = box.outer * divide_up(width, vector);
    const std::size_t most = width > 16 ? numbers::least_steps : numbers::most_steps;
    const std::size_t steps =
        std::min(rows, std::clamp(rows * items_in_row / numbers::least_items, numbers::least_steps, most));
    const std::size_t tiles = divide_up(rows, steps);

    const std::size_t slab = box.length * box.inner;
    vector_form form = pass.piece.form(vector);
    form.aligned = form.aligned && (pass.first | width | (box.outer > 1 ? slab : 0)) % vector == 0;
    const auto built = built_for(pass, form, 0);
    const generated_kernel& kernel = built->kernel("fold_lines");
    const std::size_t group_size = std::min(numbers::group_size, kernel.max_work_group);
    const auto launch = [&](auto... numbers) {
        return launch_pass(pass, kernel, tiles * items_in_row, group_size, tiles * lanes, ringing{false},
                           numbers...);
    };
    return std::apply(launch, as_uints(pass.first, slab, width, steps, tiles, tiles * items_in_row));
}

/// Nothing if the kernel cannot have groups that are large enough.
std::optional<shorter_lines> shorten_by_teams(const line_pass& pass) {
    using namespace fixed_tuning::gpu_lines;
    const line_extents box = pass.box;
    const std::size_t size = pass.operation.identity->scalar.size();
    auto vector =
        static_cast<unsigned>(std::clamp<std::size_t>(most_item_bytes / size, 1, widest_vector(pass)));
    if (!pass.piece.form(vector).aligned || (pass.first | box.length * box.inner) % vector != 0 ||
        (box.inner % vector != 0 && box.inner > span_items))
        vector = 1;
    line_tiles plan(box, vector, size);
    if (const expression_program& program = pass.fused.program(); may_have_many_loads(program))
        plan.try_one_pass(box, vector, size, size_of(program.arrays().front()->type),
                          pass.piece.worker->facts().compute_units);
    const auto built = built_for(pass, pass.piece.form(vector), plan.loads);
    const generated_kernel& kernel = built->kernel("fold_lines");
    if (kernel.max_work_group < group_size) return std::nullopt;
    const std::size_t teams = box.outer * plan.tiles * plan.spans;
    const auto numbers = as_uints(pass.first, box.length, box.inner, plan.span, plan.spans, plan.lanes,
                                  plan.steps, plan.tiles, std::countr_zero(plan.team), teams);
    return launch_pass(pass, kernel, teams * plan.team, group_size, plan.tiles, ringing{plan.tiles == 1},
                       untyped_argument{numbers.data(), sizeof numbers});
}

} // namespace

shorter_lines shorten_lines(const line_pass& pass) {
    if (form_for(pass.piece.worker->facts()).shape == kernel_shape::gpu &&
        pass.operation.identity->scalar.size() <= 2 * fixed_tuning::gpu_lines::most_item_bytes)
        if (std::optional<shorter_lines> made = shorten_by_teams(pass)) return std::move(*made);
    return shorten_by_items(pass);
}

} // namespace yoke::detail

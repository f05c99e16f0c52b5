#include "algorithm/axis/line_pass.hpp"

#include "algorithm/axis/fold_lines_cpu.cl.hpp"
#include "algorithm/axis/fold_lines_gpu.cl.hpp"
#include "algorithm/device/algorithm_form.hpp"
#include "algorithm/device/command_chain.hpp"
#include "base/sizes.hpp"

#include <fmt/core.h>

#include <bit>
#include <numeric>

namespace yoke::detail {
namespace {

unsigned widest_vector(const line_pass& pass) {
    const expression_program& program = pass.fused.program();
    return program.goes_by_component() ? 1 : program.natural_width();
}

/// The fewest rows that are whole vectors.
std::size_t rows_in_vectors(line_extents box, unsigned vector) {
    return vector / std::gcd<std::size_t>(box.inner, vector);
}

std::shared_ptr<generated_program> built_for(const line_pass& pass, vector_form form,
                                             const std::string& macros, std::string_view file) {
    std::string key = "fold lines" + macros;
    pass.op.append_key(key);
    return pass.fused.build(pass.piece, form, key, [&] {
        return generated_text{macros + pass.op.text(pass.piece.worker->facts()) + std::string(file)};
    });
}

template <class... Numbers>
shorter_lines launch_pass(const line_pass& pass, const generated_kernel& kernel, std::size_t items,
                          std::size_t group_size, std::size_t length, Numbers... numbers) {
    array_part totals({pass.piece.worker, {0, pass.box.outer * length * pass.box.inner}},
                      pass.identity.size());
    command_chain chain(*pass.piece.worker, pass.piece.inputs);
    chain.launch(kernel, {divide_up(items, group_size), group_size}, totals.buffer(),
                 untyped_argument{pass.identity.data(), pass.identity.size()},
                 static_cast<cl_uint>(pass.first), static_cast<cl_uint>(numbers)..., pass.op,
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
    const auto built = built_for(pass, form, "", embedded::fold_lines_cpu_cl);
    const generated_kernel& kernel = built->kernel("fold_lines");
    const std::size_t group_size =
        std::min({numbers::group_size, kernel.max_work_group, pass.piece.worker->facts().max_work_items[0]});
    return launch_pass(pass, kernel, tiles * items_in_row, group_size, tiles * lanes, slab, width, steps,
                       tiles, tiles * items_in_row);
}

/// The tiles of fold_lines_gpu.cl.
struct line_tiles {
    line_tiles(line_extents box, unsigned vector, std::size_t element_size, std::size_t loads) {
        using namespace fixed_tuning::gpu_lines;
        const std::size_t whole = rows_in_vectors(box, vector);
        const auto lanes_of = [&](std::size_t members) { return round_down(members * vector / span, whole); };
        const bool is_cached = box.outer * box.length * box.inner * element_size <= cached_bytes;
        const std::size_t widest = std::max<std::size_t>(vector, 2) * span_items;
        span = whole > 1 || box.inner <= 2 * widest ? box.inner : widest;
        if (is_cached && whole == 1) // More lanes may spare a pass.
            while (span > std::max<std::size_t>(vector, 8) && box.length > lanes_of(group_size) * loads)
                span = std::bit_ceil(span) / 2;
        spans = divide_up(box.inner, span);

        // Lanes let a team read side by side where rows are short, and else only bring more work-items.
        const std::size_t items_in_row = box.outer * divide_up(box.inner, vector);
        std::size_t wanted = divide_up(box.length, loads);
        if (spans > 1)
            wanted =
                std::min(wanted, std::max(divide_up(box.length, most_steps), least_items / items_in_row));
        while (team > 1 && lanes_of(team / 2) >= std::max(wanted, whole)) team /= 2;
        lanes = lanes_of(team);

        const std::size_t rows = divide_up(box.length, lanes);
        const std::size_t items = box.outer * spans * team;
        const std::size_t even = round_up(divide_up(rows * items, wanted_items), loads);
        steps = rows <= most_steps && (is_cached || items >= least_items)
                    ? rows
                    : std::min({rows, std::max(even, 2 * loads), most_steps});
        tiles = divide_up(rows, steps);
    }

    std::size_t span;
    std::size_t spans;
    std::size_t team = fixed_tuning::gpu_lines::group_size;
    std::size_t lanes;
    std::size_t steps;
    std::size_t tiles;
};

/// Nothing if the kernel cannot have groups that are large enough.
std::optional<shorter_lines> shorten_by_teams(const line_pass& pass) {
    using namespace fixed_tuning::gpu_lines;
    const line_extents box = pass.box;
    const std::size_t size = pass.identity.size();
    auto vector =
        static_cast<unsigned>(std::clamp<std::size_t>(most_item_bytes / size, 1, widest_vector(pass)));
    if (!pass.piece.form(vector).aligned || (pass.first | box.length * box.inner) % vector != 0 ||
        (box.inner % vector != 0 && box.inner > span_items))
        vector = 1;
    const std::size_t loads = vector == 1 && size <= 8 ? single_loads : vector_loads;
    const auto built = built_for(pass, pass.piece.form(vector),
                                 fmt::format("#define GROUP_SIZE {}\n#define LOADS {}\n", group_size, loads),
                                 embedded::fold_lines_gpu_cl);
    const generated_kernel& kernel = built->kernel("fold_lines");
    if (kernel.max_work_group < group_size) return std::nullopt;
    const line_tiles plan(box, vector, size, loads);
    const std::size_t teams = box.outer * plan.tiles * plan.spans;
    return launch_pass(pass, kernel, teams * plan.team, group_size, plan.tiles, box.length, box.inner,
                       plan.span, plan.spans, plan.lanes, plan.steps, plan.tiles, std::countr_zero(plan.team),
                       teams);
}

} // namespace

shorter_lines shorten_lines(const line_pass& pass) {
    if (form_for(pass.piece.worker->facts()).shape == kernel_shape::gpu &&
        pass.identity.size() <= 2 * fixed_tuning::gpu_lines::most_item_bytes)
        if (std::optional<shorter_lines> made = shorten_by_teams(pass)) return std::move(*made);
    return shorten_by_items(pass);
}

} // namespace yoke::detail

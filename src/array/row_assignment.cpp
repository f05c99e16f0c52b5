#include "array/row_assignment.hpp"

#include "array/assign_rows.cl.hpp"
#include "array/assignment.hpp"
#include "base/sizes.hpp"

#include <fmt/core.h>

#include <bit>

namespace yoke::detail {
namespace {

constexpr std::size_t row_group_size = 256;
constexpr std::size_t shortest_row = 16;

/// On a CPU, a work-item takes a run of neighbours in a row that is long enough, and a group a few such rows.
constexpr std::size_t shortest_row_for_runs = 256;
constexpr std::size_t longest_run = 2048;
constexpr std::size_t runs_in_a_group = 4;

/// NVIDIA's cards have no more along the second dimension.
constexpr std::size_t most_groups_of_rows = 65535;

/// Whether neighbours in a row lie further apart in some array than neighbours in a column.
bool reads_across_rows(const expression_program& program) {
    return std::ranges::any_of(program.walks(), [](const index_map* walk) {
        const std::span axes = walk->axes;
        const std::ptrdiff_t down = axes.size() > 1 ? std::abs(axes[axes.size() - 2].stride) : 0;
        return down != 0 && down < std::abs(axes.back().stride);
    });
}

/// The work-items of a group along a row. A square group uses whole lines of memory in both directions. There
/// are few widths, as a CPU driver compiles for each.
std::size_t group_width(const expression_program& program, std::size_t row, std::size_t each) {
    if (reads_across_rows(program)) return 16;
    return row >= row_group_size * each ? row_group_size : row >= 128 ? 32 : 16;
}

} // namespace

ticket queue_rows(const fused_expression& fused, const expression_piece& piece, const ocl::buffer& to,
                  std::size_t offset, row_target target) {
    const expression_program& program = fused.program();
    const device_facts& device = piece.worker->facts();
    const std::size_t length = program.row_length();
    vector_form form = piece.form(1);
    form.has_rows = length == 0 || length >= shortest_row;
    const bool is_one_row = length < shortest_row;
    const std::size_t each = is_one_row || length >= 128 ? indirect_rows(device, program.type()) : 1;
    const bool has_runs =
        device.kind == device_kind::cpu && length >= shortest_row_for_runs && !reads_across_rows(program);
    const std::string choices =
        fmt::format("#define EACH {}\n#define RUN {}\n#define IN_ROWS {:d}\n#define AT_POSITIONS {:d}\n",
                    each, has_runs ? longest_run : 0, form.has_rows, target == row_target::at_positions);
    const auto built = fused.build(piece, form, choices, [&] {
        return generated_text{choices + std::string(embedded::assign_rows_cl)};
    });
    const generated_kernel& kernel = built->kernel("assign_rows");
    const std::size_t items =
        std::bit_floor(std::min(has_runs ? runs_in_a_group : row_group_size, kernel.max_work_group));
    const std::size_t wanted_width = is_one_row ? items : group_width(program, length, each);
    const std::size_t width = has_runs ? 1 : std::min(wanted_width, items);
    const std::size_t group_columns = has_runs ? longest_run : width * each;
    const std::size_t height = std::min(items / width, device.max_work_items[1]);

    // A piece may begin and end within a row.
    ticket last;
    std::vector<ticket> inputs = piece.inputs;
    for (std::size_t begin = piece.range.begin; begin < piece.range.end;) {
        const std::size_t left = piece.range.end - begin;
        const std::size_t columns = is_one_row ? left : std::min(left, length - begin % length);
        const std::size_t rows =
            columns == length ? std::min(left / length, most_groups_of_rows * height) : 1;
        const ocl::nd_range range{{divide_up(columns, group_columns) * width, round_up(rows, height)},
                                  {width, height}};
        last = piece.worker->stream().launch(inputs, kernel.handle, range, [&] {
            fused.set_arguments(kernel.handle, piece, to, cl_ulong{offset},
                                static_cast<cl_uint>(begin - piece.range.begin),
                                static_cast<cl_uint>(columns), static_cast<cl_uint>(rows));
        });
        inputs = {last};
        begin += rows * columns;
    }
    return last;
}

} // namespace yoke::detail

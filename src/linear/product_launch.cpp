#include "linear/product_launch.hpp"

#include "algorithm/device/command_chain.hpp"
#include "algorithm/device/shaped_program.hpp"
#include "algorithm/device/unrolled.cl.hpp"
#include "linear/factors.cl.hpp"
#include "linear/factors.hpp"
#include "linear/matmul_cpu.cl.hpp"
#include "linear/matmul_gpu.cl.hpp"

#include <fmt/core.h>

namespace yoke::detail {
namespace {

/// The first of the tiles that the result fills, and of which it has enough for the device; or else the last.
product_tile tile_for(std::span<const product_tile> tiles, const strided_matrices& a,
                      const strided_matrices& b, const device_facts& device) {
    return *std::find_if(tiles.begin(), tiles.end() - 1, [&](const product_tile& tile) {
        const std::size_t count =
            a.extent(0) * divide_up(a.extent(1), tile.rows()) * divide_up(b.extent(2), tile.columns());
        return 2 * a.extent(1) > tile.rows() && 2 * b.extent(2) > tile.columns() &&
               static_cast<double>(count) >= tile.least_per_unit * static_cast<double>(device.compute_units);
    });
}

/// What matmul_gpu.cl is built with.
struct product_form {
    product_form(const strided_matrices& a, const strided_matrices& b, const device_facts& device,
                 bool has_ptx) {
        const unsigned capability = has_ptx ? device.nvidia_compute_capability : 0;
        const std::size_t size = a.values->element_size();
        const bool copies_directly = capability >= 80 && size >= 4;
        const bool has_matrix_units = capability >= 90 && a.values->type() == data_type(scalar_type::f64);
        using tiles = std::span<const product_tile>;
        tile = tile_for(has_matrix_units ? tiles(fixed_tuning::matrix_unit_tiles)
                        : size <= 4      ? tiles(fixed_tuning::narrow_product_tiles)
                        : size == 8      ? tiles(fixed_tuning::wide_product_tiles)
                                         : tiles(fixed_tuning::widest_product_tiles),
                        a, b, device);
        macros = fmt::format(
            "#define ITEM_ROWS {}\n#define ITEM_COLUMNS {}\n#define WARPS_DOWN {}\n#define DEPTH {}\n"
            "#define STAGES {}\n#define DIRECT_COPIES {:d}\n#define MATRIX_UNITS {:d}\n"
            "#define A_BY_DEPTH {:d}\n#define B_BY_DEPTH {:d}\n#define UNROLLED_ON_CARDS "
            "_Pragma(\"unroll{}\")\n",
            tile.item_rows, tile.item_columns, tile.warps_down, tile.depth, copies_directly ? tile.stages : 2,
            copies_directly, has_matrix_units, std::abs(a.stride(2)) < std::abs(a.stride(1)),
            std::abs(b.stride(1)) < std::abs(b.stride(2)),
            device.is_host_cpu ? " 1" : ""); // A CPU driver would take minutes over the unrolled loop.
    }

    product_tile tile{};
    std::string macros;
};

} // namespace

void launch_product(const strided_matrices& a, const strided_matrices& b, array_part& c, std::size_t first,
                    product_use use) {
    const data_type type = a.values->type();
    std::size_t height = 0;
    std::size_t width = 0;
    const shaped_program shaped = build_shaped(*c.worker, [&](shaped_program& asked) {
        if (!asked.is_tiled()) {
            height = fixed_tuning::product_strip_rows;
            width = 64 / size_of(type);
            return program_recipe{
                fmt::format("{}#define STRIP_ROWS {}\n#define DEPTH {}\n#define AT_ONCE {}\n",
                            factor_definitions(type), height, fixed_tuning::product_depth,
                            type.compound != nullptr ? 4 : 6),
                {embedded::unrolled_cl, embedded::factors_cl, embedded::matmul_cpu_cl}};
        }
        const product_form form(a, b, c.worker->facts(), asked.form.ptx);
        height = form.tile.rows();
        width = form.tile.columns();
        asked.tile = {.warps = form.tile.warps_down * form.tile.warps_across};
        return program_recipe{factor_definitions(type) + form.macros,
                              {embedded::unrolled_cl, embedded::factors_cl, embedded::matmul_gpu_cl}};
    });
    const array_part& left = *a.only_part();
    const array_part& right = *b.only_part();
    command_chain chain(*c.worker, {left.written, right.written, c.written});
    chain.launch(
        shaped.kernel("multiply"),
        {a.extent(0) * divide_up(a.extent(1), height) * divide_up(b.extent(2), width), shaped.group_size()},
        c.buffer(), cl_ulong{c.offset_of(first)}, left.buffer(), cl_ulong{left.offset_of(a.map.first)},
        a.stride(0), a.stride(1), a.stride(2), right.buffer(), cl_ulong{right.offset_of(b.map.first)},
        b.stride(0), b.stride(1), b.stride(2), static_cast<cl_uint>(a.extent(1)),
        static_cast<cl_uint>(b.extent(2)), static_cast<cl_uint>(a.extent(2)),
        cl_uint{use == product_use::adds});
    c.written = chain.last();
}

} // namespace yoke::detail

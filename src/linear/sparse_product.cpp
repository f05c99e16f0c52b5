#include "algorithm/device/command_chain.hpp"
#include "algorithm/device/shaped_program.hpp"
#include "algorithm/device/unrolled.cl.hpp"
#include "array/assignment.hpp"
#include "base/fail.hpp"
#include "linear/factors.cl.hpp"
#include "linear/factors.hpp"
#include "linear/sparse.cl.hpp"
#include "linear/sparse_matrix.hpp"
#include "yoke/linear/csr_matrix.hpp"

namespace yoke::detail {
namespace {

/// With this many columns, a GPU's work-items read side by side if each takes one.
constexpr std::size_t least_wide = 16;

/// The rows of `x` have `width` elements, as have those of `y`.
void multiply_shard(const sparse_shard& shard, const fetched_elements& x, std::size_t width, array_part& y,
                    data_type type) {
    worker_state& worker = *y.worker;
    const shaped_program shaped = build_shaped(worker, [&](shaped_program& asked) {
        asked.tile = {.warps = 8};
        return program_recipe{
            fmt::format("{}#define BLOCK_SIZE {}\n", factor_definitions(type), sparse_block_size),
            {embedded::unrolled_cl, embedded::factors_cl, embedded::sparse_cl}};
    });
    const pool_block slots =
        worker.pool().acquire(std::max<std::size_t>(shard.slots * width, 1) * size_of(type));
    const auto loose = [&](std::size_t count) {
        return launch_size{divide_up(count * width, shaped.loose_group_size()), shaped.loose_group_size()};
    };
    const bool streams =
        shaped.is_tiled() && width < least_wide && shard.blocks * width * shaped.group_size() <= UINT32_MAX;
    const auto columns = static_cast<cl_uint>(width);
    const auto blocks = static_cast<cl_uint>(shard.blocks);
    const auto long_rows = static_cast<cl_uint>(shard.long_rows);
    const bool finishes_rows = streams && shaped.form.has_device_fence && width == 1;
    command_chain chain(worker, {x.where.written});
    chain.launch(shaped.kernel(streams ? "stream_blocks" : "multiply_blocks"),
                 streams ? launch_size{shard.blocks * width, shaped.group_size()} : loose(shard.blocks),
                 y.buffer(), slots.buffer(), shard.table.buffer(), shard.starts.buffer(),
                 shard.indices.buffer(), shard.values.buffer(), *x.where.memory,
                 cl_ulong{shard.columns.begin * width - x.first}, columns, blocks,
                 finishes_rows ? long_rows : 0);
    if (long_rows != 0 && !finishes_rows)
        chain.launch(shaped.kernel("add_slots"), loose(shard.long_rows), y.buffer(), slots.buffer(),
                     shard.table.buffer(), columns, blocks, long_rows);
    y.written = chain.last();
}

/// The most columns for which each shard's rows of both dense matrices fit one allocation.
std::size_t columns_at_a_time(const sparse_matrix& matrix) {
    std::size_t most = SIZE_MAX;
    for (const sparse_shard& each : matrix.shards)
        most = std::min(most, most_part_elements(each.table.worker->facts(), size_of(matrix.type)) /
                                  std::max({each.rows.size(), each.columns.size(), each.slots}));
    return most;
}

/// What is fetched must not wait for this product's own work, so that is queued afterwards.
storage_ptr multiply_shards(const sparse_matrix& matrix, const storage& x, std::size_t width) {
    array_layout layout;
    std::vector<fetched_elements> fetched;
    for (const sparse_shard& each : matrix.shards) {
        layout.push_back({each.table.worker, {each.rows.begin * width, each.rows.end * width}});
        fetched.push_back(
            fetch_elements(x, {each.columns.begin * width, each.columns.end * width}, *each.table.worker));
    }
    auto y = std::make_shared<storage>(matrix.home, matrix.type, layout);
    const std::span<array_part> parts = y->parts_to_write();
    for (std::size_t i = 0; i < parts.size(); ++i)
        multiply_shard(matrix.shards[i], fetched[i], width, parts[i], matrix.type);
    return y;
}

} // namespace

untyped_array sparse_product(const sparse_matrix& matrix, graph dense) {
    const array_shape right = shape_of(dense);
    if (right.empty() || right.size() > 2 || right[0] != matrix.columns)
        fail<argument_error>("matmul cannot multiply the shapes {} and {}: the second must be a vector or a "
                             "matrix with {} rows",
                             sparse_shape(matrix).text(), right.text(), matrix.columns);
    if (dense->extent.home != nullptr) require_same_workers(matrix.home, *dense->extent.home);
    const std::size_t width = right.size() == 1 ? 1 : right[1];
    const array_shape shape = right.size() == 1 ? array_shape(matrix.rows) : array_shape(matrix.rows, width);
    if (shape.elements() == 0 || matrix.shards.empty())
        return array_on(matrix.home, broadcast(zero_of(matrix.type), shape));
    const std::size_t most = columns_at_a_time(matrix);
    if (width <= most)
        return untyped_array(
            multiply_shards(matrix, *evaluate(std::move(dense), {std::nullopt, matrix.home}), width),
            shared(shape));
    std::vector<graph> bands;
    for (std::size_t first = 0; first < width; first += most)
        bands.push_back(array_node(
            sparse_product(matrix, subscripted(dense, std::array{every, slice(first, first + most)})),
            matrix.type));
    return concatenated(bands, axis(1));
}

} // namespace yoke::detail

// Prefix sums of an expression, one tile per group.

/// Fills `rows` with this work-item's elements, and with NO_SUM past the end.
INLINE void load_rows(sum4_t* rows, uint tile, uint size, EXPR_PARAMETERS) {
    const uint first = first_of_item(tile);
    if ((tile + 1) * TILE_SIZE <= size) {
#pragma unroll
        for (uint row = 0; row < ROWS; ++row)
            rows[row] = CONVERT_VECTOR(sum_t, EXPR0_VECTOR(first + row * ROW_SIZE));
        return;
    }
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
#pragma unroll 1
        for (uint i = first + row * ROW_SIZE, end = i + 4; i < end; ++i)
            rows[row] = (sum4_t)(rows[row].yzw, i < size ? (sum_t)EXPR0(i) : NO_SUM);
    }
}

GROUP_KERNEL void sum_tiles(uint size, uint tile_size, __global sum_t* totals, SCAN_PARAMETERS) {
    __local prefix_space space;
    sum4_t rows[ROWS] = {0};
    load_rows(rows, get_group_id(0), size, EXPR_ARGUMENTS);
    sum4_t sum = rows[0];
#pragma unroll
    for (uint row = 1; row < ROWS; ++row) sum += rows[row];
    store_tile_total((sum.x + sum.y) + (sum.z + sum.w), totals, &space);
}

GROUP_KERNEL void finish_tiles(uint size, uint tile_size, __global ulong* state, SCAN_PARAMETERS) {
    __local prefix_space space;
    const uint tile = claim_tile(state, &space);
    sum4_t rows[ROWS] = {0};
    load_rows(rows, tile, size, EXPR_ARGUMENTS);

    sum_t warp_total = NO_SUM;
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
        const sum4_t sums = running_sums(rows[row]);
        sum_t row_total;
        const sum_t before = warp_total + warp_prefix(sums.w, &row_total, &space.warps);
        rows[row] = before + (exclusive ? (sum4_t)(NO_SUM, sums.xyz) : sums);
        warp_total += row_total;
    }
    start += sum_before_warp(warp_total, tile, state, &space);

    const uint first = first_of_item(tile);
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
        const uint i = first + row * ROW_SIZE;
        const VECTOR_OF(result_t) sums = CONVERT_VECTOR(result_t, start + rows[row]);
        if (i + 4 <= size) {
            *(__global VECTOR_OF(result_t)*)(out + i) = sums;
        } else {
            if (i < size) out[i] = sums.x;
            if (i + 1 < size) out[i + 1] = sums.y;
            if (i + 2 < size) out[i + 2] = sums.z;
        }
    }
}

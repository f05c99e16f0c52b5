// Keeps some values, in order, one tile per group.

/// Fills `rows` with this work-item's values, and `kept` with a bit for each of them that is to be kept.
INLINE void load_rows(expr0_vector* rows, uint* kept, uint tile, uint size, KEEP_PARAMETERS) {
    const uint first = first_of_item(tile);
    if ((tile + 1) * TILE_SIZE <= size) {
#pragma unroll
        for (uint row = 0; row < ROWS; ++row) {
            rows[row] = EXPR0_VECTOR(first + row * ROW_SIZE);
            const uint4 bits = keeps_four(first + row * ROW_SIZE, rows[row], KEEP_ARGUMENTS)
                               << (uint4)(0, 1, 2, 3);
            kept[row / 8] |= (bits.x | bits.y | bits.z | bits.w) << row % 8 * 4;
        }
        return;
    }
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
#pragma unroll 1
        for (uint k = 0; k < 4; ++k) {
            const uint i = first + row * ROW_SIZE + k;
            rows[row] = (expr0_vector)(rows[row].yzw, i < size ? EXPR0(i) : (expr0_t)0);
            if (i < size && keeps(i, KEEP_ARGUMENTS)) kept[row / 8] |= 1u << (row % 8 * 4 + k);
        }
    }
}

#define KEPT_WORDS ((ROWS + 7) / 8)

INLINE uint kept_in_row(const uint* kept, uint row) {
    return kept[row / 8] >> row % 8 * 4 & 15;
}

GROUP_KERNEL void sum_tiles(uint size, uint tile_size, __global sum_t* totals, SELECT_PARAMETERS) {
    __local prefix_space space;
    expr0_vector rows[ROWS] = {0};
    uint kept[KEPT_WORDS] = {0};
    load_rows(rows, kept, get_group_id(0), size, KEEP_ARGUMENTS);
    uint count = 0;
    for (uint word = 0; word < KEPT_WORDS; ++word) count += popcount(kept[word]);
    store_tile_total(count, totals, &space);
}

GROUP_KERNEL void finish_tiles(uint size, uint tile_size, __global ulong* state, SELECT_PARAMETERS) {
    __local prefix_space space;
    __local expr0_t packed_rows[WARPS][ROW_SIZE];
    const uint tile = claim_tile(state, &space);
    expr0_vector rows[ROWS] = {0};
    uint kept[KEPT_WORDS] = {0};
    load_rows(rows, kept, tile, size, KEEP_ARGUMENTS);

    // A row keeps at most 128 values, so one prefix sum serves four rows, each in a byte.
    uint before_item[(ROWS + 3) / 4], row_totals[(ROWS + 3) / 4], warp_total = 0;
#pragma unroll
    for (uint four = 0; four * 4 < ROWS; ++four) {
        uint counts = 0;
#pragma unroll
        for (uint k = 0; k < 4; ++k) counts |= popcount(kept_in_row(kept, four * 4 + k)) << k * 8;
        sum_t totals;
        before_item[four] = (uint)warp_prefix(counts, &totals, &space.warps);
        row_totals[four] = (uint)totals;
#pragma unroll
        for (uint k = 0; k < 4; ++k) warp_total += row_totals[four] >> k * 8 & 255;
    }
    // After a failed command `state` may be anything, and the writes must still stay in the buffers.
    const uint first_of_warp = first_of_item(tile) - warp_item_id() * 4;
    const sum_t start = min(sum_before_warp(warp_total, tile, state, &space), first_of_warp);
    if (tile == get_num_groups(0) - 1 && item_id() == GROUP_SIZE - 1) *kept_in_all = start + warp_total;

    // Each row is packed in local memory first, so that neighbouring work-items write neighbouring elements.
    __local expr0_t* packed = packed_rows[warp_id()];
    out += start + warp_item_id();
    rest += first_of_warp - start + warp_item_id();
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
        const uint bits = kept_in_row(kept, row), count = row_totals[row / 4] >> row % 4 * 8 & 255;
        const expr0_t own[4] = {rows[row].x, rows[row].y, rows[row].z, rows[row].w};
        uint next = before_item[row / 4] >> row % 4 * 8 & 255;
#pragma unroll
        for (uint k = 0; k < 4; ++k) {
            const uint is_kept = bits >> k & 1;
            if (is_kept || KEEP_REST) packed[is_kept ? next : count + warp_item_id() * 4 + k - next] = own[k];
            next += is_kept;
        }
        warp_sync();
        const int in_row = min(sub_sat(size, first_of_warp + row * ROW_SIZE), (uint)ROW_SIZE);
#pragma unroll
        for (int i = 0; i < ROW_SIZE; i += WARP_SIZE) {
            const int slot = i + warp_item_id();
            if (KEEP_REST && slot < in_row)
                *(slot < count ? out + i : rest + (i - (int)count)) = packed[slot];
            if (!KEEP_REST && slot < count) out[i] = packed[slot];
        }
        warp_sync();
        out += count;
        rest += ROW_SIZE - count;
    }
}

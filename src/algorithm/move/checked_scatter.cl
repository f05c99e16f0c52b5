// Writes expression 1 at the positions of expression 0, unless one of them is not below `size`. Where a
// tile's positions are consecutive, they are read only once. Neither kernel does anything if they are to be
// grouped.

#define CHECKED_PARAMETERS uint line_limit, uint count, uint size, EXPR_PARAMETERS

/// The k-th of a work-item's single elements of `tile`, which are a group apart.
INLINE uint single_index(uint tile, uint k) {
    return tile * TILE_SIZE + k * GROUP_SIZE + item_id();
}

/// Notes any stray, and in `starts` the first position of each whole tile that has consecutive ones.
GROUP_KERNEL void check_positions(__global uint* starts, __global findings_t* findings, CHECKED_PARAMETERS) {
    __local uint broken_until; // One more than the last tile that was no run.
    const uint tiles = findings->lines < line_limit ? (count - 1) / TILE_SIZE + 1 : 0;
    if (item_id() == 0) broken_until = 0;
    uint4 highest = 0;
    for (uint tile = get_group_id(0); tile < tiles; tile += get_num_groups(0)) {
        const uint start = narrowed(EXPR0(tile * TILE_SIZE), size);
        uint4 differences = 0;
        if (is_whole_tile(tile, count)) {
#pragma unroll
            for (uint row = 0; row < ROWS; ++row) {
                const uint4 own = narrowed_four(EXPR0_VECTOR(first_in_row(tile, row)), size);
                highest = max(highest, own);
                differences |= own ^ (start + first_in_row(0, row) + (uint4)(0, 1, 2, 3));
            }
        } else {
            differences = 1;
#pragma unroll 4
            for (uint k = 0; k < 4 * ROWS; ++k)
                highest.x = max(highest.x, narrowed(EXPR0(min(single_index(tile, k), count - 1)), size));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (any(differences != 0)) atomic_max(&broken_until, tile + 1);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item_id() == 0) starts[tile] = broken_until > tile ? NOWHERE : start;
    }
    if (any(highest == NOWHERE)) atomic_or(&findings->strays, 1);
}

/// A driver may run this although the check failed, so it follows no start or position that is out of range.
GROUP_KERNEL void scatter_checked(__global expr1_t* out, ulong offset, __global const uint* starts,
                                  __global const findings_t* findings, CHECKED_PARAMETERS) {
    if ((findings->lines >= line_limit) | (findings->strays != 0)) return;
    out += offset;
    for (uint tile = get_group_id(0); tile <= (count - 1) / TILE_SIZE; tile += get_num_groups(0)) {
        const uint start = starts[tile];
        const bool is_run = (ulong)start + TILE_SIZE <= size && is_whole_tile(tile, count);
        if (is_run && (offset + start) % 4 == 0) {
            expr1_vector values[ROWS];
#pragma unroll
            for (uint row = 0; row < ROWS; ++row) values[row] = EXPR1_VECTOR(first_in_row(tile, row));
#pragma unroll
            for (uint row = 0; row < ROWS; ++row)
                *(__global expr1_vector*)(out + start + first_in_row(0, row)) = values[row];
            continue;
        }
#pragma unroll 1
        for (uint first = 0; first < 4 * ROWS && single_index(tile, first) < count; first += 4) {
            uint places[4];
            expr1_t values[4];
#pragma unroll
            for (uint k = 0; k < 4; ++k) {
                // An index beyond the end stands for this work-item's first, which it then stores again.
                const uint i = single_index(tile, single_index(tile, first + k) < count ? first + k : first);
                places[k] = is_run ? start + (i - tile * TILE_SIZE) : narrowed(EXPR0(i), size);
                values[k] = EXPR1(i);
            }
#pragma unroll
            for (uint k = 0; k < 4; ++k)
                if (places[k] != NOWHERE) out[places[k]] = values[k];
        }
    }
}

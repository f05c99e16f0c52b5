// Groups the positions of expression 0 by their bin: the block of 2^shift elements that they point into.
// Those that are not below `size` are left out. WITH_VALUES says that expression 1 moves along with them.

#define BIN_PARAMETERS uint count, uint size, uint shift, EXPR_PARAMETERS
#define BIN_ARGUMENTS count, size, shift, EXPR_ARGUMENTS

INLINE void load_positions(uint4* rows, uint tile, BIN_PARAMETERS) {
    if (is_whole_tile(tile, count)) {
#pragma unroll
        for (uint row = 0; row < ROWS; ++row)
            rows[row] = narrowed_four(EXPR0_VECTOR(first_in_row(tile, row)), size);
        return;
    }
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
#pragma unroll 1
        for (uint k = 0, i = first_in_row(tile, row); k < 4; ++k, ++i)
            rows[row] = (uint4)(rows[row].yzw, i < count ? narrowed(EXPR0(i), size) : NOWHERE);
    }
}

INLINE uint number_in_bin(uint position, uint shift, uint number, __local uint* counts) {
    return position == NOWHERE ? 0 : atomic_add(counts + (position >> shift), number);
}

/// Counts four positions, and gives each its number within its bin. Neighbours often share a bin, and
/// additions to one counter take turns, so they then make only one.
INLINE uint4 numbers_in_bins(uint4 positions, uint shift, __local uint* counts) {
    if (all(positions >> shift == positions.x >> shift))
        return number_in_bin(positions.x, shift, 4, counts) + (uint4)(0, 1, 2, 3);
    return (uint4)(number_in_bin(positions.x, shift, 1, counts), number_in_bin(positions.y, shift, 1, counts),
                   number_in_bin(positions.z, shift, 1, counts),
                   number_in_bin(positions.w, shift, 1, counts));
}

INLINE void clear_counts(__local uint* counts) {
    for (uint bin = item_id(); bin < MOST_BINS; bin += GROUP_SIZE) counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

/// Counts the lines of 2^shift elements that samples of `length` positions touch, each sample on its own.
/// After the findings, each sample has `words` words with a bit for each line, which start as zeros.
GROUP_KERNEL void count_lines(__global findings_t* findings, uint words, uint length, BIN_PARAMETERS) {
    __global uint* const seen = (__global uint*)(findings + 1);
    __local uint fresh;
    if (item_id() == 0) fresh = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint sample = (uint)get_global_id(0) / length, k = (uint)get_global_id(0) % length;
    const uint i = count / SAMPLES * sample + k;
    const uint position = sample < SAMPLES ? narrowed(EXPR0(i), size) : NOWHERE;
    // Atomics on one word take turns, so a line that the neighbour has too is left to that.
    if (position != NOWHERE && (k == 0 || narrowed(EXPR0(i - 1), size) >> shift != position >> shift)) {
        const uint line = position >> shift, bit = 1u << line % 32;
        if ((atomic_or(seen + sample * words + line / 32, bit) & bit) == 0) atomic_inc(&fresh);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item_id() == 0) atomic_add(&findings->lines, fresh);
}

/// Counts the positions in each bin, if they are to be grouped.
GROUP_KERNEL void count_bins(__global findings_t* findings, uint line_limit, BIN_PARAMETERS) {
    __local uint counts[MOST_BINS];
    const uint tiles = findings->lines >= line_limit ? (count - 1) / TILE_SIZE + 1 : 0;
    clear_counts(counts);
    for (uint tile = get_group_id(0); tile < tiles; tile += get_num_groups(0)) {
        uint4 rows[ROWS] = {0};
        load_positions(rows, tile, BIN_ARGUMENTS);
#pragma unroll
        for (uint row = 0; row < ROWS; ++row) numbers_in_bins(rows[row], shift, counts);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = item_id(); bin < MOST_BINS; bin += GROUP_SIZE)
        if (counts[bin] != 0) atomic_add(findings->totals + bin, counts[bin]);
}

/// Follows the positions as they are, four for each work-item. Notes any stray.
GROUP_KERNEL void gather_and_check(__global element_t* out, __global findings_t* findings,
                                   __global const element_t* table, ulong offset, BIN_PARAMETERS) {
    const uint first = (uint)get_group_id(0) * 4 * GROUP_SIZE + item_id();
    element_t own[4];
    bool has_stray = false;
#pragma unroll
    for (uint k = 0; k < 4; ++k) {
        const uint position = narrowed(EXPR0(min(first + k * GROUP_SIZE, count - 1)), size);
        has_stray |= position == NOWHERE;
        own[k] = table[offset + min(position, size - 1)];
    }
#pragma unroll
    for (uint k = 0; k < 4; ++k)
        if (first + k * GROUP_SIZE < count) out[first + k * GROUP_SIZE] = own[k];
    if (has_stray) atomic_or(&findings->strays, 1);
}

#if WITH_VALUES
typedef expr1_t companion_t;

INLINE void load_values(expr1_vector* rows, uint tile, BIN_PARAMETERS) {
    if (is_whole_tile(tile, count)) {
#pragma unroll
        for (uint row = 0; row < ROWS; ++row) rows[row] = EXPR1_VECTOR(first_in_row(tile, row));
        return;
    }
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
#pragma unroll 1
        for (uint k = 0, i = first_in_row(tile, row); k < 4; ++k, ++i)
            rows[row] = (expr1_vector)(rows[row].yzw, i < count ? EXPR1(i) : (expr1_t)0);
    }
}
#else
typedef uint companion_t;
#endif

/// Writes a tile's positions to `binned`, where `cursors` has the next free place of each bin. `companions`
/// gets their values at the same places, or without values the place of each position; it then has room for a
/// multiple of four. The tile is put in order in local memory, so that it is written in long runs.
GROUP_KERNEL void fill_bins(__global uint* binned, __global companion_t* companions, __global uint* cursors,
                            BIN_PARAMETERS) {
    __local uint counts[MOST_BINS], starts[MOST_BINS], distances[MOST_BINS], staged[TILE_SIZE];
    const uint tile = get_group_id(0), last_bin = (size - 1) >> shift;
    uint4 rows[ROWS] = {0}, numbers[ROWS];
    load_positions(rows, tile, BIN_ARGUMENTS);
#if WITH_VALUES
    __local expr1_t staged_values[TILE_SIZE];
    expr1_vector values[ROWS] = {0};
    load_values(values, tile, BIN_ARGUMENTS);
#endif
    clear_counts(counts);
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) numbers[row] = numbers_in_bins(rows[row], shift, counts);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bin = item_id(); bin <= last_bin; bin += GROUP_SIZE) {
        const uint place = counts[bin] == 0 ? 0 : atomic_add(cursors + bin, counts[bin]);
        uint start = 0;
        for (uint earlier = 0; earlier < bin; ++earlier) start += counts[earlier];
        starts[bin] = start;
        distances[bin] = place - start;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
        const uint positions[4] = {rows[row].x, rows[row].y, rows[row].z, rows[row].w};
        uint places[4] = {numbers[row].x, numbers[row].y, numbers[row].z, numbers[row].w};
#pragma unroll
        for (uint k = 0; k < 4; ++k) {
            if (positions[k] == NOWHERE) continue;
            const uint slot = starts[positions[k] >> shift] + places[k];
            staged[slot] = positions[k];
#if WITH_VALUES
            const expr1_t own[4] = {values[row].x, values[row].y, values[row].z, values[row].w};
            staged_values[slot] = own[k];
#else
            places[k] = slot + distances[positions[k] >> shift];
#endif
        }
#if !WITH_VALUES
        if (first_in_row(tile, row) < count)
            *(__global uint4*)(companions + first_in_row(tile, row)) =
                (uint4)(places[0], places[1], places[2], places[3]);
#endif
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint slot = item_id(), end = starts[last_bin] + counts[last_bin]; slot < end; slot += GROUP_SIZE) {
        const uint place = slot + distances[staged[slot] >> shift];
        binned[place] = staged[slot];
#if WITH_VALUES
        companions[place] = staged_values[slot];
#endif
    }
}

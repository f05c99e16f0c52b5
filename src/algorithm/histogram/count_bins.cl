// Counts the elements of an expression in bins, one tile per group. The CPU shape has groups of one.
//
// With BY_ORDER, bins are 2^shift numbers from `order_of` wide, and start at `lowest`. With BY_EDGES they are
// those of floating_bins.cl. Otherwise an element is its own bin. Elements outside all bins are not counted.
// With IN_LOCAL a group counts in `table` first.

#if BY_EDGES
#define RULE_PARAMETERS EDGE_PARAMETERS
#else
#define RULE_PARAMETERS ulong flip, ulong lowest, uint shift
#endif

#if BY_EDGES
#define BIN_OF(value) floating_bin(value, bins, EDGE_ARGUMENTS)
#elif BY_ORDER
#define BIN_OF(value) ((order_of(EXPR_JOIN(as_, bits_t)(value), (word_t)flip) - (word_t)lowest) >> shift)
#else
#define BIN_OF(value) (value)
#endif

/// A piece has at most 2^31 elements, so only the low halves of the 64-bit counts change.
#ifdef __ENDIAN_LITTLE__
#define LOW_HALF(counts, bin) ((__global uint*)((counts) + (bin)))
#else
#define LOW_HALF(counts, bin) ((__global uint*)((counts) + (bin)) + 1)
#endif

INLINE void add_one(ulong bin, uint bins, __global ulong* counts, __local uint* table) {
    if (bin >= bins) return;
#if !IN_LOCAL
    atomic_inc(LOW_HALF(counts, bin));
#elif GROUP_SIZE > 1
    atomic_inc(table + (uint)bin);
#else
    ++table[bin];
#endif
}

GROUP_KERNEL void count_bins(uint size, uint tile_size, uint bins, __global ulong* counts,
                             __local uint* table, RULE_PARAMETERS, EXPR_PARAMETERS) {
    const uint item = get_local_id(0);
    const uint begin = get_group_id(0) * tile_size, end = begin + min(size - begin, tile_size);
#if IN_LOCAL
    for (uint bin = item; bin < bins; bin += GROUP_SIZE) table[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    uint step = begin;
    for (; end - step >= GROUP_SIZE * ROWS * 4; step += GROUP_SIZE * ROWS * 4) {
        expr0_t values[ROWS * 4];
#pragma unroll
        for (uint row = 0; row < ROWS; ++row)
            EXPR0_LOAD(step + (row * GROUP_SIZE + item) * 4, values + row * 4);
#pragma unroll
        for (uint k = 0; k < ROWS * 4; ++k) add_one(BIN_OF(values[k]), bins, counts, table);
    }
    for (uint i = step + item; i < end; i += GROUP_SIZE) add_one(BIN_OF(EXPR0(i)), bins, counts, table);
#if IN_LOCAL
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = item; bin < bins; bin += GROUP_SIZE)
        if (table[bin] != 0) atomic_add(LOW_HALF(counts, bin), table[bin]);
#endif
}

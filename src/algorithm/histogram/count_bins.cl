// Counts the elements of an expression in bins, one tile per group. The CPU shape has groups of one.
//
// With BY_ORDER, bins are 2^shift numbers from `order_of` wide, and start at `lowest`. With BY_EDGES they are
// those of floating_bins.cl, and with BY_SCALE those of `scaled_edges`. Otherwise an element is its own bin.
// Elements outside all bins are not counted. With IN_LOCAL a group counts in `table` first.

#if BY_EDGES
#define RULE_PARAMETERS EDGE_PARAMETERS
#define BIN_OF(value) floating_bin(value, bins, EDGE_ARGUMENTS)
#elif BY_SCALE
#define RULE_PARAMETERS ulong first, ulong span, ulong factor, ulong offset, uint shift
#define BIN_OF(value) scaled_bin(value, first, span, factor, offset, shift)

INLINE uint scaled_bin(expr0_t value, RULE_PARAMETERS) {
    const ulong beyond = sizeof value == 8 ? (ulong)value - first : (uint)value - (uint)first;
    const bool is_within = sizeof value == 8 ? beyond <= span : (uint)beyond <= (uint)span;
    return is_within ? (uint)((beyond * factor + offset) >> 32) >> (shift - 32) : UINT_MAX;
}
#else
#define RULE_PARAMETERS ulong flip, ulong lowest, uint shift
#if BY_ORDER
#define BIN_OF(value) ((order_of(EXPR_JOIN(as_, bits_t)(value), (word_t)flip) - (word_t)lowest) >> shift)
#else
#define BIN_OF(value) (value)
#endif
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

/// Comes first, unless a single group counts in its table, or ON_BOARD.
GROUP_KERNEL void clear_counts(uint bins, uint tile_size, __global ulong* counts) {
    const uint begin = get_group_id(0) * tile_size, end = begin + min(bins - begin, tile_size);
    for (uint bin = begin + item_id(); bin < end; bin += GROUP_SIZE) counts[bin] = 0;
}

// With BY_BYTE a group first counts each of the 256 values, and finds only their bins.
#if BY_BYTE
#define COUNT(value) atomic_inc(of_bytes + as_uchar(value))
#else
#define COUNT(value) add_one(BIN_OF(value), bins, counts, table)
#endif

#define ROW_SIZE (GROUP_SIZE * EXPR_WIDTH)

#if ON_BOARD
/// The groups add up their tables among the notice board's counters, and the last one takes the sums off it.
INLINE void add_on_board(__global uint* board, __global ulong* counts, uint bins, __local const uint* table,
                         __local uint* is_last) {
    const bool is_alone = get_num_groups(0) == 1;
    for (uint bin = item_id(); bin < bins && !is_alone; bin += GROUP_SIZE)
        if (table[bin] != 0) atomic_add(board + FIRST_BIN_WORD + bin, table[bin]);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (item_id() == 0) {
        fence_among_groups();
        *is_last = is_alone || atomic_inc(board) == get_num_groups(0) - 1;
        if (*is_last && !is_alone) *board = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (uint bin = item_id(); bin < bins && *is_last; bin += GROUP_SIZE)
        counts[bin] = is_alone ? table[bin] : atomic_xchg(board + FIRST_BIN_WORD + bin, 0);
}
#endif

GROUP_KERNEL void count_bins(BELL_PARAMETERS, __global uint* board, uint size, uint tile_size, uint bins,
                             __global ulong* counts, __local uint* table, RULE_PARAMETERS, EXPR_PARAMETERS) {
    const uint item = item_id();
    const uint begin = get_group_id(0) * tile_size, end = begin + min(size - begin, tile_size);
#if BY_BYTE
    __local uint of_bytes[256];
    for (uint byte = item; byte < 256; byte += GROUP_SIZE) of_bytes[byte] = 0;
#endif
#if IN_LOCAL
    for (uint bin = item; bin < bins; bin += GROUP_SIZE) table[bin] = 0;
    group_sync();
#endif
    const uint vectors_end = end - end % EXPR_WIDTH;
    for (uint step = begin + item * EXPR_WIDTH; step < vectors_end; step += ROWS * ROW_SIZE) {
        expr0_t values[ROWS][EXPR_WIDTH];
#pragma unroll
        for (uint row = 0; row < ROWS; ++row)
            EXPR0_LOAD(min(step + row * ROW_SIZE, vectors_end - EXPR_WIDTH), values[row]);
#pragma unroll
        for (uint row = 0; row < ROWS; ++row) {
            if (step + row * ROW_SIZE >= vectors_end) continue;
#pragma unroll
            for (uint k = 0; k < EXPR_WIDTH; ++k) COUNT(values[row][k]);
        }
    }
    for (uint i = vectors_end + item; i < end; i += GROUP_SIZE) COUNT(EXPR0(i));
#if BY_BYTE
    group_sync();
    for (uint byte = item; byte < 256; byte += GROUP_SIZE) {
        const ulong bin = BIN_OF((expr0_t)byte);
        if (bin < bins) atomic_add(table + (uint)bin, of_bytes[byte]);
    }
#endif
#if ON_BOARD
    __local uint is_last;
    group_sync();
    add_on_board(board, counts, bins, table, &is_last);
#elif IN_LOCAL
    group_sync();
    for (uint bin = item; bin < bins; bin += GROUP_SIZE) {
        if (get_num_groups(0) == 1)
            counts[bin] = table[bin];
        else if (table[bin] != 0)
            atomic_add(LOW_HALF(counts, bin), table[bin]);
    }
#endif
    RING_BELL(false);
}

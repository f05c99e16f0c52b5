// The GPU shape of a selection. A tile's kept values are packed in local memory first, so that neighbouring
// work-items write neighbouring elements.

#define VECTORS (GROUP_SIZE * ROWS)
#define TILE_SIZE (VECTORS * EXPR_WIDTH)
#define closing_item(size) (GROUP_SIZE - 1)

typedef struct {
    expr0_t packed[TILE_SIZE]; ///< With KEEP_REST, the others follow the kept ones.
    ushort counts[VECTORS];    ///< First of each vector's kept values, and then of those before it.
    summary items[GROUP_SIZE];
    summary warps[WARPS];
    uint kept;
} tile_space;

typedef struct {
    uint begin, size;
    expr0_t values[ROWS][EXPR_WIDTH];
    uint kept[ROWS]; ///< A bit for each of those.
} tile_share;

/// Past the end it repeats the last vector, so that every load can start at once.
INLINE void load_rows(tile_share* tile, OWN_PARAMETERS) {
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
        const uint first = (row * GROUP_SIZE + item_id()) * EXPR_WIDTH;
        const uint i = tile->begin + min(first, tile->size - EXPR_WIDTH);
        EXPR0_LOAD(i, tile->values[row]);
#if RUN_HEADS
        uint kept = keeps(i, tile->values[row][0], OWN_ARGUMENTS);
#pragma unroll
        for (uint k = 1; k < EXPR_WIDTH; ++k)
            kept |= (uint)KEYS_DIFFER(tile->values[row][k], tile->values[row][k - 1]) << k;
#else
        uchar conditions[EXPR_WIDTH];
        EXPR1_LOAD(i, conditions);
        uint kept = 0;
#pragma unroll
        for (uint k = 0; k < EXPR_WIDTH; ++k) kept |= (uint)conditions[k] << k;
#endif
        tile->kept[row] = first < tile->size ? kept : 0;
    }
}

INLINE void summarise_tile(summary* total, tile_share* tile, __local tile_space* space, OWN_PARAMETERS) {
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) tile->kept[row] = 0;
    if (tile->size != 0) load_rows(tile, OWN_ARGUMENTS);
#pragma unroll
    for (uint row = 0; row < ROWS; ++row)
        space->counts[row * GROUP_SIZE + item_id()] = popcount(tile->kept[row]);
    group_sync();

    __local ushort* const neighbours = space->counts + item_id() * ROWS;
    total->count = 0;
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) total->count += neighbours[row];
    scan_group(total, GROUP_SIZE, space->items, space->warps, JOIN_ARGUMENTS);
    if (item_id() == GROUP_SIZE - 1) space->kept = total->count;
    uint before = total->count;
#pragma unroll
    for (uint row = ROWS; row-- != 0;) neighbours[row] = before -= neighbours[row];
}

INLINE void prepare_tile(const tile_share* tile, __local tile_space* space) {
    group_sync();
    const uint kept_in_tile = space->kept;
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
        const uint vector = row * GROUP_SIZE + item_id();
        uint next = space->counts[vector];
#pragma unroll
        for (uint k = 0; k < EXPR_WIDTH; ++k) {
            const uint is_kept = tile->kept[row] >> k & 1;
            if (is_kept || KEEP_REST)
                space->packed[is_kept ? next : kept_in_tile + vector * EXPR_WIDTH + k - next] =
                    tile->values[row][k];
            next += is_kept;
        }
    }
}

/// Writes the elements from `begin` to `end` of `to`. Each warp's first is at a multiple of 32.
INLINE void write_packed(__local const expr0_t* from, __global expr0_t* to, uint begin, uint end) {
    const uint first = begin - begin % 32 + item_id();
#pragma unroll 4
    for (uint i = first < begin ? first + GROUP_SIZE : first; i < end; i += GROUP_SIZE)
        to[i] = from[i - begin];
}

INLINE void finish_tile(const prefix* before, const tile_share* tile, __local tile_space* space,
                        OWN_PARAMETERS) {
    const uint kept = space->kept, begin = KEPT_BEFORE(before, tile->begin), end = begin + kept;
#if KEEP_REST
    write_packed(space->packed, out, begin, end);
    write_packed(space->packed + kept, other, tile->begin - begin, tile->begin + tile->size - end);
#else
    const uint middle = clamp(few, begin, end);
    write_packed(space->packed, other, begin, middle);
    write_packed(space->packed + (middle - begin), out, middle, end);
#endif
}

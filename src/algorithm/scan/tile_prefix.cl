// Sums of sum_t over a warp, over a tile, and over all the tiles before it.
//
// A group takes a tile. Each of its warps takes ROWS consecutive rows, and each work-item four elements of a
// row. Without LOOK_BACK, `state` holds the sum before each tile, from earlier kernels. With it, `state`
// starts as zeros and the tiles tell each other their sums there: the decoupled look-back of Merrill and
// Garland.

#define ROW_SIZE (WARP_SIZE * 4)
#define TILE_SIZE (GROUP_SIZE * ROWS * 4)

typedef struct {
    warp_space warps;
    sum_t warp_totals[WARPS];
    sum_t before_tile;
    uint tile;
} prefix_space;

DEFINE_WARP_READ(warp_read_sum, sum_t)

/// The sum of the values of the warp's work-items before this one. `total` gets that of the warp.
INLINE sum_t warp_prefix(sum_t value, sum_t* total, __local warp_space* space) {
#if USE_PTX
#pragma unroll
    for (uint distance = 1; distance < WARP_SIZE; distance *= 2) {
        const sum_t earlier = warp_read_sum(value, warp_item_id() - distance, space);
        if (warp_item_id() >= distance) value += earlier;
    }
    *total = warp_read_sum(value, WARP_SIZE - 1, space);
    const sum_t before = warp_read_sum(value, warp_item_id() - 1, space);
    return warp_item_id() == 0 ? NO_SUM : before;
#else
    // One exchange and a longer loop: five exchanges would cost ten barriers.
    __local sum_t* values = (__local sum_t*)space->slots + warp_id() * WARP_SIZE;
    values[warp_item_id()] = value;
    warp_sync();
    sum_t before = NO_SUM, all = NO_SUM;
    for (uint warp_item = 0; warp_item < WARP_SIZE; ++warp_item) {
        if (warp_item == warp_item_id()) before = all;
        all += values[warp_item];
    }
    warp_sync();
    *total = all;
    return before;
#endif
}

/// The sum of the totals of the warps before this one. `total` gets that of all warps.
INLINE sum_t group_prefix(sum_t warp_total, sum_t* total, __local prefix_space* space) {
    if (warp_item_id() == 0) space->warp_totals[warp_id()] = warp_total;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum_t before = NO_SUM, all = NO_SUM;
    for (uint warp = 0; warp < WARPS; ++warp) {
        if (warp == warp_id()) before = all;
        all += space->warp_totals[warp];
    }
    *total = all;
    return before;
}

/// The index of this work-item's first element in `tile`.
INLINE uint first_of_item(uint tile) {
    return tile * TILE_SIZE + (warp_id() * ROWS * ROW_SIZE + warp_item_id() * 4);
}

/// Adds up one value from each work-item into this group's element of `totals`.
INLINE void store_tile_total(sum_t value, __global sum_t* totals, __local prefix_space* space) {
    sum_t warp_total, total;
    warp_prefix(value, &warp_total, &space->warps);
    group_prefix(warp_total, &total, space);
    if (item_id() == 0) totals[get_group_id(0)] = total;
}

#if LOOK_BACK

// state[0] hands out tiles. After it each tile has one word per 4 bytes of sum_t. A word holds those bytes
// and their meaning, so it needs no fence. Tiles are SPACING times that far apart, to spread the traffic.
//
// Say tiles 0 to 3 have the sums 5, 6, 7 and 8. Tile 3 publishes `of_tile` 8 and looks back. It finds
// `of_tile` 7 in tile 2 and goes on, waits while tile 1 is `not_ready`, and stops there on reading
// `up_to_tile` 11. So 18 come before it, and it publishes `up_to_tile` 26.
enum { not_ready, of_tile, up_to_tile };
#define WORDS (sizeof(sum_t) / 4)

typedef union {
    sum_t sum;
    uint halves[2];
} sum_box;

// The work-items that look back, each at another tile. Barriers cannot serve one warp alone, so without PTX
// one work-item does it.
#define LOOK_BACK_WIDTH (USE_PTX ? WARP_SIZE : 1)

INLINE void publish(__global ulong* state, uint tile, uint meaning, sum_t sum) {
    const sum_box box = {sum};
    for (uint word = 0; word < WORDS; ++word)
        store_shared_long(state + SPACING * (1 + tile * WORDS) + word,
                          (ulong)meaning << 32 | box.halves[word]);
}

/// Waits until `tile` has published a sum, and returns its meaning.
INLINE uint await(__global ulong* state, uint tile, sum_t* sum) {
    for (;;) {
        const ulong low = load_shared_long(state + SPACING * (1 + tile * WORDS));
        const ulong high = WORDS == 1 ? low : load_shared_long(state + SPACING * (1 + tile * WORDS) + 1);
        sum_box box;
        box.halves[0] = (uint)low;
        box.halves[1] = (uint)high;
        *sum = box.sum;
        if (low >> 32 != not_ready && low >> 32 == high >> 32) return low >> 32;
    }
}

#if PAIRWISE

// A floating sum that went from tile to tile would be rounded at each. So the 30 bits that its meaning leaves
// free tell what the rounding lost: they are the leading bits of that number.
#define MEANING_BITS 3u

INLINE sum_t look_back(__global ulong* state, uint tile, sum_t total, __local warp_space* space) {
    if (warp_item_id() == 0) publish(state, tile, of_tile, total);
    sum_t distant = NO_SUM, nearby = NO_SUM;
    uint finished = 0;
    for (int other = (int)tile - 1 - (int)warp_item_id(); finished == 0; other -= LOOK_BACK_WIDTH) {
        sum_t sum = NO_SUM;
        const uint meaning = other < 0 ? up_to_tile | 1u << 31 : await(state, other, &sum);
        finished = (meaning & MEANING_BITS) == up_to_tile;
        if (finished) {
            sum_box lost = {0};
            lost.halves[WORDS - 1] = meaning & ~MEANING_BITS;
            distant = sum;
            sum = lost.sum;
        }
#if USE_PTX
        finished = ptx_ballot(finished);
        warp_prefix((finished & warp_items_before()) == 0 ? sum : NO_SUM, &sum, space);
#endif
        nearby += sum;
    }
#if USE_PTX
    distant = warp_read_sum(distant, 31 - clz(finished & (0u - finished)), space);
#endif
    const sum_t rest = nearby + total, all = distant + rest, missing = rest - (all - distant);
    const sum_box lost = {isfinite(missing) ? missing : NO_SUM};
    if (warp_item_id() == 0) publish(state, tile, up_to_tile | (lost.halves[WORDS - 1] & ~MEANING_BITS), all);
    return distant + nearby;
}

#else

INLINE sum_t look_back(__global ulong* state, uint tile, sum_t total, __local warp_space* space) {
    if (warp_item_id() == 0) publish(state, tile, of_tile, total);
    sum_t before = NO_SUM;
    uint finished = 0;
    for (int other = (int)tile - 1 - (int)warp_item_id(); finished == 0; other -= LOOK_BACK_WIDTH) {
        sum_t sum = NO_SUM;
        finished = other < 0 || await(state, other, &sum) == up_to_tile;
#if USE_PTX
        finished = ptx_ballot(finished);
        warp_prefix((finished & warp_items_before()) == 0 ? sum : NO_SUM, &sum, space);
#endif
        before += sum;
    }
    if (warp_item_id() == 0) publish(state, tile, up_to_tile, before + total);
    return before;
}

#endif
#endif

/// The tile of this group. A lone group needs no `state`.
INLINE uint claim_tile(__global ulong* state, __local prefix_space* space) {
#if LOOK_BACK
    // Tiles go out in the order in which groups start, so a group only ever waits for running ones.
    if (item_id() == 0) space->tile = get_num_groups(0) == 1 ? 0 : atomic_inc((__global uint*)state);
    barrier(CLK_LOCAL_MEM_FENCE);
    return space->tile;
#else
    return (uint)get_group_id(0);
#endif
}

/// The sum of everything before this warp's rows, given the sum of those rows.
INLINE sum_t sum_before_warp(sum_t warp_total, uint tile, __global ulong* state,
                             __local prefix_space* space) {
    sum_t total;
    const sum_t in_tile = group_prefix(warp_total, &total, space);
#if LOOK_BACK
    if (item_id() < LOOK_BACK_WIDTH) {
        const sum_t before = get_num_groups(0) == 1 ? NO_SUM : look_back(state, tile, total, &space->warps);
        if (item_id() == 0) space->before_tile = before;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return space->before_tile + in_tile;
#else
    return (tile == 0 ? NO_SUM : ((__global sum_t*)state)[tile]) + in_tile;
#endif
}

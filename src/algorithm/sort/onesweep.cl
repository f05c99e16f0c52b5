// The radix sort for GPUs whose groups may wait for each other: Onesweep, by Adinets and Merrill. One kernel
// counts the digits of all passes, and then each pass reads and writes the keys only once.
//
// `starts` begins as zeros. It has two rows of DIGITS for each pass, and after them a counter that hands out
// tiles. A pass may take several launches; each reads where its digits start from one row, and leaves that
// for the next launch in the other.
//
// `reports` has a row of DIGITS for each tile of a launch. A word is a count of 28 bits under a tag: `tag` if
// it counts the tile alone, and `tag + 1` if also the launch's earlier tiles. Neighbouring launches have
// different tags, so nothing is cleared between them.

#define COUNT_BITS 28

/// Counts the digits of all passes into the first row of each, and clears `reports`.
__kernel void count_all_digits(__global const bits_t* keys, ulong size, word_t flip,
                               __global position_t* starts, __global uint* reports, uint report_words) {
    __local uint counts[PASSES * DIGITS];
    for (uint i = item_id(); i < PASSES * DIGITS; i += get_local_size(0)) counts[i] = 0;
    for (uint i = get_global_id(0); i < report_words; i += get_global_size(0)) reports[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    typedef union {
        uint4 vector;
        bits_t keys[16 / PASSES];
    } key_box;
    const ulong boxes = size / (16 / PASSES), step = get_global_size(0);
    ulong i = get_global_id(0);
    key_box next;
    if (i < boxes) next.vector = ((__global const uint4*)keys)[i];
    for (; i < boxes; i += step) {
        const key_box box = next;
        if (i + step < boxes) next.vector = ((__global const uint4*)keys)[i + step];
#pragma unroll
        for (uint k = 0; k < 16 / PASSES; ++k) {
#pragma unroll
            for (uint pass = 0; pass < PASSES; ++pass)
                atomic_inc(&counts[pass * DIGITS + digit_of(box.keys[k], flip, pass)]);
        }
    }
    const ulong left_over = boxes * (16 / PASSES) + get_global_id(0);
    if (left_over < size)
        for (uint pass = 0; pass < PASSES; ++pass)
            atomic_inc(&counts[pass * DIGITS + digit_of(keys[left_over], flip, pass)]);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bin = item_id(); bin < PASSES * DIGITS; bin += get_local_size(0)) {
        const uint count = counts[bin];
        if (count != 0) atomic_add(starts + bin / DIGITS * 2 * DIGITS + bin % DIGITS, count);
    }
}

/// Turns the counts into starts. One group per pass.
GROUP_KERNEL void start_digits(__global position_t* starts) {
    __local sort_space space;
    starts += get_group_id(0) * 2 * DIGITS + item_id();
    const position_t start = digit_prefix(owns_digit() ? *starts : 0, &space);
    if (owns_digit()) *starts = start;
}

/// How many keys with this work-item's digit the tiles before `tile` have. `reports` points into its column.
INLINE uint count_in_earlier_tiles(__global uint* reports, uint tile, uint tag) {
    uint before = 0;
    for (int other = (int)tile - 1; other >= 0;) {
        const uint word = load_shared(reports + other * DIGITS) - (tag << COUNT_BITS);
        if (word >> COUNT_BITS > 1) continue;
        before += word % (1u << COUNT_BITS);
        other = word >> COUNT_BITS == 1 ? -1 : other - 1;
    }
    return before;
}

/// One launch of a pass, over the tiles from key `begin` on. Earlier launches took `tickets` tiles in all.
GROUP_KERNEL void sweep(PASS_PARAMETERS, ulong begin, __global position_t* starts, uint row,
                        __global uint* reports, uint tag, uint tickets) {
    __local sort_space space;
    // Tiles go out in the order in which groups start, so a group only ever waits for running ones.
    if (item_id() == 0) space.tile = atomic_inc((__global uint*)(starts + PASSES * 2 * DIGITS)) - tickets;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint index = space.tile;

    tile_share tile;
    tile.begin = begin + (ulong)index * TILE_SIZE;
    count_tile(&tile, &space, PASS_ARGUMENTS);
    reports += item_id();
    if (owns_digit())
        store_shared(reports + index * DIGITS, (tag + (index == 0)) << COUNT_BITS | tile.digit_count);
    place_keys_in_tile(&tile, &space);
    stage_first_keys(&tile, &space);

    position_t start = 0;
    if (owns_digit()) {
        starts += pass * 2 * DIGITS + item_id();
        start = starts[row * DIGITS];
        const uint before = count_in_earlier_tiles(reports, index, tag);
        store_shared(reports + index * DIGITS, (tag + 1) << COUNT_BITS | (before + tile.digit_count));
        start += before;
        if (index == get_num_groups(0) - 1) starts[(1 - row) * DIGITS] = start + tile.digit_count;
    }

    write_tile(&tile, start, &space, PASS_ARGUMENTS);
}

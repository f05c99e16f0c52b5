// The radix sort for GPUs: Onesweep, by Adinets and Merrill. One kernel counts the digits of all passes, and
// then each pass reads and writes the keys only once.
//
// `starts` has two rows of DIGITS for each pass, and after them a counter that hands out tiles. A pass may
// take several launches; each reads where its digits start from one row, and leaves that for the next launch
// in the other.
//
// `reports` has a row of DIGITS for each tile of a launch. A word is a count of 28 bits under a tag: `tag` if
// it counts the tile alone, and `tag + 1` if also the launch's earlier tiles. Neighbouring launches have
// different tags, so nothing is cleared between them.

#define COUNT_BITS 28
#define BOX_KEYS (16 / (uint)sizeof(bits_t))

/// The counts of all passes are added up among the notice board's counters.
#define BOARD_COUNTS(board) ((board) + COUNTER_WORDS - PASSES * DIGITS)

INLINE void count_digits(word_t order, __local uint* counts) {
#pragma unroll
    for (uint pass = 0; pass < PASSES; ++pass)
        atomic_inc(counts + pass * DIGITS + (uint)(order >> pass * DIGIT_BITS) % DIGITS);
}

INLINE word_t key_in_box(uint4 box, uint k) {
    const uint words[4] = {box.x, box.y, box.z, box.w};
    if (sizeof(bits_t) == 8) return as_ulong((uint2)(words[k * 2 % 4], words[k * 2 % 4 + 1]));
    const uint word = words[k * sizeof(bits_t) / 4];
    const uchar4 bytes = as_uchar4(word);
    const uchar each[4] = {bytes.x, bytes.y, bytes.z, bytes.w};
    return sizeof(bits_t) == 4   ? word
           : sizeof(bits_t) == 1 ? each[k % 4]
           : k % 2               ? as_ushort2(word).y
                                 : as_ushort2(word).x;
}

/// Also clears `reports`, and if there is `mail`, leaves a `key_survey` of each group there.
GROUP_KERNEL void count_all_digits(__global const bits_t* keys, uint size, word_t flip, __global uint* board,
                                   __global uint* reports, uint report_words, __global uchar* mail,
                                   uint mail_offset) {
    __local uint counts[PASSES * DIGITS], seen[3];
    const uint first = get_group_id(0) * GROUP_SIZE + item_id(), step = get_global_size(0);
    for (uint i = item_id(); i < PASSES * DIGITS; i += GROUP_SIZE) counts[i] = 0;
    if (item_id() < 3) seen[item_id()] = 0;
    for (uint i = first; i < report_words; i += step) reports[i] = 0;
    group_sync();

    const uint boxes = size / BOX_KEYS;
    word_t varying = 0;
    uint steps = 0;
    uint4 next_box;
    word_t next_earlier;
    if (first < boxes) {
        next_box = ((__global const uint4*)keys)[first];
        next_earlier = keys[max(first * BOX_KEYS, 1u) - 1];
    }
    for (uint i = first; i < boxes; i += step) {
        const uint4 box = next_box;
        word_t earlier = order_of(next_earlier, flip);
        if (i + step < boxes) {
            next_box = ((__global const uint4*)keys)[i + step];
            next_earlier = keys[(i + step) * BOX_KEYS - 1];
        }
#pragma unroll
        for (uint k = 0; k < BOX_KEYS; ++k) {
            const word_t order = order_of(key_in_box(box, k), flip);
            count_digits(order, counts);
            if (mail != 0 && (k != 0 || i != 0)) survey_step(&varying, &steps, earlier, order);
            earlier = order;
        }
    }
    const uint left_over = boxes * BOX_KEYS + first;
    if (left_over < size) {
        const word_t order = order_of(keys[left_over], flip);
        count_digits(order, counts);
        if (left_over != 0) survey_step(&varying, &steps, order_of(keys[left_over - 1], flip), order);
    }
    if (mail != 0) {
        atomic_or(seen, steps);
        atomic_or(seen + 1, (uint)varying);
        if (sizeof(bits_t) == 8) atomic_or(seen + 2, (uint)((ulong)varying >> 32));
    }
    group_sync();

    for (uint i = item_id(); i < PASSES * DIGITS; i += GROUP_SIZE)
        if (counts[i] != 0) atomic_add(BOARD_COUNTS(board) + i, counts[i]);
    if (mail != 0 && item_id() == 0) {
        const key_survey all = {(ulong)seen[2] << 32 | seen[1], seen[0]};
        ((__global key_survey*)(mail + mail_offset))[get_group_id(0)] = all;
    }
}

/// Takes the counts off the board, and turns them into starts. One group per pass.
GROUP_KERNEL void start_digits(BELL_PARAMETERS, __global uint* board, __global position_t* starts) {
    __local sort_space space;
    __global uint* const count = BOARD_COUNTS(board) + get_group_id(0) * DIGITS + item_id();
    const position_t start = digit_prefix(owns_digit() ? *count : 0, &space);
    if (owns_digit()) {
        starts[get_group_id(0) * 2 * DIGITS + item_id()] = start;
        *count = 0;
    }
    if (get_group_id(0) == 0 && item_id() == 0) starts[PASSES * 2 * DIGITS] = 0;
    RING_BELL(true); // The host then reads the survey that count_all_digits wrote.
}

/// Tiles that start together have long ways to look back.
#define TILES_AT_ONCE (ROWS <= 16 ? 8 : 4)

/// How many keys with this work-item's digit the tiles before `tile` have. `keys` are the launch's, and
/// `reports` points into the digit's column. A tile that does not report in time is counted here.
INLINE uint count_in_earlier_tiles(__global uint* reports, uint tile, uint tag, __global const bits_t* keys,
                                   word_t flip, uint pass) {
    uint before = 0, attempt = 0;
    for (int other = (int)tile - 1; other >= 0;) {
        uint words[TILES_AT_ONCE];
#pragma unroll
        for (int k = 0; k < TILES_AT_ONCE; ++k)
            words[k] = read_word(reports + max(other - k, 0) * DIGITS, attempt) - (tag << COUNT_BITS);
        bool goes_on = true;
#pragma unroll
        for (int k = 0; k < TILES_AT_ONCE; ++k) {
            goes_on = goes_on && other >= 0 && words[k] >> COUNT_BITS <= 1;
            before += goes_on ? words[k] % (1u << COUNT_BITS) : 0;
            other = !goes_on ? other : words[k] >> COUNT_BITS == 1 ? -1 : other - 1;
        }
        attempt = words[0] >> COUNT_BITS <= 1 ? 0 : attempt + 1;
        if (attempt != PATIENCE) continue;
#pragma unroll 1
        for (uint i = other * TILE_SIZE, end = i + TILE_SIZE; i < end; ++i)
            before += digit_of(keys[i], flip, pass) == item_id();
        --other;
        attempt = 0;
    }
    return before;
}

/// One launch of a pass, over the tiles from key `begin` on.
GROUP_KERNEL void sweep(BELL_PARAMETERS, PASS_PARAMETERS, uint begin, __global position_t* starts, uint row,
                        __global uint* reports, uint tag) {
    __local sort_space space;
    const uint index = claim_tile(starts + PASSES * 2 * DIGITS, &space.claimed);

    tile_share tile;
    tile.begin = begin + index * TILE_SIZE;
    count_tile(&tile, &space, PASS_ARGUMENTS);
    reports += item_id();
    if (owns_digit() && !is_stalled(index))
        write_word(reports + index * DIGITS, (tag + (index == 0)) << COUNT_BITS | tile.digit_count);
    place_keys_in_tile(&tile, &space);
    stage_first_keys(&tile, &space);

    position_t start = 0;
    if (owns_digit()) {
        starts += pass * 2 * DIGITS + item_id();
        start = starts[row * DIGITS];
        const uint before = count_in_earlier_tiles(reports, index, tag, keys + begin, flip, pass);
        if (!is_stalled(index))
            write_word(reports + index * DIGITS, (tag + 1) << COUNT_BITS | (before + tile.digit_count));
        start += before;
        if (index == get_num_groups(0) - 1) starts[(1 - row) * DIGITS] = start + tile.digit_count;
        // After a failed command the counts may be anything, and the writes must still stay in the buffer.
        start = min(start, size - min(tile.digit_count, sub_sat(tile.size, tile.digit_place)));
    }

    write_tile(&tile, start, &space, PASS_ARGUMENTS);
    RING_BELL(false);
}

#if SPELLS_OUT
/// The whole sort of bytes, which their counts describe. A work-item writes 16 at a time.
GROUP_KERNEL void spell_out(BELL_PARAMETERS, __global uchar* keys, uint size, word_t flip,
                            __global const position_t* starts) {
    __local position_t own_starts[DIGITS + 1];
    if (owns_digit()) own_starts[item_id()] = starts[item_id()];
    if (item_id() == 0) own_starts[DIGITS] = UINT_MAX;
    group_sync();
    for (uint first = (get_group_id(0) * GROUP_SIZE + item_id()) * 16; first < size;
         first += get_global_size(0) * 16) {
        uint digit = 0;
#pragma unroll
        for (uint distance = DIGITS / 2; distance != 0; distance /= 2)
            if (own_starts[digit + distance] <= first) digit += distance;
        if (first + 16 <= min(own_starts[digit + 1], size)) {
            *(__global uint4*)(keys + first) = (uint4)((uchar)(digit ^ flip) * 0x01010101u);
            continue;
        }
        for (uint i = first; i < min(first + 16, size); ++i) {
            while (own_starts[digit + 1] <= i) ++digit;
            keys[i] = digit ^ flip;
        }
    }
    RING_BELL(false);
}
#endif

// Orders one tile of keys by a digit, so that they reach global memory in long runs. The length of those
// runs decides the speed. So a tile is as large as the registers allow, and passes through local memory
// in rounds of STAGE_BYTES.
//
// Each warp takes ROWS consecutive rows of WARP_SIZE keys. The first DIGITS work-items also each look after
// one digit. The steps are count_tile, place_keys_in_tile and write_tile; before the last, the caller finds
// out where in the output the tile's keys of each digit go.

#define TILE_SIZE (GROUP_SIZE * ROWS)
#define WIDEST (sizeof(bits_t) > sizeof(payload_t) ? sizeof(bits_t) : sizeof(payload_t))
#define ROUNDS ((uint)((ROWS - 1) / (STAGE_BYTES / GROUP_SIZE / WIDEST) + 1))
#define ROUND_SIZE (((ROWS - 1) / ROUNDS + 1) * GROUP_SIZE)
#define STEPS (ROUND_SIZE / GROUP_SIZE)

typedef struct {
    union {
        struct {
            uint counts[WARPS][DIGITS];
            uint peers[USE_PTX ? 1 : WARPS][DIGITS];
        };
        bits_t keys[ROUND_SIZE];
        payload_t values[ROUND_SIZE];
    };
    union {
        summary items[GROUP_SIZE];
        position_t shifts[DIGITS]; ///< From a place in the ordered tile to a place in the output.
    };
    summary warps[WARPS];
    uint claimed;
} sort_space;

/// What a work-item holds of a tile.
typedef struct {
    uint begin, size;
    word_t keys[ROWS];
    uint places[ROWS]; ///< First where each key's counter is, and then its place in the ordered tile.
    uint digit_count;  ///< The tile's keys with this work-item's digit.
    uint digit_place;  ///< Where they start in the ordered tile.
} tile_share;

/// The word `offset` bytes into a table. One register then serves a key both as its digit and as an address.
#define AT(table, offset) ((__local uint*)((__local char*)(table) + (offset)))

/// Hides how `value` was made. The compiler would else keep its ingredients, in a register each.
INLINE uint opaque(uint value) {
#if USE_PTX
    __asm__ volatile("" : "+r"(value));
#else
    if (ROUNDS > 1) { // PoCL mistakes a branch for uniform when the rounds' tests are seen to be related.
        const volatile uint hidden = value;
        return hidden;
    }
#endif
    return value;
}

INLINE bool owns_digit(void) {
    return GROUP_SIZE == DIGITS || item_id() < DIGITS;
}

/// The sum of the counts of lower digits.
INLINE position_t digit_prefix(position_t count, __local sort_space* space) {
    summary through = {count};
    scan_group(&through, DIGITS, space->items, space->warps, JOIN_ARGUMENTS);
    return through.count - count;
}

/// Fills the private array `own` with this work-item's elements of `input`, and with `filler` past the end.
#define LOAD_ROWS(own, input, tile, filler)                                                                  \
    do {                                                                                                     \
        const uint first = warp_id() * ROWS * WARP_SIZE + warp_item_id();                                    \
        input += tile->begin + first;                                                                        \
        if (tile->size == TILE_SIZE) {                                                                       \
            _Pragma("unroll") for (uint row = 0; row < ROWS; ++row) own[row] = input[row * WARP_SIZE];       \
        } else {                                                                                             \
            _Pragma("unroll") for (uint row = 0; row < ROWS; ++row) own[row] =                               \
                first + row * WARP_SIZE < tile->size ? input[row * WARP_SIZE] : filler;                      \
        }                                                                                                    \
    } while (0)

/// Loads the tile and counts its digits. A short tile is filled up with keys that stay last.
INLINE void count_tile(tile_share* tile, __local sort_space* space, PASS_PARAMETERS) {
    tile->size = min(size - tile->begin, (uint)TILE_SIZE);
    LOAD_ROWS(tile->keys, keys, tile, (FLOAT_KEYS ? ALL_BITS : ALL_BITS ^ flip));

#pragma unroll
    for (uint digit = 0; digit < DIGITS; digit += WARP_SIZE) {
        space->counts[warp_id()][digit + warp_item_id()] = 0;
        if (!USE_PTX) space->peers[warp_id()][digit + warp_item_id()] = 0;
    }
    warp_sync();
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
        const uint digit = digit_of(tile->keys[row], flip, pass);
        tile->places[row] = opaque((warp_id() * DIGITS + digit) * sizeof(uint));
        atomic_inc(AT(space->counts, tile->places[row]));
    }
    group_sync();

    tile->digit_count = 0;
    if (owns_digit()) {
#pragma unroll
        for (uint warp = 0; warp < WARPS; ++warp) tile->digit_count += space->counts[warp][item_id()];
    }
}

/// A bit for each work-item of the warp that passes the same counter.
INLINE uint peers_of(uint offset, __local sort_space* space) {
#if USE_PTX
    // Eight votes are faster than match.any, whose time grows with the number of different digits.
    uint agreeing[8];
#pragma unroll
    for (uint bit = 0; bit < 8; ++bit)
        __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1;"
                         "  @!p not.b32 %0, %0; }"
                         : "=r"(agreeing[bit])
                         : "r"(offset & 4u << bit));
    uint peers = agreeing[0] & agreeing[1];
#pragma unroll
    for (uint bit = 2; bit < 8; bit += 2) // An `and` of three, which the compiler does not find.
        __asm__("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(peers) : "r"(agreeing[bit]), "r"(agreeing[bit + 1]));
    return peers;
#else
    atomic_xor(AT(space->peers, offset), 1u << warp_item_id());
    warp_sync();
    return *AT(space->peers, offset);
#endif
}

/// Gives each key its place: by digit, and else in the order in which they came.
INLINE void place_keys_in_tile(tile_share* tile, __local sort_space* space) {
    tile->digit_place = digit_prefix(tile->digit_count, space);
    if (owns_digit()) {
        uint place = tile->digit_place;
#pragma unroll
        for (uint warp = 0; warp < WARPS; ++warp) {
            const uint count = space->counts[warp][item_id()];
            space->counts[warp][item_id()] = place;
            place += count;
        }
    }
    group_sync();

#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
        const uint offset = tile->places[row], peers = peers_of(offset, space);
        tile->places[row] = *AT(space->counts, offset) + popcount(peers & warp_items_before());
        warp_sync();
        if (peers >> warp_item_id() == 1) {
            *AT(space->counts, offset) = tile->places[row] + 1;
            if (!USE_PTX) atomic_xor(AT(space->peers, offset), peers); // The next row may come before this.
        }
        if (USE_PTX) warp_sync();
    }
}

/// Puts those of `own` whose places belong to `round` into `stage`.
#define STAGE(stage, own, tile, round)                                                                       \
    do {                                                                                                     \
        group_sync();                                                                                        \
        _Pragma("unroll") for (uint row = 0; row < ROWS; ++row) {                                            \
            const uint slot = opaque(tile->places[row]) - round * ROUND_SIZE;                                \
            if (ROUNDS == 1 || slot < ROUND_SIZE) stage[slot] = own[row];                                    \
        }                                                                                                    \
    } while (0)

INLINE void stage_first_keys(const tile_share* tile, __local sort_space* space) {
    STAGE(space->keys, tile->keys, tile, 0);
}

/// The slot of the stage that this work-item looks at in `step`.
INLINE uint slot_in(uint step) {
    return step * GROUP_SIZE + item_id();
}

/// Whether that slot holds one of the tile's own keys in `round`. All that varies by step is a constant.
INLINE bool writes(const tile_share* tile, uint round, uint step) {
    return (int)(step * GROUP_SIZE) <
           min((int)ROUND_SIZE, (int)(tile->size - round * ROUND_SIZE)) - (int)item_id();
}

/// Writes the ordered keys, and their values. `start` is where those with this work-item's digit go.
INLINE void write_tile(const tile_share* tile, position_t start, __local sort_space* space, PASS_PARAMETERS) {
    if (owns_digit()) space->shifts[item_id()] = start - tile->digit_place;
    uint digits[ROUNDS][(STEPS + 3) / 4] = {{0}};
#pragma unroll
    for (uint round = 0; round < ROUNDS; ++round) {
        if (round != 0) STAGE(space->keys, tile->keys, tile, round);
        group_sync();
#pragma unroll
        for (uint step = 0; step < STEPS; ++step) {
            const bits_t key = space->keys[slot_in(step)];
            const uint digit = digit_of(key, flip, pass);
            const position_t target = space->shifts[digit] + (round * ROUND_SIZE + slot_in(step));
            if (writes(tile, round, step)) keys_out[target] = key;
            if (HAS_VALUES) digits[round][step / 4] = opaque(digits[round][step / 4] | digit << step % 4 * 8);
        }
    }
#if HAS_VALUES
    payload_t own_values[ROWS];
    LOAD_ROWS(own_values, values, tile, 0);
#pragma unroll
    for (uint round = 0; round < ROUNDS; ++round) {
        STAGE(space->values, own_values, tile, round);
        group_sync();
#pragma unroll
        for (uint step = 0; step < STEPS; ++step) {
            const payload_t value = space->values[slot_in(step)];
            const uint digit = digits[round][step / 4] >> step % 4 * 8 & 255;
            const position_t target = space->shifts[digit] + (round * ROUND_SIZE + slot_in(step));
            if (writes(tile, round, step)) values_out[target] = value;
        }
    }
#endif
}

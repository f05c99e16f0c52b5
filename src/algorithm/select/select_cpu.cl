// The CPU shape of a selection: a work-item packs its tile in local memory, a vector at a time, and then
// copies that. `few` is 0. The host defines `place_t`, which is unsigned and as wide as an element.

#define TILE_SIZE tile_size
#define closing_item(size) 0u
#define prepare_tile(tile, space)
#define LINE (64 / (uint)sizeof(expr0_t))
#define AS_VECTOR(type, values) EXPR_JOIN(as_, VECTOR_OF(type))(values)

#if EXPR_WIDTH == 8
#define ONE_EARLIER s00123456
#define EIGHT_OF(flags) (flags)
#else
#define ONE_EARLIER s0012
#define EIGHT_OF(flags) (uchar8)(flags, (uchar4)0)
#endif

typedef struct {
    expr0_t kept[MOST_IN_TILE];
    expr0_t others[KEEP_REST ? MOST_IN_TILE : 1];
} tile_space;

typedef struct {
    uint begin, size, kept;
} tile_share;

// `pack` writes the values whose bit is set, and after them anything, up to the length of a vector.
#if defined(__AVX2__) && defined(__clang__) // OpenCL's own `shuffle` moves one value at a time.

/// For each byte, the places of its set bits as hexadecimal digits: 0x520 for binary 100101.
#define DIGIT(bits, k, later) ((later) * ((bits) >> k & 1 ? 16u : 1u) + ((bits) >> k & 1) * k)
#define FOUR_DIGITS(bits, a, b, c, d, later)                                                                 \
    DIGIT(bits, a, DIGIT(bits, b, DIGIT(bits, c, DIGIT(bits, d, later))))
#define PLACES_1(bits) FOUR_DIGITS(bits, 0, 1, 2, 3, FOUR_DIGITS(bits, 4, 5, 6, 7, 0))
#define PLACES_4(bits) PLACES_1(bits), PLACES_1(bits + 1), PLACES_1(bits + 2), PLACES_1(bits + 3)
#define PLACES_16(bits) PLACES_4(bits), PLACES_4(bits + 4), PLACES_4(bits + 8), PLACES_4(bits + 12)
#define PLACES_64(bits) PLACES_16(bits), PLACES_16(bits + 16), PLACES_16(bits + 32), PLACES_16(bits + 48)
__constant uint places_of_bits[256] = {PLACES_64(0), PLACES_64(64), PLACES_64(128), PLACES_64(192)};

INLINE void pack(expr0_vector values, uint bits, __local expr0_t* to) {
    const int8 places = as_int8((uint8)places_of_bits[bits] >> (uint8)(0, 4, 8, 12, 16, 20, 24, 28));
#if EXPR_WIDTH == 8
    const int8 words = convert_int8(AS_VECTOR(place_t, values));
    const VECTOR_OF(place_t) packed = CONVERT_VECTOR(place_t, __builtin_ia32_permvarsi256(words, places));
#else
    const int8 halves = 2 * places.s00112233 + (int8)(0, 1, 0, 1, 0, 1, 0, 1);
    const ulong4 packed = as_ulong4(__builtin_ia32_permvarsi256(as_int8(values), halves));
#endif
    STORE_VECTOR(AS_VECTOR(expr0_t, packed), to);
}

#else

/// A rejected value is stored too, and then overwritten: no branch to mispredict.
INLINE void pack(expr0_vector values, uint bits, __local expr0_t* to) {
    expr0_t each[EXPR_WIDTH];
    STORE_VECTOR(values, each);
#pragma unroll
    for (uint k = 0; k < EXPR_WIDTH; ++k) {
        *to = each[k];
        to += bits >> k & 1;
    }
}

#endif

/// Each flag is 0 or 1. The product's top byte gets one bit from each.
INLINE uint bits_of(VECTOR_OF(uchar) flags) {
#ifdef __ENDIAN_LITTLE__
    return as_ulong(EIGHT_OF(flags)) * 0x0102040810204080UL >> 56;
#else
    return as_ulong(EIGHT_OF(flags)) * 0x8040201008040201UL >> 56;
#endif
}

/// A bit for each of the `values` from element `i` on.
INLINE uint kept_among(uint i, expr0_vector values, OWN_PARAMETERS) {
#if RUN_HEADS
    const expr0_vector earlier = values.ONE_EARLIER;
    const VECTOR_OF(uchar) flags = CONVERT_VECTOR(uchar, KEYS_DIFFER(values, earlier)) & (uchar)1;
    return (bits_of(flags) & ~1u) | keeps(i, values.s0, OWN_ARGUMENTS);
#else
    return bits_of(EXPR1_VECTOR(i)) % (1u << EXPR_WIDTH); // A failed command may have left any bytes.
#endif
}

INLINE void summarise_tile(summary* total, tile_share* tile, __local tile_space* space, OWN_PARAMETERS) {
    size_t count = 0;
    for (uint first = 0; first < tile->size; first += EXPR_WIDTH) {
        EXPR_READ_AHEAD(tile->begin + first);
        const expr0_vector values = EXPR0_VECTOR(tile->begin + first);
        const uint kept = kept_among(tile->begin + first, values, OWN_ARGUMENTS);
        pack(values, kept, space->kept + count);
        if (KEEP_REST) pack(values, ~kept % (1u << EXPR_WIDTH), space->others + (first - count));
        count += popcount(kept);
    }
    total->count = tile->kept = count;
}

/// Whole lines of the cache go by vectors.
INLINE void write_packed(__local const expr0_t* from, __global expr0_t* to, uint begin, uint end) {
    size_t i = begin;
    for (; i < end && i % LINE != 0; ++i) to[i] = from[i - begin];
    for (; i + LINE <= end; i += LINE) {
#pragma unroll
        for (uint part = 0; part < 4; ++part)
            STREAM(as_uint4(vload16(part, (__local const uchar*)(from + (i - begin)))),
                   (__global uint4*)(to + i) + part);
    }
    for (; i < end; ++i) to[i] = from[i - begin];
}

INLINE void finish_tile(const prefix* before, const tile_share* tile, __local tile_space* space,
                        OWN_PARAMETERS) {
    const uint begin = KEPT_BEFORE(before, tile->begin), end = begin + tile->kept;
    write_packed(space->kept, out, begin, end);
    if (KEEP_REST) write_packed(space->others, other, tile->begin - begin, tile->begin + tile->size - end);
    finish_streaming();
}

// The CPU shape of a selection: a work-item packs its tile in local memory, and then copies that. `few` is 0.

#define TILE_SIZE tile_size
#define closing_item(size) 0u
#define prepare_tile(tile, space)
#define LINE (64 / (uint)sizeof(expr0_t))

typedef struct {
    expr0_t kept[MOST_IN_TILE];
    expr0_t others[KEEP_REST ? MOST_IN_TILE : 1];
} tile_space;

typedef struct {
    uint begin, size, kept;
} tile_share;

/// Every value is stored, and a rejected one is then overwritten: no branch to mispredict.
#define PACK(k)                                                                                              \
    do {                                                                                                     \
        const expr0_t value = EXPR0(tile->begin + (k));                                                      \
        const uint is_kept = keeps(tile->begin + (k), value, OWN_ARGUMENTS);                                 \
        space->kept[count] = value;                                                                          \
        if (KEEP_REST) space->others[(k) - count] = value;                                                   \
        count += is_kept;                                                                                    \
    } while (0)

INLINE void summarise_tile(summary* total, tile_share* tile, __local tile_space* space, OWN_PARAMETERS) {
    size_t count = 0;
    uint first = 0;
    for (; first + 16 <= tile->size; first += 16) {
        EXPR_READ_AHEAD(tile->begin + first);
#pragma unroll 4
        for (uint k = 0; k < 16; ++k) PACK(first + k);
    }
    for (; first < tile->size; ++first) PACK(first);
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

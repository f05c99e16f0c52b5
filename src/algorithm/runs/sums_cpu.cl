// The CPU shape of a scan whose operator is known to add numbers, which it does four at a time. The host
// defines sum_t and result_t: both are unsigned for integers, where overflow is defined, and sum_t has at
// least 32 bits.

#define TILE_SIZE tile_size
#define closing_item(size) 0u
#define prepare_tile(tile, space)

/// Only within a block are vectors added one after the other.
#define BLOCK (PAIRWISE ? 128u : tile->size)

/// Adding it changes nothing, not even the sign of a zero.
#define NO_SUM ((sum_t) - 0.0f)
#define PLUS(a, b) (a + b)
#define TERMS(i) CONVERT_VECTOR(sum_t, EXPR0_VECTOR(i))

typedef VECTOR_OF(sum_t) sum4_t;
typedef uint tile_space;

typedef struct {
    uint begin, size;
} tile_share;

/// The sum of `count` elements from `i` on, and of as many at each of the next three `gap`s.
INLINE sum_t sum_of_quarters(size_t i, uint count, size_t gap, OWN_PARAMETERS) {
    sum4_t sum = NO_SUM;
    for (const size_t end = i + count; i < end; i += 4)
        sum += (TERMS(i) + TERMS(i + gap)) + (TERMS(i + 2 * gap) + TERMS(i + 3 * gap));
    return (sum.x + sum.y) + (sum.z + sum.w);
}

/// A core's prefetcher brings four quarters in sooner than one stretch.
INLINE void summarise_tile(summary* total, const tile_share* tile, __local tile_space* space,
                           OWN_PARAMETERS) {
    const uint quarter = tile->size / 16 * 4;
    sum_t in_tile = NO_SUM, kept[PAIRWISE_ROOM];
    for (uint done = 0; done < quarter; done += BLOCK) {
        sum_t block = sum_of_quarters(tile->begin + done, min(quarter - done, BLOCK), quarter, OWN_ARGUMENTS);
        ADD_TERM(in_tile, block, done / BLOCK, kept, PLUS);
    }
    sum4_t rest = NO_SUM;
    for (uint done = 4 * quarter; done < tile->size; done += 4) rest += TERMS(tile->begin + done);
    total->value = (op_t)(in_tile + ((rest.x + rest.y) + (rest.z + rest.w)));
}

INLINE void finish_tile(const prefix* before, const tile_share* tile, __local tile_space* space,
                        OWN_PARAMETERS) {
    const sum_t before_tile =
        (mode & has_start ? (sum_t)start : NO_SUM) + (before->exists ? (sum_t)before->all.value : NO_SUM);
    sum_t in_tile = NO_SUM, kept[PAIRWISE_ROOM];
    for (uint done = 0; done < tile->size; done += BLOCK) {
        const uint begin = tile->begin + done, end = begin + min(tile->size - done, BLOCK);
        const sum4_t before_block = before_tile + in_tile;
        sum4_t in_block = NO_SUM;
        for (uint i = begin; i < end; i += 4) {
            sum4_t sums = TERMS(i);
            sums += (sum4_t)(NO_SUM, sums.xyz);
            sums += (sum4_t)(NO_SUM, NO_SUM, sums.xy);
            const sum4_t in_four = mode & is_exclusive ? (sum4_t)(NO_SUM, sums.xyz) : sums;
            STREAM(CONVERT_VECTOR(result_t, before_block + (in_block + in_four)),
                   (__global VECTOR_OF(result_t)*)(out + i));
            in_block += sums.wwww;
        }
        sum_t block = in_block.x;
        ADD_TERM(in_tile, block, done / BLOCK, kept, PLUS);
    }
    finish_streaming();
}

// The GPU shape of fold_runs.cl. Neighbouring work-items load and store neighbouring vectors. In between, the
// tile is in local memory, where each work-item folds a span of ROWS vectors. ROWS is odd, so that
// neighbouring work-items use different banks.

#define VECTORS (GROUP_SIZE * ROWS)
#define SPAN (ROWS * EXPR_WIDTH)
#define TILE_SIZE (GROUP_SIZE * SPAN)
#define closing_item(size) ((max(size, 1u) - 1) / SPAN)

#if EXPR_WIDTH > 8
typedef ushort head_bits;
#else
typedef uchar head_bits;
#endif

typedef struct {
    union { ///< First the values, and then their folds from the start of their span or run.
        expr0_bits vectors[VECTORS];
        op_t values[TILE_SIZE];
    };
    summary spans[GROUP_SIZE]; ///< Each with those before it.
    summary warps[WARPS];
#if KEYED
    head_bits heads[VECTORS];
    ushort first_heads[GROUP_SIZE]; ///< Within each span; SPAN for none.
#endif
#if PER_RUN
    ushort positions[TILE_SIZE]; ///< Of the heads.
#endif
} tile_space;

typedef struct {
    uint begin, size;
    uint heads_before; ///< Those of the tile before this work-item's span.
} tile_share;

/// Past the end it repeats the last vector, so that every load can start at once.
INLINE void load_tile(const tile_share* tile, __local tile_space* space, OWN_PARAMETERS) {
    expr0_bits vectors[ROWS];
    uint heads[ROWS];
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
        const uint i =
            tile->begin + min((row * GROUP_SIZE + item_id()) * EXPR_WIDTH, tile->size - EXPR_WIDTH);
        vectors[row] = EXPR0_BITS_AT(i);
#if KEYED
        expr1_t each[EXPR_WIDTH];
        EXPR1_LOAD(i, each);
        heads[row] = is_head(i, each[0], OWN_ARGUMENTS);
#pragma unroll
        for (uint k = 1; k < EXPR_WIDTH; ++k) heads[row] |= (uint)KEYS_DIFFER(each[k], each[k - 1]) << k;
#endif
    }
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
        space->vectors[row * GROUP_SIZE + item_id()] = vectors[row];
#if KEYED
        space->heads[row * GROUP_SIZE + item_id()] = heads[row];
#endif
    }
}

#if KEYED
#define HEADS_IN(vector) ((uint)space->heads[vector])
#define FIRST_HEAD_IN(span) ((uint)space->first_heads[span])
#else
#define HEADS_IN(vector) 0u
#define FIRST_HEAD_IN(span) SPAN
#endif

INLINE uint lowest_bit(uint bits) {
    return 31 - clz(bits & (0u - bits));
}

INLINE void summarise_tile(summary* total, tile_share* tile, __local tile_space* space, OWN_PARAMETERS) {
    if (tile->size != 0) load_tile(tile, space, OWN_ARGUMENTS);
    group_sync();

    clear_summary(total, OWN_ARGUMENTS);
    uint heads_in_span = 0, first_head = SPAN;
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
        const uint vector = item_id() * ROWS + row;
        if (vector * EXPR_WIDTH >= tile->size) continue;
        const uint heads = HEADS_IN(vector);
        op_t own[EXPR_WIDTH];
        STORE_VECTOR(EXPR0_OF_BITS(space->vectors[vector]), own);
        if (!PAIRWISE && row != 0 && !(heads & 1)) own[0] = OP(total->value, own[0]);
#pragma unroll
        for (uint k = 1; k < EXPR_WIDTH; ++k)
            if (!(heads >> k & 1)) own[k] = OP(own[k - 1], own[k]);
#pragma unroll
        for (uint k = 0; k < EXPR_WIDTH; ++k)
            if (PAIRWISE && row != 0 && heads << (31 - k) == 0) own[k] = OP(total->value, own[k]);
        total->value = own[EXPR_WIDTH - 1];
        if (SCAN || PER_RUN) space->vectors[vector] = EXPR0_BITS(LOAD_VECTOR(own));
        if (heads != 0 && heads_in_span == 0) first_head = row * EXPR_WIDTH + lowest_bit(heads);
        heads_in_span += popcount(heads);
    }
#if KEYED
    total->heads = heads_in_span;
    space->first_heads[item_id()] = first_head;
#endif
    scan_group(total, (tile->size + SPAN - 1) / SPAN, space->spans, space->warps, OP_ARGUMENTS);
    if (SCAN || PER_RUN) space->spans[item_id()] = *total;
    tile->heads_before = HEADS_OF(*total) - heads_in_span;
}

INLINE void prepare_tile(const tile_share* tile, __local tile_space* space) {
    if (!USE_PTX)
        group_sync(); // Where work-items take turns, the tile's note must be there before they look.
#if PER_RUN
    uint next = tile->heads_before;
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
        const uint vector = item_id() * ROWS + row;
        const uint heads = vector * EXPR_WIDTH < tile->size ? HEADS_IN(vector) : 0;
#pragma unroll
        for (uint k = 0; k < EXPR_WIDTH; ++k)
            if (heads >> k & 1) space->positions[next++] = vector * EXPR_WIDTH + k;
    }
#endif
}

INLINE void extend_to_span(prefix* before, uint span, __local const tile_space* space, OP_PARAMETERS) {
    if (span == 0) return;
    const summary earlier = space->spans[span - 1];
    extend(before, &earlier, OP_ARGUMENTS);
}

/// Makes the value of `before` that of the run which reaches up to the tile's element `place`.
INLINE void extend_to_element(prefix* before, uint place, __local const tile_space* space, OP_PARAMETERS) {
    if (place == 0) return;
    const uint span = (place - 1) / SPAN;
    op_t value = space->values[place - 1];
    extend_to_span(before, span, space, OP_ARGUMENTS);
    if (before->exists && (place - 1) % SPAN < FIRST_HEAD_IN(span)) value = OP(before->all.value, value);
    before->all.value = value;
    before->exists = true;
}

#if PER_RUN

/// A load cannot start before an earlier store, so the keys of several heads are loaded first.
#define KEYS_AT_ONCE 4

INLINE void finish_tile(const prefix* before, const tile_share* tile, __local tile_space* space,
                        OWN_PARAMETERS) {
    if (tile->size == 0) return;
    const uint heads = space->spans[closing_item(tile->size)].heads;
    const uint skew = before->all.heads % 32; // So that each warp's first is at a multiple of 32.
    for (uint first = item_id() - skew; first + skew < heads + skew; first += KEYS_AT_ONCE * GROUP_SIZE) {
        uint places[KEYS_AT_ONCE];
        expr1_t loaded[KEYS_AT_ONCE];
#pragma unroll
        for (uint k = 0; k < KEYS_AT_ONCE; ++k) {
            places[k] = first + k * GROUP_SIZE < heads ? space->positions[first + k * GROUP_SIZE] : 0;
            loaded[k] = EXPR1(tile->begin + places[k]);
        }
#pragma unroll
        for (uint k = 0; k < KEYS_AT_ONCE; ++k) {
            const uint head = first + k * GROUP_SIZE, i = tile->begin + places[k];
            if (head >= heads) continue;
            prefix ended = *before;
            extend_to_element(&ended, places[k], space, OP_ARGUMENTS);
            write_total(before->all.heads + head, i, &ended.all.value, OWN_ARGUMENTS);
            write_key(before->all.heads + head, i, loaded[k], OWN_ARGUMENTS);
        }
    }
}

#else

INLINE void finish_tile(const prefix* before, const tile_share* tile, __local tile_space* space,
                        OWN_PARAMETERS) {
#pragma unroll 1
    for (uint vector = item_id(); vector * EXPR_WIDTH < tile->size; vector += GROUP_SIZE) {
        const uint span = vector / ROWS, first = vector % ROWS * EXPR_WIDTH, first_head = FIRST_HEAD_IN(span);
        prefix before_span = *before;
        extend_to_span(&before_span, span, space, OP_ARGUMENTS);
        op_t own[EXPR_WIDTH];
        STORE_VECTOR(EXPR0_OF_BITS(space->vectors[vector]), own);
        if (before_span.exists) {
#pragma unroll
            for (uint k = 0; k < EXPR_WIDTH; ++k)
                if (!KEYED || first + k < first_head) own[k] = OP(before_span.all.value, own[k]);
        }
        uint afresh = 0; // A bit for each element whose result is `start` alone.
        if (mode & is_exclusive) {
            prefix earlier = *before;
            extend_to_element(&earlier, vector * EXPR_WIDTH, space, OP_ARGUMENTS);
#pragma unroll
            for (uint k = EXPR_WIDTH - 1; k != 0; --k) own[k] = own[k - 1];
            own[0] = earlier.all.value;
            afresh = HEADS_IN(vector) | !earlier.exists;
        }
        if (mode & has_start) {
#pragma unroll
            for (uint k = 0; k < EXPR_WIDTH; ++k) {
                if (afresh >> k & 1)
                    own[k] = start;
                else
                    own[k] = OP(start, own[k]);
            }
        }
        ((__global expr0_bits*)(out + tile->begin))[vector] = EXPR0_BITS(LOAD_VECTOR(own));
    }
}

#endif

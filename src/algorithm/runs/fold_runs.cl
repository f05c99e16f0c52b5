// Folding runs of equal keys with the user's operator, which need not commute or have an identity.
//
// Expression 0 gives the values. With KEYED, expression 1 gives the keys; without, all elements are one run.
// A group takes a tile in steps, and in each step a work-item takes a share of SPAN neighbouring elements.
// The CPU shape is the same with groups of one.

#if !KEYED
#define expr1_t uchar
#define EXPR1_COMPARE COMPARE_PLAINLY
#endif

#define RUN_PARAMETERS expr1_t before_piece, op_t start, uint exclusive, OP_PARAMETERS, EXPR_PARAMETERS
#define RUN_ARGUMENTS before_piece, start, exclusive, OP_ARGUMENTS, EXPR_ARGUMENTS
#define STEP_SIZE (GROUP_SIZE * SPAN)

/// Some neighbouring elements in short.
typedef struct {
    op_t value; ///< The fold from the last head on, or of them all.
    uint heads; ///< How many of them start a run.
} summary;

typedef struct {
    uint length;
    uint heads; ///< A bit for each element.
    op_t values[SPAN];
    expr1_t keys[SPAN];
} step_share;

EXPR_INLINE summary join(summary a, summary b, OP_PARAMETERS) {
    if (b.heads == 0) b.value = OP(a.value, b.value);
    b.heads += a.heads;
    return b;
}

EXPR_INLINE expr1_t key_at(uint i, RUN_PARAMETERS) {
#if KEYED
    return EXPR1(i);
#else
    return 0;
#endif
}

/// Whether element `i`, which has that `key`, starts a run.
EXPR_INLINE bool is_head(uint i, expr1_t key, RUN_PARAMETERS) {
    const expr1_t loaded = key_at(max(i, 1u) - 1, RUN_ARGUMENTS);
    return (EXPR_FIRST + i == 0) | EXPR1_COMPARE(key, !=, i == 0 ? before_piece : loaded);
}

/// Past `end` it repeats the last element, so that the operator only ever sees real values. In an exclusive
/// scan the value of a head includes `start`.
EXPR_INLINE void load_step_share(step_share* own, uint first, uint end, RUN_PARAMETERS) {
    own->length = min(sub_sat(end, first), (uint)SPAN);
    if (own->length == SPAN) {
#pragma unroll
        for (uint k = 0; k < SPAN; k += EXPR_WIDTH) {
            EXPR0_LOAD(first + k, own->values + k);
#if KEYED
            EXPR1_LOAD(first + k, own->keys + k);
#endif
        }
    } else {
#pragma unroll 1
        for (uint k = 0; k < SPAN; ++k) { // Shifting keeps every index constant, and the arrays in registers.
#pragma unroll
            for (uint j = 1; j < SPAN; ++j) {
                own->values[j - 1] = own->values[j];
                own->keys[j - 1] = own->keys[j];
            }
            own->values[SPAN - 1] = EXPR0(min(first + k, end - 1));
            own->keys[SPAN - 1] = key_at(min(first + k, end - 1), RUN_ARGUMENTS);
        }
    }
    own->heads = is_head(min(first, end - 1), KEYED ? own->keys[0] : 0, RUN_ARGUMENTS);
#pragma unroll
    for (uint k = 1; k < SPAN; ++k)
        own->heads |= (uint)(KEYED && k < own->length && EXPR1_COMPARE(own->keys[k], !=, own->keys[k - 1]))
                      << k;
    if (!exclusive) return;
#pragma unroll
    for (uint k = 0; k < SPAN; ++k)
        if (own->heads >> k & 1) own->values[k] = OP(start, own->values[k]);
}

EXPR_INLINE summary element_of(const step_share* own, uint k) {
    const summary one = {own->values[k], own->heads >> k & 1};
    return one;
}

EXPR_INLINE summary fold_step_share(const step_share* own, OP_PARAMETERS) {
    summary total = element_of(own, 0);
#pragma unroll
    for (uint k = 1; k < SPAN; ++k)
        if (k < own->length) total = join(total, element_of(own, k), OP_ARGUMENTS);
    return total;
}

// A floating carry that took in one step after the other would be rounded at each. So steps are joined in
// batches, and the batches pairwise. That takes these places in `shared`, after one for each work-item.
#define BATCH 8
enum { next_carry = GROUP_SIZE, first_carry, before_batch, in_batch, of_batches };
#define SHARED_SIZE (PAIRWISE ? of_batches + PAIRWISE_ROOM : GROUP_SIZE)
#define JOIN_SUMMARIES(a, b) join(a, b, OP_ARGUMENTS)

/// Each work-item passes the summary of its share in a step that follows `done` elements, and has `count`
/// or at least a whole step's. It gets that of all before it, starting with `carry`, which then moves on past
/// the step. Without `has_first_carry`, the first step's first work-item gets `carry` back, but nothing
/// includes it.
EXPR_INLINE summary scan_step(summary own, summary* carry, bool has_first_carry, uint done, uint count,
                              __local summary* shared, OP_PARAMETERS) {
    const uint item = get_local_id(0), last = (min(count, (uint)STEP_SIZE) - 1) / SPAN;
    const bool has_carry = has_first_carry || done != 0;
    summary before = *carry;
    if (!PAIRWISE && item == 0 && has_carry) own = join(before, own, OP_ARGUMENTS);
#if GROUP_SIZE > 1
    for (uint distance = 1; distance < GROUP_SIZE; distance *= 2) {
        shared[item] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item >= distance) own = join(shared[item - distance], own, OP_ARGUMENTS);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    shared[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item != 0) before = shared[item - 1];
    if (!PAIRWISE) own = shared[last];
#endif
#if PAIRWISE
    if (item != 0 && has_carry) before = join(*carry, before, OP_ARGUMENTS);
    if (GROUP_SIZE == 1 || item == last) {
        const uint steps = done / STEP_SIZE;
        if (steps == 0) shared[first_carry] = shared[before_batch] = *carry;
        if (steps % BATCH != 0) own = join(shared[in_batch], own, OP_ARGUMENTS);
        shared[in_batch] = own;
        if (steps % BATCH == BATCH - 1) {
            ADD_TERM(own, own, steps / BATCH, (shared + of_batches), JOIN_SUMMARIES);
            if (has_first_carry) own = join(shared[first_carry], own, OP_ARGUMENTS);
            shared[before_batch] = own;
        } else if (has_first_carry || steps >= BATCH) {
            own = join(shared[before_batch], own, OP_ARGUMENTS);
        }
        if (GROUP_SIZE > 1) shared[next_carry] = own;
    }
#endif
#if GROUP_SIZE > 1
    barrier(CLK_LOCAL_MEM_FENCE);
#if PAIRWISE
    own = shared[next_carry];
#endif
#endif
    *carry = own;
    return before;
}

/// Slot 0 of `summaries` stands for the earlier pieces, and each of the other `tiles` slots for a tile. Joins
/// each slot with those before it, and counts heads from the start of the piece. Runs as one group.
GROUP_KERNEL void scan_summaries(__global summary* summaries, uint tiles, OP_PARAMETERS) {
    __local summary shared[SHARED_SIZE];
    summary carry = summaries[0];
    carry.heads = 0;
    for (uint step = 0; step < tiles; step += STEP_SIZE) {
        const uint first = step + get_local_id(0) * SPAN;
        summary own[SPAN];
#pragma unroll
        for (uint k = 0; k < SPAN; ++k) {
            own[k] = carry;
            if (first + k < tiles) own[k] = summaries[1 + first + k];
        }
#pragma unroll
        for (uint k = 1; k < SPAN; ++k) {
            const summary next = own[k];
            own[k] = own[k - 1];
            if (first + k < tiles) own[k] = join(own[k], next, OP_ARGUMENTS);
        }
        summary last = own[SPAN - 1];
        if (first >= tiles) last.heads = 1; // Nothing is joined to what is not there.
        const summary before =
            scan_step(last, &carry, /*has_first_carry=*/true, step, tiles - step, shared, OP_ARGUMENTS);
#pragma unroll
        for (uint k = 0; k < SPAN; ++k)
            if (first + k < tiles) summaries[1 + first + k] = join(before, own[k], OP_ARGUMENTS);
    }
}

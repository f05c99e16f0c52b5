// What one work-item does in a reduction of expression 0, whatever the kernel's shape. The host defines:
//
//   TOTAL, IDENTITY   the type of a result, and the result of no elements
//   ROWS              how many loads to have in flight
//
// and either BEATS, the operator < or >, to find an extreme and its first position, or
//
//   COMBINE(a, b)     the operation, for scalars and vectors
//   SUBTOTAL          a type that holds the result of SUBTOTAL_STEPS elements of each stream
//   SUBTOTAL_STEPS    few enough that floats lose little, and that narrow integers add up in 32 bits
//   STREAMS           1, 2 or 4: how many stretches a CPU reads side by side, as a core's prefetcher keeps
//                     only a few loads in flight for each

#define PRAGMA(words) _Pragma(#words)
#define UNROLL(times) PRAGMA(unroll times)

typedef struct {
    TOTAL value;
    uint position;
} partial;

// `merge` is left to the compiler to inline: where that is forced, rusticl 25 gets its struct parameters
// wrong.

// A GPU has no registers for a wide total of each component.
#if GROUP_SIZE > 1 && !defined(BEATS)
#define TOTALS 1
#else
#define TOTALS EXPR_WIDTH
#endif

#ifdef BEATS

// A number beats NaN, which is the identity of the floating types.
#define IMPROVES(new, old) (EXPR0_COMPARE(new, BEATS, old) || (old != old && new == new))

static inline partial merge(partial a, partial b) {
    const bool second =
        IMPROVES(b.value, a.value) || (!IMPROVES(a.value, b.value) && b.position < a.position);
    const partial best = {second ? b.value : a.value, second ? b.position : a.position};
    return best;
}

// Components that nothing improves report position 0. That wins only if every element equals the identity.
EXPR_INLINE void fold_components(TOTAL* values, uint* positions, uint i, uint stride, uint steps,
                                 EXPR_PARAMETERS) {
    VECTOR_OF(TOTAL) best = (TOTAL)IDENTITY;
    VECTOR_OF(uint) where = 0;
    UNROLL(ROWS)
    for (uint step = 0; step < steps; ++step, i += stride) {
        const VECTOR_OF(TOTAL) next = EXPR0_VECTOR(i);
        where = CONVERT_VECTOR(int, IMPROVES(next, best)) ? i + COMPONENT_NUMBERS(uint) : where;
        best = IMPROVES(next, best) ? next : best;
    }
    STORE_VECTOR(best, values);
    STORE_VECTOR(where, positions);
}

#else

static inline partial merge(partial a, partial b) {
    const partial both = {COMBINE(a.value, b.value), 0};
    return both;
}

#define TERMS_AT(i) CONVERT_VECTOR(SUBTOTAL, EXPR0_VECTOR(i))
#define PAIR_AT(i) COMBINE(TERMS_AT(i), TERMS_AT(i + gap))
#if STREAMS == 1
#define STEP_AT(i) TERMS_AT(i)
#elif STREAMS == 2
#define STEP_AT(i) PAIR_AT(i)
#else
#define STEP_AT(i) COMBINE(PAIR_AT(i), PAIR_AT(i + 2 * gap))
#endif

EXPR_INLINE void fold_components(TOTAL* values, uint* positions, uint i, uint stride, uint steps,
                                 EXPR_PARAMETERS) {
#if STREAMS > 1
    VECTOR_OF(SUBTOTAL) left_over = (SUBTOTAL)IDENTITY;
    UNROLL(1)
    for (; steps % STREAMS != 0; --steps, i += stride) left_over = COMBINE(left_over, TERMS_AT(i));
    steps /= STREAMS;
    const uint gap = steps * stride;
#endif
#if TOTALS == 1
    TOTAL total = (TOTAL)IDENTITY;
#else
    VECTOR_OF(TOTAL) total = (TOTAL)IDENTITY, kept[PAIRWISE_ROOM];
#endif
    for (uint earlier = 0; steps != 0; ++earlier) {
        const uint now = min(steps, (uint)SUBTOTAL_STEPS);
        VECTOR_OF(SUBTOTAL) subtotal = (SUBTOTAL)IDENTITY;
        UNROLL(ROWS)
        for (uint step = 0; step < now; ++step, i += stride) subtotal = COMBINE(subtotal, STEP_AT(i));
#if TOTALS == 1
        TOTAL terms[EXPR_WIDTH];
        STORE_VECTOR(CONVERT_VECTOR(TOTAL, subtotal), terms);
        UNROLL(EXPR_WIDTH)
        for (uint k = EXPR_WIDTH - 1; k != 0; --k) terms[k & (k - 1)] = COMBINE(terms[k & (k - 1)], terms[k]);
        total = COMBINE(total, terms[0]);
#else
        VECTOR_OF(TOTAL) term = CONVERT_VECTOR(TOTAL, subtotal);
        ADD_TERM(total, term, earlier, kept, COMBINE);
#endif
        steps -= now;
    }
#if STREAMS > 1
    total = COMBINE(total, CONVERT_VECTOR(TOTAL, left_over));
#endif
#if TOTALS == 1
    values[0] = total;
    positions[0] = 0;
#else
    STORE_VECTOR(total, values);
    STORE_VECTOR((VECTOR_OF(uint))0, positions);
#endif
}

#endif

// Folds `steps` vectors that lie `stride` elements apart, from element `first` on. The launch's last
// work-item also takes the elements after the last whole vector.
EXPR_INLINE partial fold(uint first, uint stride, uint steps, uint count, EXPR_PARAMETERS) {
    TOTAL values[EXPR_WIDTH];
    uint positions[EXPR_WIDTH];
    fold_components(values, positions, first, stride, steps, EXPR_ARGUMENTS);

    partial result = {values[0], positions[0]};
    UNROLL(EXPR_WIDTH)
    for (uint component = 1; component < TOTALS; ++component) {
        const partial next = {values[component], positions[component]};
        result = merge(result, next);
    }
    if (get_global_id(0) + 1 == get_global_size(0)) {
        UNROLL(1)
        for (uint i = count - count % EXPR_WIDTH; i < count; ++i) {
            const partial next = {(TOTAL)EXPR0(i), i};
            result = merge(result, next);
        }
    }
    return result;
}

// Each group has one 8-byte slot for its value, and after those one for its position. The host merges them.
EXPR_INLINE void report(global uchar* mail, partial result) {
    global ulong* const slots = (global ulong*)mail;
    *(global TOTAL*)(slots + get_group_id(0)) = result.value;
#ifdef BEATS
    slots[get_num_groups(0) + get_group_id(0)] = result.position;
#endif
}

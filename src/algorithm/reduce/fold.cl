// What one work-item does in a reduction of expression 0, whatever the kernel's shape. The host defines:
//
//   TOTAL, IDENTITY   the type of a result, and the result of no elements
//   ROWS              how many loads to have in flight
//
// and either BEATS, the operator < or >, to find an extreme and its first position, or
//
//   COMBINE(a, b)     the operation, for scalars and vectors
//   SUBTOTAL          a type that holds the result of SUBTOTAL_STEPS elements
//   SUBTOTAL_STEPS    few enough that floats lose little, and that narrow integers add up in 32 bits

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

EXPR_INLINE void fold_components(TOTAL* values, uint* positions, uint i, uint stride, uint steps,
                                 EXPR_PARAMETERS) {
#if TOTALS == 1
    TOTAL total = (TOTAL)IDENTITY;
#else
    VECTOR_OF(TOTAL) total = (TOTAL)IDENTITY, kept[PAIRWISE_ROOM];
#endif
    for (uint earlier = 0; steps != 0; ++earlier) {
        const uint now = min(steps, (uint)SUBTOTAL_STEPS);
        VECTOR_OF(SUBTOTAL) subtotal = (SUBTOTAL)IDENTITY;
        UNROLL(ROWS)
        for (uint step = 0; step < now; ++step, i += stride) {
            if (GROUP_SIZE == 1) EXPR_READ_AHEAD(i);
            subtotal = COMBINE(subtotal, CONVERT_VECTOR(SUBTOTAL, EXPR0_VECTOR(i)));
        }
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

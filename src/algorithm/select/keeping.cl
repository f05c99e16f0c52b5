// Which values of expression 0 a selection keeps: the first file of a single pass. With RUN_HEADS it is those
// that differ from the one before, and else those for which expression 1 holds. They go to `out`, except the
// first `few`, which go to `other`. With KEEP_REST there are no such, and `other` gets what is not kept.

#define OWN_PARAMETERS                                                                                       \
    __global expr0_t *out, __global expr0_t *other, uint few, expr0_t before_piece, EXPR_PARAMETERS
#define OWN_ARGUMENTS out, other, few, before_piece, EXPR_ARGUMENTS
#define writes_results() true

/// Where there is nothing before, it is 0.
typedef struct {
    summary all;
    uint exists;
} prefix;

#define extend(before, next, nothing) ((before)->all.count += (next)->count)

/// After a failed command the count may be anything, and the writes must still stay in the buffers.
#define KEPT_BEFORE(before, i) min((before)->all.count, i)

INLINE void clear_summary(summary* some, OWN_PARAMETERS) {
    some->count = 0;
}

INLINE void add_carry(prefix* before, OWN_PARAMETERS) {}

#define KEYS_DIFFER(a, b) EXPR0_COMPARE(a, !=, b)

/// 1 or 0 for element `i`, which has that `value`.
INLINE uint keeps(uint i, expr0_t value, OWN_PARAMETERS) {
#if RUN_HEADS
    const expr0_t loaded = EXPR0(max(i, 1u) - 1); // With no branch around it, the load can start early.
    return (EXPR_FIRST + i == 0) | KEYS_DIFFER(value, i == 0 ? before_piece : loaded);
#else
    return EXPR1(i);
#endif
}

INLINE void finish_piece(prefix* before, uint begin, uint end, OWN_PARAMETERS) {
    uint next = KEPT_BEFORE(before, begin);
#pragma unroll 1
    for (uint i = begin; i < end; ++i) {
        const expr0_t value = EXPR0(i);
        if (keeps(i, value, OWN_ARGUMENTS)) {
            (next < few ? other : out)[next] = value;
            ++next;
        } else if (KEEP_REST) {
            other[i - next] = value;
        }
    }
    before->all.count = next;
}

// Folding runs of equal keys with an operator, which need not commute or have an identity: the first file of
// a single pass.
//
// Expression 0 gives the values. With KEYED, expression 1 gives the keys; without, all elements are one run.
// With SCAN each element gets a result. With PER_RUN each head, the first element of a run, gives the key of
// the run that it starts and the total of the one that it ends. With neither there is only the total.

#if !KEYED
#define expr1_t uchar
#endif

// A device need take only 1,024 bytes of arguments, and elements may be large.
#if SCAN || PER_RUN
#define carry_t op_t
#else
#define carry_t uchar
#endif

/// The bits of `mode`.
enum { with_results = 1, is_exclusive = 2, has_start = 4, has_carry = 8, is_last_piece = 16 };

#if PER_RUN // The first `few` of the keys and totals go to smaller buffers.
#define OUT_PARAMETERS                                                                                       \
    __global expr1_t *keys, __global expr1_t *few_keys, __global op_t *out, __global op_t *few_out, uint few
#define OUT_ARGUMENTS keys, few_keys, out, few_out, few
#else
#define OUT_PARAMETERS __global op_t* out
#define OUT_ARGUMENTS out
#endif
#define OWN_PARAMETERS                                                                                       \
    OUT_PARAMETERS, uint mode, expr1_t before_piece, op_t start, carry_t carry, OP_PARAMETERS, EXPR_PARAMETERS
#define OWN_ARGUMENTS OUT_ARGUMENTS, mode, before_piece, start, carry, OP_ARGUMENTS, EXPR_ARGUMENTS
#define JOIN_PARAMETERS OP_PARAMETERS
#define JOIN_ARGUMENTS OP_ARGUMENTS
#define JOIN(a, b) join(a, b, OP_ARGUMENTS)
#define writes_results() (PER_RUN || (SCAN && (mode & with_results)))

/// Some neighbouring elements in short.
typedef struct {
    op_t value;      ///< The fold from the last head on, or of them all.
#if GAP_BEFORE_HEADS // NVIDIA's compiler keeps a struct with unnamed padding in memory.
    uchar gap[GAP_BEFORE_HEADS];
#endif
#if KEYED
    uint heads; ///< How many of them start a run.
#endif
#if GAP_AFTER_HEADS
    uint last_gap[GAP_AFTER_HEADS / 4];
#endif
} summary;

#if KEYED
#define HEADS_OF(some) (some).heads
#else
#define HEADS_OF(some) 0u
#endif

typedef struct {
    summary all;
    uint exists;
} prefix;

static inline summary join(summary a, summary b, OP_PARAMETERS) {
#if KEYED
    if (b.heads == 0) b.value = OP(a.value, b.value);
    b.heads += a.heads;
#else
    b.value = OP(a.value, b.value);
#endif
    return b;
}

INLINE void clear_summary(summary* some, OWN_PARAMETERS) {
    some->value = start;
#if KEYED
    some->heads = 0;
#endif
}

INLINE void extend(prefix* before, const summary* next, OP_PARAMETERS) {
    if (before->exists)
        before->all = JOIN(before->all, *next);
    else
        before->all = *next;
    before->exists = true;
}

INLINE void add_carry(prefix* before, OWN_PARAMETERS) {
#if SCAN
    if (!(mode & has_carry)) return;
    if (!before->exists)
        before->all.value = carry;
    else if (HEADS_OF(before->all) == 0)
        before->all.value = OP(carry, before->all.value);
    before->exists = true;
#endif
}

#if KEYED
#define KEYS_DIFFER(a, b) EXPR1_COMPARE(a, !=, b)

/// Whether element `i`, which has that `key`, is a head.
INLINE bool is_head(uint i, expr1_t key, OWN_PARAMETERS) {
    const expr1_t loaded = EXPR1(max(i, 1u) - 1); // With no branch around it, the load can start early.
    return (EXPR_FIRST + i == 0) | KEYS_DIFFER(key, i == 0 ? before_piece : loaded);
}
#endif

INLINE void load_element(summary* one, uint i, OWN_PARAMETERS) {
    one->value = EXPR0(i);
#if KEYED
    one->heads = is_head(i, EXPR1(i), OWN_ARGUMENTS);
#endif
}

#if PER_RUN
/// For the head that follows `heads` others in the piece. The very first one ends no run. After a failed
/// command `heads` may be anything, but there are never more than `i`.
INLINE void write_total(uint heads, uint i, const op_t* total, OWN_PARAMETERS) {
    const uint skipped = EXPR_FIRST == 0, run = min(heads, i) - skipped;
    if (min(heads, i) >= skipped) (run < few ? few_out : out)[run] = *total;
}

INLINE void write_key(uint heads, uint i, expr1_t key, OWN_PARAMETERS) {
    const uint run = min(heads, i);
    (run < few ? few_keys : keys)[run] = key;
}
#endif

/// Writes the results of some elements, one after the other, and gives their summary in `total`.
INLINE void take_in_turn(summary* total, const prefix* before, uint begin, uint end, OWN_PARAMETERS) {
    prefix earlier = *before;
#pragma unroll 1
    for (uint i = begin; i < end; ++i) {
        summary next;
        load_element(&next, i, OWN_ARGUMENTS);
        if (i == begin)
            *total = next;
        else
            *total = JOIN(*total, next);
        prefix through = *before;
        extend(&through, total, OP_ARGUMENTS);
#if PER_RUN
        if (next.heads != 0) {
            write_key(earlier.all.heads, i, EXPR1(i), OWN_ARGUMENTS);
            write_total(earlier.all.heads, i, &earlier.all.value, OWN_ARGUMENTS);
        }
#else
        if (writes_results()) {
            op_t result = through.all.value;
            if (mode & is_exclusive) result = earlier.all.value;
            if ((mode & is_exclusive) && (HEADS_OF(next) != 0 || !earlier.exists))
                result = start;
            else if (mode & has_start)
                result = OP(start, result);
            out[i] = result;
        }
#endif
        earlier = through;
    }
}

INLINE void finish_piece(prefix* before, uint begin, uint end, OWN_PARAMETERS) {
    if (begin != end) {
        summary rest;
        take_in_turn(&rest, before, begin, end, OWN_ARGUMENTS);
        extend(before, &rest, OP_ARGUMENTS);
    }
#if PER_RUN
    if (mode & is_last_piece) write_total(before->all.heads, end, &before->all.value, OWN_ARGUMENTS);
#elif !SCAN
    if (mode & has_start) before->all.value = OP(start, before->all.value);
#endif
}

/// Joins each of the summaries of `count` pieces with those before it. Runs as one work-item.
__kernel void join_pieces(__global summary* pieces, uint count, OP_PARAMETERS) {
    summary total = pieces[0], kept[PAIRWISE_ROOM];
    for (uint i = !PAIRWISE; i < count; ++i) {
        summary term = pieces[i];
        ADD_TERM(total, term, i, kept, JOIN);
        pieces[i] = total;
    }
}

#if PER_RUN
/// The first total that a piece has written lacks the `carry` of the earlier ones. Runs as one work-item.
__kernel void mend_first_total(OWN_PARAMETERS) {
    if (is_head(0, EXPR1(0), OWN_ARGUMENTS))
        *out = carry;
    else
        *out = OP(carry, *out);
}
#endif

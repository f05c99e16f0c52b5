// Which values of expression 0 a selection keeps. With RUN_HEADS it is those that differ from the one before,
// and else those for which expression 1 holds. With KEEP_REST the others go to `rest`.

#define KEEP_PARAMETERS expr0_t before_piece, EXPR_PARAMETERS
#define KEEP_ARGUMENTS before_piece, EXPR_ARGUMENTS
#define SELECT_PARAMETERS                                                                                    \
    __global expr0_t *out, __global expr0_t *rest, __global uint *kept_in_all, KEEP_PARAMETERS

#if RUN_HEADS

#define DIFFER(a, b) EXPR0_COMPARE(a, !=, b)

/// 1 or 0 for element `i`.
EXPR_INLINE uint keeps(uint i, KEEP_PARAMETERS) {
    return EXPR_FIRST + i == 0 || DIFFER(EXPR0(i), i == 0 ? before_piece : EXPR0(i - 1));
}

/// The same for the four elements from `i` on, which are `values`.
EXPR_INLINE uint4 keeps_four(uint i, expr0_vector values, KEEP_PARAMETERS) {
    const expr0_t loaded = EXPR0(max(i, 1u) - 1); // With no branch around it, the load can start early.
    const expr0_t before = i == 0 ? before_piece : loaded;
    return (uint4)((EXPR_FIRST + i == 0) | DIFFER(values.x, before), DIFFER(values.y, values.x),
                   DIFFER(values.z, values.y), DIFFER(values.w, values.z));
}

#else

EXPR_INLINE uint keeps(uint i, KEEP_PARAMETERS) {
    return EXPR1(i);
}

EXPR_INLINE uint4 keeps_four(uint i, expr0_vector values, KEEP_PARAMETERS) {
    return convert_uint4(EXPR1_VECTOR(i));
}

#endif

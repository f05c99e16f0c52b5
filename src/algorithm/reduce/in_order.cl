// One pass of a reduction whose operator need not be commutative and has no identity. Each work-item combines
// `run` neighbouring elements, and each group of ITEMS then combines neighbours, never swapping two operands.
// With groups of more than one, `run` is ROWS vectors.

#define ROW_LENGTH 16u

EXPR_INLINE op_t fold_row(uint first, uint length, OP_PARAMETERS, EXPR_PARAMETERS) {
    op_t total = EXPR0(first);
    for (uint i = 1; i < length; ++i) total = OP(total, EXPR0(first + i));
    return total;
}

EXPR_INLINE op_t fold_run(uint first, uint length, OP_PARAMETERS, EXPR_PARAMETERS) {
#if ITEMS > 1
    if (length == ROWS * EXPR_WIDTH) {
        op_t values[ROWS * EXPR_WIDTH];
#pragma unroll
        for (uint i = 0; i < ROWS * EXPR_WIDTH; i += EXPR_WIDTH) EXPR0_LOAD(first + i, values + i);
#pragma unroll
        for (uint i = 1; i < ROWS * EXPR_WIDTH; ++i) values[0] = OP(values[0], values[i]);
        return values[0];
    }
#endif
#if PAIRWISE
    op_t total, kept[PAIRWISE_ROOM];
    for (uint done = 0; done < length; done += ROW_LENGTH) {
        op_t row = fold_row(first + done, min(ROW_LENGTH, length - done), OP_ARGUMENTS, EXPR_ARGUMENTS);
        ADD_TERM(total, row, done / ROW_LENGTH, kept, OP);
    }
    return total;
#else
    return fold_row(first, length, OP_ARGUMENTS, EXPR_ARGUMENTS);
#endif
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void fold_in_order(global op_t* totals, uint count,
                                                                             uint run, op_t start,
                                                                             uint has_start, OP_PARAMETERS,
                                                                             EXPR_PARAMETERS) {
    local op_t shared[ITEMS];
    const uint me = (uint)get_local_id(0);
    const uint group_first = (uint)get_group_id(0) * ITEMS * run;
    const uint busy = min((uint)ITEMS, (count - group_first - 1) / run + 1);
    const uint first = group_first + me * run;
    if (me < busy) shared[me] = fold_run(first, min(run, count - first), OP_ARGUMENTS, EXPR_ARGUMENTS);

    for (uint gap = 1; gap < ITEMS; gap *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint left = 2 * gap * me;
        if (left + gap < busy) shared[left] = OP(shared[left], shared[left + gap]);
    }
    if (me != 0) return;
    op_t total = shared[0];
    if (has_start && group_first == 0) total = OP(start, total);
    totals[get_group_id(0)] = total;
}

// Groups of GROUP_SIZE work-items stride over the input together, so neighbours read neighbouring vectors.

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void reduce(global ulong* slots, uint count,
                                                                           EXPR_PARAMETERS) {
    local partial partials[GROUP_SIZE];
    const uint me = (uint)get_local_id(0);
    const uint first = (uint)get_global_id(0);
    const uint items = (uint)get_global_size(0);
    const uint steps = (count / EXPR_WIDTH + items - 1 - first) / items;
    partials[me] = fold(first * EXPR_WIDTH, items * EXPR_WIDTH, steps, count, EXPR_ARGUMENTS);

    for (uint left = GROUP_SIZE; left > 1; left = (left + 1) / 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint partner = me + (left + 1) / 2;
        if (partner < left) partials[me] = merge(partials[me], partials[partner]);
    }
    if (me == 0) report(slots, partials[0]);
}

// Groups of GROUP_SIZE work-items stride over the input together, so neighbours read neighbouring vectors.

GROUP_KERNEL void reduce(BELL_PARAMETERS, global uchar* mail, uint mail_offset, uint count, EXPR_PARAMETERS) {
    local partial partials[GROUP_SIZE];
    const uint me = (uint)get_local_id(0);
    const uint first = (uint)get_global_id(0);
    const uint items = (uint)get_global_size(0);
    const uint steps = (count / EXPR_WIDTH + items - 1 - first) / items;
    partials[me] = fold(first * EXPR_WIDTH, items * EXPR_WIDTH, steps, count, EXPR_ARGUMENTS);

    for (uint left = GROUP_SIZE; left > 1; left = (left + 3) / 4) {
        group_sync();
        const uint next = (left + 3) / 4;
        if (me < next) {
            partial own = partials[me];
            UNROLL(3)
            for (uint k = 1; k < 4; ++k)
                if (me + k * next < left) own = merge(own, partials[me + k * next]);
            partials[me] = own;
        }
    }
    if (me == 0) report(mail + mail_offset, partials[0]);
    RING_BELL(true);
}

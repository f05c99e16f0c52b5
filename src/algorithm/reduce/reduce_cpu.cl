// Groups of one work-item, which each take a long run.

kernel void reduce(BELL_PARAMETERS, global uchar* mail, uint mail_offset, uint count, EXPR_PARAMETERS) {
    const ulong vectors = count / EXPR_WIDTH;
    const uint begin = (uint)(vectors * get_group_id(0) / get_num_groups(0));
    const uint end = (uint)(vectors * (get_group_id(0) + 1) / get_num_groups(0));
    report(mail + mail_offset, fold(begin * EXPR_WIDTH, EXPR_WIDTH, end - begin, count, EXPR_ARGUMENTS));
    RING_BELL(true);
}

// Writes `rows` rows of `columns` elements of expression 0, from its element `first` on. With AT_POSITIONS,
// expression 1 says where each goes. A work-item takes EACH elements of one row, a group's width apart, and
// loads them all before it stores one. With a RUN it takes that many neighbours instead, in a loop of which a
// CPU's compiler makes vectors.

#if IN_ROWS
#define ELEMENT(root, i, along) EXPR##root##_IN_ROW(i, along)
#else // The walks' rows are too short to be worth it, so all is one row here.
#define ELEMENT(root, i, along) EXPR##root(i + (uint)(along))
#endif

#if AT_POSITIONS
#define PLACE(i, along) ELEMENT(1, i, along)
#else
#define PLACE(i, along) (i + (along))
#endif

kernel void assign_rows(global expr0_t* out, ulong offset, uint first, uint columns, uint rows,
                        EXPR_PARAMETERS) {
#if RUN > 0
    if (get_global_id(1) >= rows) return;
    const uint i = first + (uint)get_global_id(1) * columns;
    const long end = min((long)(get_global_id(0) + 1) * RUN, (long)columns);
    for (long column = get_global_id(0) * RUN; column < end; ++column)
        out[offset + PLACE(i, column)] = ELEMENT(0, i, column);
#else
    const long width = get_local_size(0);
    const long column = get_global_id(0) + get_group_id(0) * (EACH - 1) * width;
    if (column >= columns || get_global_id(1) >= rows) return;
    const uint i = first + (uint)get_global_id(1) * columns;
    expr0_t own[EACH];
#pragma unroll
    for (int k = 0; k < EACH; ++k)
        own[k] = ELEMENT(0, i, column + k * width < columns ? column + k * width : column);
#pragma unroll
    for (int k = 0; k < EACH; ++k)
        if (column + k * width < columns) out[offset + PLACE(i, column + k * width)] = own[k];
#endif
}

// Copies `count` elements from or to `positions`. A driver may run these although the kernel that was to
// write the positions failed, so none beyond `last` is followed.

#define COPY_PARAMETERS                                                                                      \
    __global element_t *to, __global const element_t *from, __global const uint *positions, ulong offset,    \
        uint last, uint count

INLINE uint index_in_row(uint row) {
    return ((uint)get_group_id(0) * ROWS + row) * GROUP_SIZE + (uint)get_local_id(0);
}

GROUP_KERNEL void copy_from_positions(COPY_PARAMETERS) {
    element_t own[ROWS];
#pragma unroll
    for (uint row = 0; row < ROWS; ++row)
        own[row] = from[offset + min(positions[min(index_in_row(row), count - 1)], last)];
#pragma unroll
    for (uint row = 0; row < ROWS; ++row)
        if (index_in_row(row) < count) to[index_in_row(row)] = own[row];
}

GROUP_KERNEL void copy_to_positions(COPY_PARAMETERS) {
    element_t own[ROWS];
    uint places[ROWS];
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
        own[row] = from[min(index_in_row(row), count - 1)];
        places[row] = positions[min(index_in_row(row), count - 1)];
    }
#pragma unroll
    for (uint row = 0; row < ROWS; ++row)
        if (index_in_row(row) < count && places[row] <= last) to[offset + places[row]] = own[row];
}

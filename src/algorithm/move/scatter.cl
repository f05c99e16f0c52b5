// Writes expression 0 at the positions of expression 1, where those are among the `size` from `first` on.
// A work-item takes ROWS elements, a group apart, and loads them all before it stores one.
//
// Work-items that store a vector or struct to one place might each get some members in. So with CLAIMS,
// `claim` first leaves the index of one of them there in `claims`, and only that one stores.

#define SCATTER_PARAMETERS ulong first, ulong size, uint count, EXPR_PARAMETERS

#if CLAIMS
kernel void claim(global uint* claims, SCATTER_PARAMETERS) {
    const uint i = (uint)get_global_id(0);
    const ulong place = i < count ? (ulong)EXPR1(i) - first : size;
    if (place < size) atomic_xchg(claims + place, i);
}
#endif

kernel void scatter(global expr0_t* out, ulong offset, global const uint* claims, SCATTER_PARAMETERS) {
    const uint items = (uint)get_local_size(0);
    const uint begin = (uint)get_group_id(0) * ROWS * items + (uint)get_local_id(0);
    if (begin >= count) return;
    ulong places[ROWS];
    expr0_t values[ROWS];
#pragma unroll
    for (uint row = 0; row < ROWS; ++row) {
        const uint i = begin + row * items;
        places[row] = i < count ? (ulong)EXPR1(i) - first : size;
        if (CLAIMS && places[row] < size && claims[places[row]] != i) places[row] = size;
    }
#pragma unroll
    for (uint row = 0; row < ROWS; ++row)
        if (places[row] < size) values[row] = EXPR0(begin + row * items);
#pragma unroll
    for (uint row = 0; row < ROWS; ++row)
        if (places[row] < size) out[offset + places[row]] = values[row];
}

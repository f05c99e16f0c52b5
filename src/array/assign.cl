// Writes expression 0 to `out`, one vector per work-item. Those after the last whole vector each write one of
// the elements that are left. `out` may be one of the operands, since each element is read only by the item
// that writes it.

#ifndef ASSIGN_PARAMETERS
#define ASSIGN_PARAMETERS global expr0_t *out, ulong offset, uint count, EXPR_PARAMETERS
#define ASSIGN_OFFSET offset
#endif

#if ROWS > 1

// Here a work-item takes ROWS single elements, a group apart, and loads them all before it stores one.
kernel void assign(BELL_PARAMETERS, ASSIGN_PARAMETERS) {
    const uint items = (uint)get_local_size(0);
    const uint first = (uint)get_group_id(0) * ROWS * items + (uint)get_local_id(0);
    if (first < count) {
        expr0_t own[ROWS];
#pragma unroll
        for (uint row = 0; row < ROWS; ++row)
            own[row] = EXPR0(first + row * items < count ? first + row * items : first);
#pragma unroll
        for (uint row = 0; row < ROWS; ++row)
            if (first + row * items < count) out[ASSIGN_OFFSET + first + row * items] = own[row];
    }
    RING_BELL(false);
}

#else

kernel void assign(BELL_PARAMETERS, ASSIGN_PARAMETERS) {
    const uint item = (uint)get_global_id(0), vectors = count / EXPR_WIDTH;
    out += ASSIGN_OFFSET;
    if (item < vectors) {
        const uint first = item * EXPR_WIDTH;
#ifdef SPARING // Vectors of 16 bytes, most of which may keep their value.
        const expr0_vector fresh = EXPR0_VECTOR(first);
        global expr0_vector* const target = (global expr0_vector*)(out + first);
        if (any(as_uint4(fresh) != as_uint4(*target))) *target = fresh;
#elif EXPR_ALIGNED
        *(global expr0_bits*)(out + first) = EXPR0_BITS_AT(first);
#else
        STORE_VECTOR(EXPR0_VECTOR(first), out + first);
#endif
    } else if (item - vectors < count % EXPR_WIDTH) {
        const uint i = vectors * EXPR_WIDTH + (item - vectors);
        out[i] = EXPR0(i);
    }
    RING_BELL(false);
}

#endif

// Writes expression 0 to `out`, one vector per work-item. The work-item after the last whole vector writes
// what is left. `out` may be one of the operands, since each element is read only by the item that writes it.

kernel void assign(global expr0_t* out, ulong offset, uint count, EXPR_PARAMETERS) {
    const uint first = (uint)get_global_id(0) * EXPR_WIDTH;
    out += offset;
    if (first + EXPR_WIDTH <= count) {
#if EXPR_ALIGNED
        *(global expr0_vector*)(out + first) = EXPR0_VECTOR(first);
#else
        STORE_VECTOR(EXPR0_VECTOR(first), out + first);
#endif
    } else {
#pragma unroll 1
        for (uint i = first; i < count; ++i) out[i] = EXPR0(i);
    }
}

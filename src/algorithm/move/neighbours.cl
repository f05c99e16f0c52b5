// Writes OP(element, the one before it) for each element of expression 0, and the very first one as it is.

/// For element `i`, which has that `value`.
#define WITH_EARLIER(i, value, loaded)                                                                       \
    (EXPR_FIRST + i == 0 ? value : OP(value, i == 0 ? before_piece : loaded))

GROUP_KERNEL void with_neighbours(BELL_PARAMETERS, __global op_t* out, uint size, uint tile_size,
                                  op_t before_piece, OP_PARAMETERS, EXPR_PARAMETERS) {
    const uint begin = get_group_id(0) * tile_size, end = begin + min(size - begin, tile_size);
#pragma unroll 1
    for (uint i = begin + item_id() * EXPR_WIDTH; i + EXPR_WIDTH <= end; i += GROUP_SIZE * EXPR_WIDTH) {
        op_t own[EXPR_WIDTH];
        EXPR0_LOAD(i, own);
        const op_t loaded = EXPR0(max(i, 1u) - 1); // With no branch around it, the load can start early.
#pragma unroll
        for (uint k = EXPR_WIDTH - 1; k != 0; --k) own[k] = OP(own[k], own[k - 1]);
        own[0] = WITH_EARLIER(i, own[0], loaded);
        *(__global expr0_bits*)(out + i) = EXPR0_BITS(LOAD_VECTOR(own));
    }
#pragma unroll 1
    for (uint i = end - end % EXPR_WIDTH + item_id(); i < end; i += GROUP_SIZE) {
        const op_t value = EXPR0(i);
        out[i] = WITH_EARLIER(i, value, EXPR0(i - 1));
    }
    RING_BELL(false);
}

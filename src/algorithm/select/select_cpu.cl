// Keeps some values, in order, one long tile per work-item.

#define BLOCK 256

__kernel void sum_tiles(uint size, uint tile_size, __global sum_t* totals, SELECT_PARAMETERS) {
    const uint begin = get_global_id(0) * tile_size, end = begin + min(size - begin, tile_size);
    sum_t count = 0;
    for (uint i = begin; i < end; ++i) count += keeps(i, KEEP_ARGUMENTS);
    totals[get_global_id(0)] = count;
}

__kernel void finish_tiles(uint size, uint tile_size, __global const sum_t* before_tile, SELECT_PARAMETERS) {
    const uint begin = get_global_id(0) * tile_size, end = begin + min(size - begin, tile_size);
    // After a failed command `before_tile` may be anything, and the writes must still stay in the buffers.
    uint next = begin == 0 ? 0 : min(before_tile[get_global_id(0)], begin);
    for (uint block = begin; block < end; block += BLOCK) {
        // Every value is stored, and a rejected one is then overwritten: no branch to mispredict.
        const uint length = min(end - block, (uint)BLOCK);
        expr0_t packed[BLOCK], others[BLOCK];
        uint count = 0;
        for (uint k = 0; k < length; ++k) {
            packed[count] = EXPR0(block + k);
            if (KEEP_REST) others[k - count] = packed[count];
            count += keeps(block + k, KEEP_ARGUMENTS);
        }
        for (uint k = 0; k < count; ++k) out[next + k] = packed[k];
        if (KEEP_REST)
            for (uint k = 0; k < length - count; ++k) rest[block - next + k] = others[k];
        next += count;
    }
    if (end == size) *kept_in_all = next;
}

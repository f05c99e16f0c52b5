// Prefix sums of an expression, one long tile per work-item. Tiles start at multiples of four.

/// Only within a block are elements added one after the other.
#define BLOCK (PAIRWISE ? 128 : 4096)

/// Writes around the caches, which saves reading each line that is about to be replaced.
#if STREAMING && defined(__x86_64__) && defined(__clang__)
#define store4(values, target) __builtin_nontemporal_store(values, target)
#define finish_stores() __builtin_ia32_sfence()
#else
#define store4(values, target) (*(target) = (values))
#define finish_stores()
#endif

__kernel void sum_tiles(uint size, uint tile_size, __global sum_t* totals, SCAN_PARAMETERS) {
    const uint begin = get_global_id(0) * tile_size, end = begin + min(size - begin, tile_size);
    const uint fours_end = end & ~3u;
    sum_t total = NO_SUM, kept[PAIRWISE_ROOM];
    for (uint block = begin; block < fours_end; block += BLOCK) {
        const uint block_end = min(fours_end, block + BLOCK);
        sum4_t sum = NO_SUM;
        for (uint i = block; i < block_end; i += 4) sum += CONVERT_VECTOR(sum_t, EXPR0_VECTOR(i));
        sum_t of_block = (sum.x + sum.y) + (sum.z + sum.w);
        ADD_TERM(total, of_block, (block - begin) / BLOCK, kept, PLUS);
    }
    for (uint i = fours_end; i < end; ++i) total += (sum_t)EXPR0(i);
    totals[get_global_id(0)] = total;
}

__kernel void finish_tiles(uint size, uint tile_size, __global const sum_t* before_tile, SCAN_PARAMETERS) {
    const uint begin = get_global_id(0) * tile_size, end = begin + min(size - begin, tile_size);
    const uint fours_end = end & ~3u;
    if (begin != 0) start += before_tile[get_global_id(0)];
    sum_t in_tile = NO_SUM, kept[PAIRWISE_ROOM];
    for (uint block = begin; block < fours_end; block += BLOCK) {
        const uint block_end = min(fours_end, block + BLOCK);
        const sum4_t before_block = start + in_tile;
        sum4_t in_block = NO_SUM;
        for (uint i = block; i < block_end; i += 4) {
            const sum4_t sums = running_sums(CONVERT_VECTOR(sum_t, EXPR0_VECTOR(i)));
            const sum4_t in_four = exclusive ? (sum4_t)(NO_SUM, sums.xyz) : sums;
            store4(CONVERT_VECTOR(result_t, before_block + (in_block + in_four)),
                   (__global VECTOR_OF(result_t)*)(out + i));
            in_block += sums.wwww;
        }
        sum_t of_block = in_block.x;
        ADD_TERM(in_tile, of_block, (block - begin) / BLOCK, kept, PLUS);
    }
    finish_stores();
    for (uint i = fours_end; i < end; ++i) {
        const sum_t with_this = in_tile + (sum_t)EXPR0(i);
        out[i] = (result_t)(start + (exclusive ? in_tile : with_this));
        in_tile = with_this;
    }
}

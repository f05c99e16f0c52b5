// The CPU shape of fold_runs.cl: a work-item reads its tile twice, the second time from its cache.

#define TILE_SIZE tile_size
#define closing_item(size) 0u
#define prepare_tile(tile, space)

/// Only within a block are elements joined one after the other.
#define BLOCK (PAIRWISE ? 16u : tile->size)

typedef uint tile_space;

typedef struct {
    uint begin, size;
} tile_share;

INLINE void summarise_tile(summary* total, const tile_share* tile, __local tile_space* space,
                           OWN_PARAMETERS) {
    summary kept[PAIRWISE_ROOM];
    clear_summary(total, OWN_ARGUMENTS);
    for (uint done = 0; done < tile->size; done += BLOCK) {
        const uint begin = tile->begin + done, end = begin + min(tile->size - done, BLOCK);
        summary block;
        load_element(&block, begin, OWN_ARGUMENTS);
        for (uint i = begin + 1; i < end; ++i) {
            summary next;
            load_element(&next, i, OWN_ARGUMENTS);
            block = JOIN(block, next);
        }
#if PAIRWISE
        ADD_TERM(*total, block, done / BLOCK, kept, JOIN);
#else
        *total = block;
#endif
    }
}

INLINE void finish_tile(const prefix* before, const tile_share* tile, __local tile_space* space,
                        OWN_PARAMETERS) {
    summary in_tile, kept[PAIRWISE_ROOM];
    for (uint done = 0; done < tile->size; done += BLOCK) {
        const uint begin = tile->begin + done, end = begin + min(tile->size - done, BLOCK);
        prefix before_block = *before;
        if (done != 0) extend(&before_block, &in_tile, OP_ARGUMENTS);
        summary block;
        take_in_turn(&block, &before_block, begin, end, OWN_ARGUMENTS);
#if PAIRWISE
        ADD_TERM(in_tile, block, done / BLOCK, kept, JOIN);
#endif
    }
}

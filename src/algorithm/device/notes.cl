// Words of global memory through which running groups talk. They order nothing else, so each word says by
// itself whether it is the one awaited. OpenCL does not promise that another group ever goes on, so whoever
// waits gives up after PATIENCE attempts, and does the missing work.

/// Only an atomic is sure to reach past the caches of a compute unit, except in PTX. But many of them on one
/// word take turns, and a stale word only makes the reader try again.
#define IS_ATOMIC(attempt) (!USE_PTX && (attempt) % ATOMIC_EVERY == ATOMIC_EVERY - 1)

INLINE uint read_word(__global uint* word, uint attempt) {
    return IS_ATOMIC(attempt) ? atomic_add(word, 0) : *(volatile __global uint*)word;
}

/// On an H200 others see an atomic sooner than a store.
INLINE void write_word(__global uint* word, uint value) {
    atomic_xchg(word, value);
}

/// The two words need not be of the same moment.
INLINE uint2 read_two_words(__global uint* words, uint attempt) {
    return USE_PTX ? *(volatile __global uint2*)words
                   : (uint2)(read_word(words, attempt), read_word(words + 1, attempt));
}

/// The tile of this group. NVIDIA's cards start groups in order. Elsewhere tiles are handed out as groups
/// start, by a `counter` that ends at zero again, so that a group seldom waits for one that has not begun.
INLINE uint claim_tile(__global uint* counter, __local uint* claimed) {
#if USE_PTX
    return (uint)get_group_id(0);
#else
    const uint tiles = (uint)get_num_groups(0);
    if (item_id() == 0) {
        const uint ticket = tiles == 1 ? 0 : atomic_inc(counter);
        if (tiles != 1 && ticket == tiles - 1) atomic_xchg(counter, 0);
        *claimed = min(ticket, tiles - 1); // After a failed command the counter may be anything.
    }
    group_sync();
    return *claimed;
#endif
}

/// For tests: whether the tile's group behaves as if it had stalled before it told the others anything.
INLINE bool is_stalled(uint tile) {
#if STALLED_TILES
    return tile % STALLED_TILES == STALLED_TILES - 1;
#else
    return false;
#endif
}

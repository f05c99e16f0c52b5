// A scan over one `summary` from each work-item of a group, by JOIN, which takes JOIN_PARAMETERS.

#ifdef HAS_WARP_READ
static inline summary summary_of_earlier_item(summary own, uint distance) {
    union {
        uint words[(sizeof(summary) + 3) / 4];
        summary whole;
    } box;
    box.words[sizeof box.words / 4 - 1] = 0;
    box.whole = own;
#pragma unroll
    for (uint word = 0; word < sizeof box.words / 4; ++word)
        box.words[word] = warp_read_earlier(box.words[word], distance);
    return box.whole;
}
#endif

/// Joins `own` with those of all earlier work-items, of which only the first `count` need be anything.
/// `items` has room for a summary of each work-item, and is free at once afterwards. `warps` has room for one
/// of each warp, and is free after a barrier.
INLINE void scan_group(summary* own, uint count, __local summary* items, __local summary* warps,
                       JOIN_PARAMETERS) {
    const uint item = item_id();
#ifdef HAS_WARP_READ
    if (warps_are_real()) {
#pragma unroll
        for (uint distance = 1; distance < WARP_SIZE; distance *= 2) {
            const summary earlier = summary_of_earlier_item(*own, distance);
            if (warp_item_id() >= distance && item < count) *own = JOIN(earlier, *own);
        }
        if (warp_item_id() == WARP_SIZE - 1) warps[warp_id()] = *own;
        group_sync();
        summary before = warps[0];
#pragma unroll
        for (uint warp = 1; warp < WARPS - 1; ++warp)
            if (warp < warp_id() && item < count) before = JOIN(before, warps[warp]);
        if (warp_id() != 0 && item < count) *own = JOIN(before, *own);
        return;
    }
#endif
#pragma unroll 1
    for (uint distance = 1; distance < GROUP_SIZE; distance *= 4) {
        items[item] = *own;
        group_sync();
#pragma unroll
        for (uint step = 1; step < 4; ++step)
            if (item >= step * distance && item < count) *own = JOIN(items[item - step * distance], *own);
        group_sync();
    }
}

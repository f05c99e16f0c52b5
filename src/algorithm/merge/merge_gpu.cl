// Merging with one tile of the output per group, in local memory. A work-item makes SPAN neighbouring
// elements. SPAN is odd, so that neighbouring work-items use different banks.

#define TILE_SIZE (GROUP_SIZE * SPAN)

/// A merge loads, but does not use, up to SPAN elements past its inputs.
#define TILE_ROOM (TILE_SIZE + SPAN + 1)

DEFINE_SPLIT(split_local, __local)

/// How a group learns that its work-items disagree on who takes which elements, as they may without an order.
typedef struct {
    ushort starts[GROUP_SIZE]; ///< Each work-item's first element of the second range.
    uint disagree;             ///< Whether one has not stopped where the next starts. It stays set.
} span_starts;

/// Comes before a barrier.
INLINE void clear_span_starts(__local span_starts* between) {
    if (item_id() == 0) between->disagree = 0;
}

/// Writes this work-item's `own` over its span of the tile.
INLINE void put_spans(const op_t* own, __local op_t* tile) {
#pragma unroll
    for (uint k = 0; k < SPAN; ++k) tile[item_id() * SPAN + k] = own[k];
}

/// Merges the ranges [begin, middle) and [middle, end) of the tile, of which this work-item makes the
/// elements from `skip` on. If that would lose an element, or the two are in order
/// already, the tile stays as it is.
INLINE void merge_in_tile(__local op_t* tile, __local span_starts* between, uint begin, uint middle, uint end,
                          uint skip, OP_PARAMETERS) {
    const bool is_in_order = begin == middle || middle == end || !OP(tile[middle], tile[middle - 1]);
    skip = min(skip, end - begin);
    op_t own[SPAN];
    uint j = 0;
    if (!is_in_order) {
        const uint taken =
            split_local(tile + begin, middle - begin, tile + middle, end - middle, skip, OP_ARGUMENTS);
        uint i = begin + taken;
        between->starts[item_id()] = j = middle + skip - taken;
        op_t from_a = tile[i], from_b = tile[j];
#pragma unroll
        for (uint k = 0; k < SPAN; ++k) {
            const bool b_first = j < end && (i >= middle || OP(from_b, from_a));
            own[k] = b_first ? from_b : from_a;
            i += !b_first;
            j += b_first;
            const op_t next = tile[b_first ? j : i];
            from_a = b_first ? from_a : next;
            from_b = b_first ? next : from_b;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!is_in_order && skip + SPAN < end - begin && j != between->starts[item_id() + 1])
        atomic_or(&between->disagree, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!is_in_order && !between->disagree) put_spans(own, tile);
    barrier(CLK_LOCAL_MEM_FENCE);
}

/// Loads `a_count` elements of `a`, and then from `b` up to `count`, which is not 0. The last one is repeated
/// to the end of the tile, so that every load can start at once.
INLINE void load_tile(__local op_t* tile, __global const op_t* a, uint a_count, __global const op_t* b,
                      uint count) {
    op_t own[SPAN];
#pragma unroll
    for (uint k = 0; k < SPAN; ++k) {
        const uint i = min(k * GROUP_SIZE + item_id(), count - 1);
        own[k] = *(i < a_count ? a + i : b + (i - a_count));
    }
#pragma unroll
    for (uint k = 0; k < SPAN; ++k) tile[k * GROUP_SIZE + item_id()] = own[k];
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void store_tile(__local const op_t* tile, __global op_t* out, uint count) {
#pragma unroll
    for (uint k = 0; k < SPAN; ++k)
        if (k * GROUP_SIZE + item_id() < count)
            out[k * GROUP_SIZE + item_id()] = tile[k * GROUP_SIZE + item_id()];
}

/// Sorts each tile.
GROUP_KERNEL void sort_runs(BELL_PARAMETERS, __global op_t* values, uint size, uint tile_size,
                            OP_PARAMETERS) {
    __local op_t tile[TILE_ROOM];
    __local span_starts between;
    clear_span_starts(&between);
    values += get_group_id(0) * TILE_SIZE;
    const uint count = min(size - (uint)get_group_id(0) * TILE_SIZE, (uint)TILE_SIZE),
               first = item_id() * SPAN;
    load_tile(tile, values, count, values, count);

    op_t own[SPAN];
#pragma unroll
    for (uint k = 0; k < SPAN; ++k) own[k] = tile[first + k];
#pragma unroll
    for (uint round = 0; round < SPAN; ++round) { // Only neighbours change places, which is stable.
#pragma unroll
        for (uint k = 1 + round % 2; k < SPAN; k += 2) {
            const op_t left = own[k - 1], right = own[k];
            const bool swaps = (first + k < count) & OP(right, left);
            own[k - 1] = swaps ? right : left;
            own[k] = swaps ? left : right;
        }
    }
    put_spans(own, tile);
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
    for (uint items = 1; items * SPAN < count; items *= 2) {
        const uint begin = min((item_id() & ~(2 * items - 1)) * SPAN, count);
        const uint middle = min(begin + items * SPAN, count), end = min(middle + items * SPAN, count);
        merge_in_tile(tile, &between, begin, middle, end, first - begin, OP_ARGUMENTS);
    }
    barrier(CLK_GLOBAL_MEM_FENCE); // The stores replace what other work-items loaded.
    store_tile(tile, values, count);
    RING_BELL(false);
}

/// Finds the cuts of that many `levels` above a lone tile. Each round waits for global memory, so the
/// work-items share out the cuts, and try many places for each at once.
INLINE void search_cuts(__local uint* found, const tile_set* alone, uint levels, MERGE_PARAMETERS) {
    const uint way_bits = 31 - clz(GROUP_SIZE / max(levels, 1u)), level = item_id() >> way_bits;
    const uint way = item_id() - (level << way_bits), middle = halving_tile(alone->first, min(level, 31u));
    const bool searches = level < levels && middle < alone->count;
    const uint index = searches ? middle * TILE_SIZE : 0;
    const merge_pair pair = pair_at(index, MERGE_ARGUMENTS);
    const uint count = index - pair.begin, base = pair.begin / 2;
    uint low = count - min(count, pair.b_size), high = min(count, pair.a_size);
    if (searches && way == 0) found[1 + level] = base + high;

    // The cut is among so many places from `low` on.
    uint places = levels == 0 ? 1 : 2u << (31 - clz(max(run != 0 ? run : min(a_size, size - a_size), 1u)));
    while (places > 1) {
        group_sync();
        places = max(places >> max(way_bits, 1u), 1u);
        const uint tried = low + (way + 1) * places - 1;
        if (searches && tried < high && OP(pair.b[count - 1 - tried], pair.a[tried]))
            atomic_min(found + 1 + level, base + tried);
        group_sync();
        if (searches) high = found[1 + level] - base;
        low += (high - low) & (0u - places);
    }
}

/// Without `splits`, each group finds its own.
GROUP_KERNEL void merge_tiles(BELL_PARAMETERS, __global op_t* out, __global const uint* splits,
                              uint tile_size, MERGE_PARAMETERS) {
    __local op_t tile[TILE_ROOM];
    __local span_starts between;
    clear_span_starts(&between);
    const uint index = get_group_id(0), begin = index * TILE_SIZE, count = min(size - begin, (uint)TILE_SIZE);
    const merge_pair pair = pair_at(begin, MERGE_ARGUMENTS);
    const bool ends_pair = begin + count == pair.begin + pair.a_size + pair.b_size;
    const tile_set alone = {index, 0, get_num_groups(0), TILE_SIZE};
    __local uint found[33];
    search_cuts(found, &alone, splits == 0 ? all_levels(&alone) : 0, MERGE_ARGUMENTS);
    const uint2 taken = splits == 0 ? fitted_splits(index, found, &alone, MERGE_ARGUMENTS)
                                    : (uint2)(splits[index], splits[ends_pair ? index : index + 1]);
    const uint a_begin = possible_split(taken.x, &pair, begin), b_begin = begin - pair.begin - a_begin;
    const uint a_count = clamp(sub_sat(ends_pair ? pair.a_size : taken.y, a_begin),
                               sub_sat(count, pair.b_size - b_begin), count);
    load_tile(tile, pair.a + a_begin, a_count, pair.b + b_begin, count);
    merge_in_tile(tile, &between, 0, a_count, count, item_id() * SPAN, OP_ARGUMENTS);
    store_tile(tile, out + begin, count);
    RING_BELL(false);
}

// Merging with one long tile of the output per work-item.

/// Sorts each run of SPAN elements by insertion.
__kernel void sort_runs(BELL_PARAMETERS, __global op_t* values, uint size, uint tile_size, OP_PARAMETERS) {
    const uint begin = get_global_id(0) * tile_size, end = begin + min(size - begin, tile_size);
    for (uint i = begin; i < end; ++i) {
        const op_t value = values[i];
        uint place = i;
        for (; place % SPAN != 0 && OP(value, values[place - 1]); --place) values[place] = values[place - 1];
        values[place] = value;
    }
    RING_BELL(false);
}

__kernel void merge_tiles(BELL_PARAMETERS, __global op_t* out, __global const uint* splits, uint tile_size,
                          MERGE_PARAMETERS) {
    const uint begin = get_global_id(0) * tile_size, end = begin + min(size - begin, tile_size);
    for (uint next = begin; next < end;) {
        const merge_pair pair = pair_at(next, MERGE_ARGUMENTS);
        const uint stop = min(end, pair.begin + pair.a_size + pair.b_size);
        uint i = next == begin ? possible_split(splits[get_global_id(0)], &pair, begin) : 0,
             j = next - pair.begin - i;
        const uint whole = stop - pair.begin;
        const uint a_end =
            whole == pair.a_size + pair.b_size
                ? pair.a_size
                : clamp(possible_split(splits[get_global_id(0) + 1], &pair, stop), i, i + (stop - next));
        for (const uint b_end = whole - a_end; i < a_end && j < b_end; ++next) {
            const op_t from_a = pair.a[i], from_b = pair.b[j];
            const uint b_first = OP(from_b, from_a);
            out[next] = b_first ? from_b : from_a;
            i += 1 - b_first;
            j += b_first;
        }
        for (; i < a_end; ++next) out[next] = pair.a[i++];
        for (; next < stop; ++next) out[next] = pair.b[j++];
    }
    RING_BELL(false);
}

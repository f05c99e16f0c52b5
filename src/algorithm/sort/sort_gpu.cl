// A pass of the radix sort for any GPU, with one run of tiles per group: count_runs, sum_columns,
// scatter_runs. No group waits for another.

GROUP_KERNEL void count_runs(PASS_PARAMETERS, ulong run_size, __global position_t* counts) {
    __local uint run_counts[DIGITS];
    const ulong begin = get_group_id(0) * run_size;
    const uint length = min(size - begin, run_size);
    if (owns_digit()) run_counts[item_id()] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
    for (uint i = item_id(); i < length; i += GROUP_SIZE)
        atomic_inc(run_counts + digit_of(keys[begin + i], flip, pass));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (owns_digit()) counts[get_group_id(0) * DIGITS + item_id()] = run_counts[item_id()];
}

GROUP_KERNEL void scatter_runs(PASS_PARAMETERS, ulong run_size, __global const position_t* counts) {
    __local sort_space space;
    const uint digit = item_id() % DIGITS;
    position_t start = digit_prefix(counts[get_num_groups(0) * DIGITS + digit], &space);
    start += counts[get_group_id(0) * DIGITS + digit];

    const ulong begin = get_group_id(0) * run_size, end = min(size, begin + run_size);
    for (ulong tile_begin = begin; tile_begin < end; tile_begin += TILE_SIZE) {
        tile_share tile;
        tile.begin = tile_begin;
        count_tile(&tile, &space, PASS_ARGUMENTS);
        place_keys_in_tile(&tile, &space);
        stage_first_keys(&tile, &space);
        // After a failed command `counts` may be anything, and the writes must still stay in the buffer.
        const uint own_keys = min(tile.digit_count, sub_sat(tile.size, tile.digit_place));
        write_tile(&tile, min(start, (position_t)size - own_keys), &space, PASS_ARGUMENTS);
        start += tile.digit_count;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

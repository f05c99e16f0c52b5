// One key and one total per run: reduce_tiles, scan_summaries, pack_runs. The input is read only once, and no
// group waits for another. Each head gives the key of the run that it starts, and the total of the one it
// ends.

/// Leaves those of a tile's heads at the start of the tile's own range of `keys` and `totals`. The first
/// total lacks what lies in earlier tiles.
GROUP_KERNEL void reduce_tiles(uint size, uint tile_size, __global summary* summaries, __global expr1_t* keys,
                               __global op_t* totals, RUN_PARAMETERS) {
    __local summary shared[SHARED_SIZE];
    const uint begin = get_group_id(0) * tile_size, end = begin + min(size - begin, tile_size);
    summary carry = {start, 0};
    for (uint step = begin; step < end; step += STEP_SIZE) {
        const uint first = step + get_local_id(0) * SPAN;
        step_share own;
        load_step_share(&own, first, end, RUN_ARGUMENTS);
        summary running = scan_step(fold_step_share(&own, OP_ARGUMENTS), &carry, /*has_first_carry=*/false,
                                    step - begin, end - step, shared, OP_ARGUMENTS);
#pragma unroll
        for (uint k = 0; k < SPAN; ++k) {
            const summary next = element_of(&own, k);
            if (next.heads != 0 && k < own.length) {
                keys[begin + running.heads] = own.keys[k];
                totals[begin + running.heads] = running.value;
            }
            running = k == 0 && first == begin ? next : join(running, next, OP_ARGUMENTS);
        }
    }
    if (get_local_id(0) == 0) summaries[1 + get_group_id(0)] = carry;
}

/// The very first head ends no run, and the last piece also has the total of the very last run.
GROUP_KERNEL void pack_runs(uint size, uint tile_size, __global const summary* summaries,
                            __global const expr1_t* keys, __global const op_t* totals,
                            __global expr1_t* keys_out, __global op_t* totals_out, uint is_last_piece,
                            RUN_PARAMETERS) {
    const uint tile = get_group_id(0), begin = tile * tile_size, skipped = EXPR_FIRST == 0;
    const summary before = summaries[tile], after = summaries[tile + 1];
    const uint base = tile == 0 ? 0 : before.heads;
    for (uint run = get_local_id(0); run < after.heads - base; run += GROUP_SIZE) {
        keys_out[base + run] = keys[begin + run];
        op_t total = totals[begin + run];
        if (run == 0)
            total = is_head(begin, key_at(begin, RUN_ARGUMENTS), RUN_ARGUMENTS) ? before.value
                                                                                : OP(before.value, total);
        if (base + run >= skipped) totals_out[base + run - skipped] = total;
    }
    if (is_last_piece && tile == get_num_groups(0) - 1 && get_local_id(0) == 0)
        totals_out[after.heads - skipped] = after.value;
}

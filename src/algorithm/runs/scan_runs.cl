// A scan that starts afresh at each run: summarise_tiles, scan_summaries, finish_scan.

GROUP_KERNEL void summarise_tiles(uint size, uint tile_size, __global summary* summaries, RUN_PARAMETERS) {
    __local summary shared[SHARED_SIZE];
    const uint begin = get_group_id(0) * tile_size, end = begin + min(size - begin, tile_size);
    summary carry = {start, 0};
    for (uint step = begin; step < end; step += STEP_SIZE) {
        step_share own;
        load_step_share(&own, step + get_local_id(0) * SPAN, end, RUN_ARGUMENTS);
        scan_step(fold_step_share(&own, OP_ARGUMENTS), &carry, /*has_first_carry=*/false, step - begin,
                  end - step, shared, OP_ARGUMENTS);
    }
    if (get_local_id(0) == 0) summaries[1 + get_group_id(0)] = carry;
}

GROUP_KERNEL void finish_scan(uint size, uint tile_size, __global const summary* summaries,
                              __global op_t* out, RUN_PARAMETERS) {
    __local summary shared[SHARED_SIZE];
    const uint begin = get_group_id(0) * tile_size, end = begin + min(size - begin, tile_size);
    summary carry = summaries[get_group_id(0)];
    for (uint step = begin; step < end; step += STEP_SIZE) {
        const uint first = step + get_local_id(0) * SPAN;
        step_share own;
        load_step_share(&own, first, end, RUN_ARGUMENTS);
        summary running = scan_step(fold_step_share(&own, OP_ARGUMENTS), &carry, /*has_first_carry=*/true,
                                    step - begin, end - step, shared, OP_ARGUMENTS);
#pragma unroll
        for (uint k = 0; k < SPAN; ++k) {
            const op_t before = own.heads >> k & 1 ? start : running.value;
            running = join(running, element_of(&own, k), OP_ARGUMENTS);
            own.values[k] = exclusive ? before : running.value;
        }
        if (own.length == SPAN) {
#pragma unroll
            for (uint k = 0; k < SPAN; k += EXPR_WIDTH)
                *(__global expr0_vector*)(out + first + k) = LOAD_VECTOR(own.values + k);
        } else {
#pragma unroll
            for (uint k = 0; k < SPAN; ++k)
                if (k < own.length) out[first + k] = own.values[k];
        }
    }
}

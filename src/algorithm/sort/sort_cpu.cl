// A pass of the radix sort with one long run of keys per work-item: count_runs, sum_columns, scatter_runs.

#define BATCH 16

__kernel void count_runs(PASS_PARAMETERS, ulong run_size, __global position_t* counts) {
    const ulong begin = get_global_id(0) * run_size, end = min(size, begin + run_size);
    // Two tables, so that a series of equal digits is not one chain of dependent increments.
    position_t even[DIGITS] = {0}, odd[DIGITS] = {0};
    ulong i = begin;
    for (; i + 2 <= end; i += 2) {
        ++even[digit_of(keys[i], flip, pass)];
        ++odd[digit_of(keys[i + 1], flip, pass)];
    }
    if (i < end) ++even[digit_of(keys[i], flip, pass)];
    for (uint digit = 0; digit < DIGITS; ++digit)
        counts[get_global_id(0) * DIGITS + digit] = even[digit] + odd[digit];
}

/// Keys are collected per digit and written BATCH at a time. Written singly, 256 streams evict each other
/// from the caches whenever they lie a power of two apart, as they do for keys that count upwards.
/// Places are clamped, as `counts` may be anything after a failed command.
__kernel void scatter_runs(PASS_PARAMETERS, ulong run_size, __global const position_t* counts) {
    const ulong begin = get_global_id(0) * run_size, end = min(size, begin + run_size);
    position_t next[DIGITS], before_digit = 0;
    for (uint digit = 0; digit < DIGITS; ++digit) {
        next[digit] = before_digit + counts[get_global_id(0) * DIGITS + digit];
        before_digit += counts[get_global_size(0) * DIGITS + digit];
    }
    bits_t key_batches[DIGITS][BATCH];
    payload_t value_batches[HAS_VALUES ? DIGITS : 1][BATCH];
    uint filled[DIGITS] = {0};
    for (ulong i = begin; i < end; ++i) {
        const bits_t key = keys[i];
        const uint digit = digit_of(key, flip, pass), slot = filled[digit];
        key_batches[digit][slot] = key;
        if (HAS_VALUES) value_batches[digit][slot] = values[i];
        filled[digit] = (slot + 1) % BATCH;
        if (slot != BATCH - 1) continue;
        const ulong place = min((ulong)next[digit], size - BATCH);
        for (uint k = 0; k < BATCH; ++k) keys_out[place + k] = key_batches[digit][k];
#if HAS_VALUES
        for (uint k = 0; k < BATCH; ++k) values_out[place + k] = value_batches[digit][k];
#endif
        next[digit] += BATCH;
    }
    for (uint digit = 0; digit < DIGITS; ++digit) {
        for (uint slot = 0; slot < filled[digit]; ++slot) {
            const ulong place = min((ulong)next[digit] + slot, size - 1);
            keys_out[place] = key_batches[digit][slot];
            if (HAS_VALUES) values_out[place] = value_batches[digit][slot];
        }
    }
}

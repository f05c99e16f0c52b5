// The radix sort with one long run of keys per work-item. A pass is count_runs, sum_columns and scatter_runs.

/// Keys or values that fill at least one line of the cache.
#define BATCH (HAS_VALUES || sizeof(bits_t) >= 4 ? 16u : 64u / (uint)sizeof(bits_t))

__kernel void survey_runs(__global const bits_t* keys, uint size, word_t flip, uint run_size,
                          __global uchar* mail, uint mail_offset) {
    const uint begin = get_global_id(0) * run_size, end = begin + min(size - begin, run_size);
    word_t varying = 0;
    uint steps = 0;
    for (size_t i = max(begin, 1u); i < end; ++i) {
        survey_step(&varying, &steps, order_of(keys[i - 1], flip), order_of(keys[i], flip));
    }
    const key_survey seen = {varying, steps};
    ((__global key_survey*)(mail + mail_offset))[get_global_id(0)] = seen;
}

__kernel void count_runs(BELL_PARAMETERS, PASS_PARAMETERS, uint run_size, __global position_t* counts) {
    const uint begin = get_global_id(0) * run_size, end = begin + min(size - begin, run_size);
    // Several tables, so that a series of equal digits is not one chain of dependent increments.
    position_t tables[4][DIGITS] = {{0}};
    size_t i = begin;
    for (; i + 4 <= end; i += 4) {
#pragma unroll
        for (uint k = 0; k < 4; ++k) ++tables[k][digit_of(keys[i + k], flip, pass)];
    }
    for (; i < end; ++i) ++tables[0][digit_of(keys[i], flip, pass)];
    for (uint digit = 0; digit < DIGITS; ++digit)
        counts[get_global_id(0) * DIGITS + digit] =
            tables[0][digit] + tables[1][digit] + tables[2][digit] + tables[3][digit];
}

/// `counts` has a row of DIGITS for each of `runs`. Replaces each count by the sum of those above it, and
/// appends a row of totals. Runs as one work-item.
__kernel void sum_columns(__global position_t* counts, uint runs) {
    position_t sums[DIGITS] = {0};
    for (uint run = 0; run < runs; ++run, counts += DIGITS) {
        for (uint digit = 0; digit < DIGITS; ++digit) {
            const position_t count = counts[digit];
            counts[digit] = sums[digit];
            sums[digit] += count;
        }
    }
    for (uint digit = 0; digit < DIGITS; ++digit) counts[digit] = sums[digit];
}

/// Keys are collected per digit and written BATCH at a time. Written singly, 256 streams evict each other
/// from the caches whenever they lie a power of two apart, as they do for keys that count upwards.
/// No place is trusted, as `counts` may be anything after a failed command.
__kernel void scatter_runs(BELL_PARAMETERS, PASS_PARAMETERS, uint run_size,
                           __global const position_t* counts) {
    const uint begin = get_global_id(0) * run_size, end = begin + min(size - begin, run_size);
    position_t first[DIGITS], next[DIGITS], before_digit = 0;
    for (uint digit = 0; digit < DIGITS; ++digit) {
        first[digit] = next[digit] = min(before_digit + counts[get_global_id(0) * DIGITS + digit], size);
        before_digit += counts[get_global_size(0) * DIGITS + digit];
    }
    typedef union {
        bits_t each[BATCH];
        uint4 words[BATCH * sizeof(bits_t) / 16];
    } key_batch;
    typedef union {
        payload_t each[BATCH];
        uint4 words[BATCH * sizeof(payload_t) / 16];
    } value_batch;
    key_batch key_batches[DIGITS] __attribute__((aligned(64)));
    value_batch value_batches[HAS_VALUES ? DIGITS : 1] __attribute__((aligned(64)));

#define WRITE_SINGLY(digit, from, to)                                                                        \
    for (uint at = max(from, first[digit]); at < min(to, size); ++at) {                                      \
        keys_out[at] = key_batches[digit].each[at % BATCH];                                                  \
        if (HAS_VALUES) values_out[at] = value_batches[digit].each[at % BATCH];                              \
    }
#define WRITE_WHOLE(batch, to)                                                                               \
    for (uint part = 0; part < sizeof batch / 16; ++part)                                                    \
    STREAM(batch.words[part], (__global uint4*)(to) + part)

    for (size_t i = begin; i < end; ++i) {
        const bits_t key = keys[i];
        const size_t digit = digit_of(key, flip, pass);
        const position_t place = next[digit]++;
        key_batches[digit].each[place % BATCH] = key;
        if (HAS_VALUES) value_batches[digit].each[place % BATCH] = values[i];
        if (place % BATCH != BATCH - 1) continue;
        const position_t start = place + 1 - BATCH;
        if (start < first[digit] || place >= size) {
            WRITE_SINGLY(digit, start, place + 1);
        } else {
            WRITE_WHOLE(key_batches[digit], keys_out + start);
            if (HAS_VALUES) WRITE_WHOLE(value_batches[digit], values_out + start);
        }
    }
    for (uint digit = 0; digit < DIGITS; ++digit)
        WRITE_SINGLY(digit, next[digit] / BATCH * BATCH, next[digit]);
    finish_streaming();
}

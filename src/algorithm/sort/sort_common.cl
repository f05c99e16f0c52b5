// The sorting kernels that every shape shares. The host defines HAS_VALUES, and payload_t, the unsigned type
// of a value's size. Keys are only ever moved, so every bit of them survives.

#define DIGITS 256
#define PASSES ((uint)sizeof(bits_t))

/// A part has at most 2^31 keys.
typedef uint position_t;

static inline uint digit_of(word_t key, word_t flip, uint pass) {
    return (uint)(order_of(key, flip) >> pass * 8) % DIGITS;
}

/// One pass of a radix sort, as every kernel that moves keys takes it.
#define PASS_PARAMETERS                                                                                      \
    __global const bits_t *keys, __global bits_t *keys_out, __global const payload_t *values,                \
        __global payload_t *values_out, ulong size, word_t flip, uint pass
#define PASS_ARGUMENTS keys, keys_out, values, values_out, size, flip, pass

/// A whole sort of few keys in one launch: each work-item counts the keys that belong before its own.
__kernel void place_by_counting(PASS_PARAMETERS) {
    const uint own = get_global_id(0);
    if (own >= size) return;
    const word_t order = order_of(keys[own], flip);
    uint place = 0;
#pragma unroll 8
    for (uint i = 0; i < (uint)size; ++i) {
        const word_t other = order_of(keys[i], flip);
        place += i < own ? other <= order : other < order;
    }
    keys_out[place] = keys[own];
    if (HAS_VALUES) values_out[place] = values[own];
}

/// `counts` has a row of DIGITS for each of `runs`. Replaces each count by the sum of those above it, and
/// appends a row of totals. One work-item per digit.
__kernel void sum_columns(__global position_t* counts, uint runs) {
    counts += get_global_id(0);
    position_t sum = 0;
    for (uint first = 0; first < runs; first += 16) {
        position_t batch[16]; // Loaded ahead of the stores, which they would otherwise wait for.
#pragma unroll
        for (uint k = 0; k < 16; ++k) batch[k] = first + k < runs ? counts[(first + k) * DIGITS] : 0;
#pragma unroll
        for (uint k = 0; k < 16; ++k) {
            if (first + k < runs) counts[(first + k) * DIGITS] = sum;
            sum += batch[k];
        }
    }
    counts[runs * DIGITS] = sum;
}

/// Replaces each probe, a number as from `order_of`, by how many of the sorted keys come before it.
__kernel void count_before(__global const bits_t* keys, ulong size, word_t flip, __global ulong* probes) {
    const ulong probe = probes[get_global_id(0)];
    ulong low = 0, high = size;
    while (low < high) {
        const ulong middle = low + (high - low) / 2;
        if (order_of(keys[middle], flip) < probe)
            low = middle + 1;
        else
            high = middle;
    }
    probes[get_global_id(0)] = low;
}

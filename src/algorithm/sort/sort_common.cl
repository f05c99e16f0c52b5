// The sorting kernels that every shape shares. The host defines DIGIT_BITS, HAS_VALUES, and payload_t, the
// unsigned type of a value's size. Keys are only ever moved, so every bit of them survives.

#define DIGITS (1u << DIGIT_BITS)
#define PASSES (((uint)sizeof(bits_t) * 8 + DIGIT_BITS - 1) / DIGIT_BITS)

/// A part has at most 2^31 keys.
typedef uint position_t;

static inline uint digit_of(word_t key, word_t flip, uint pass) {
    return (uint)(order_of(key, flip) >> pass * DIGIT_BITS) % DIGITS;
}

/// One pass of a radix sort, as every kernel that moves keys takes it.
#define PASS_PARAMETERS                                                                                      \
    __global const bits_t *keys, __global bits_t *keys_out, __global const payload_t *values,                \
        __global payload_t *values_out, uint size, word_t flip, uint pass
#define PASS_ARGUMENTS keys, keys_out, values, values_out, size, flip, pass

/// What a group has seen of neighbouring keys, from which the host learns what it can skip.
typedef struct {
    ulong varying; ///< The bits in which their orders differ.
    ulong steps;
} key_survey;

/// Then their order does not matter.
#define ARE_TIES_ALIKE (!HAS_VALUES && !FLOAT_KEYS)

enum { some_rise = 1, some_tie = 2, some_fall = 4 };

INLINE void survey_step(word_t* varying, uint* steps, word_t earlier, word_t order) {
    *varying |= earlier ^ order;
    if (earlier < order) *steps |= some_rise;
    if (earlier > order) *steps |= some_fall;
    if (!ARE_TIES_ALIKE && earlier == order) *steps |= some_tie;
}

/// The whole sort of keys that only fall.
GROUP_KERNEL void turn_round(BELL_PARAMETERS, PASS_PARAMETERS, uint run_size) {
    const uint begin = get_group_id(0) * run_size, end = begin + min(size - begin, run_size);
#pragma unroll 4
    for (uint i = begin + item_id(); i < end; i += GROUP_SIZE) {
        keys_out[i] = keys[size - 1 - i];
        if (HAS_VALUES) values_out[i] = values[size - 1 - i];
    }
    RING_BELL(false);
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

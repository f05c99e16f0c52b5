// A whole sort of few keys in one launch: a key's place is the number of those that belong before it.

#if GROUP_SIZE == 1

__kernel void place_by_counting(BELL_PARAMETERS, PASS_PARAMETERS) {
    const uint own = get_global_id(0);
    const word_t order = order_of(keys[own], flip);
    uint place = 0;
    for (uint i = 0; i < size; ++i) {
        const word_t other = order_of(keys[i], flip);
        place += i < own ? other <= order : other < order;
    }
    keys_out[place] = keys[own];
    if (HAS_VALUES) values_out[place] = values[own];
    RING_BELL(false);
}

#else

// A group places 32 keys. All keys pass through local memory in lines of 32, and each 32 work-items compare
// the group's keys with some of the lines.
#define LINE 32u
#define STAGED (GROUP_SIZE * 4)

GROUP_KERNEL void place_by_counting(BELL_PARAMETERS, PASS_PARAMETERS) {
    __local word_t orders[STAGED] __attribute__((aligned(16)));
    __local uint places[LINE];
    const uint first = get_group_id(0) * LINE, in_line = item_id() % LINE,
               own = min(first + in_line, size - 1);
    const bits_t key = keys[own];
    const word_t order = order_of(key, flip);
    if (item_id() < LINE) places[item_id()] = 0;
    uint place = 0;
    for (uint staged = 0; staged < size; staged += STAGED) {
#pragma unroll
        for (uint k = item_id(), step = 0; step < 4; k += GROUP_SIZE, ++step) {
            const word_t loaded = order_of(keys[min(staged + k, size - 1)], flip);
            orders[k] = staged + k < size ? loaded : ALL_BITS;
        }
        group_sync();
        for (uint line = item_id() - in_line; line < min((uint)STAGED, size - staged); line += GROUP_SIZE) {
            __local const word_t* const others = orders + line / LINE * LINE;
            if (staged + line < first) {
                _Pragma("unroll") for (uint k = 0; k < LINE; ++k) place += others[k] <= order;
            } else {
                _Pragma("unroll") for (uint k = 0; k < LINE; ++k) place += others[k] < order;
            }
            if (staged + line == first)
                for (uint k = 0; k < in_line; ++k) place += others[k] == order;
        }
        group_sync();
    }
    atomic_add(places + in_line, place);
    group_sync();
    if (item_id() < min(LINE, size - first)) {
        keys_out[places[in_line]] = key;
        if (HAS_VALUES) values_out[places[in_line]] = values[own];
    }
    RING_BELL(false);
}

#endif

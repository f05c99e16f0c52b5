// Which elements of the sorted `a` have a partner in the sorted `b`: the k-th of some tied ones needs the
// k-th of those in `b`. A work-item takes `span` neighbours. It bisects for the first, and goes on from
// there. No index leaves its range even if OP is no order.

/// The first element from `low` to `high` that does not come before `value`, or else `high`.
INLINE uint bisect(__global const op_t* sorted, uint low, uint high, op_t value, OP_PARAMETERS) {
    while (low < high) {
        const uint middle = low + (high - low) / 2;
        const bool is_before = OP(sorted[middle], value);
        low = is_before ? middle + 1 : low;
        high = is_before ? high : middle;
    }
    return low;
}

/// The same in steps that double, which is quicker if the answer is near `low`.
INLINE uint gallop(__global const op_t* sorted, uint low, uint high, op_t value, OP_PARAMETERS) {
    uint step = 1;
    for (; step <= high - low && OP(sorted[low + step - 1], value); step *= 2) low += step;
    return bisect(sorted, low, low + min(step - 1, high - low), value, OP_ARGUMENTS);
}

/// Writes the answers for the elements of `a` from `first` to `end`.
__kernel void find_partners(__global uchar* answers, __global const op_t* a, ulong a_offset, uint first,
                            uint end, __global const op_t* b, ulong b_offset, uint b_size, uint span,
                            OP_PARAMETERS) {
    const uint skipped = (uint)get_global_id(0) * span;
    if (skipped >= end - first) return;
    a += a_offset;
    b += b_offset;
    const uint begin = first + skipped, count = min(end - begin, span);
    op_t value = a[begin];
    uint bound = bisect(b, 0, b_size, value, OP_ARGUMENTS), ties = 0;
    if (begin != 0 && !OP(a[begin - 1], value)) ties = begin - bisect(a, 0, begin, value, OP_ARGUMENTS);
    for (uint k = 0;;) {
        answers[skipped + k] = bound + ties < b_size && !OP(value, b[bound + ties]);
        if (++k == count) return;
        const op_t next = a[begin + k];
        ties = OP(value, next) ? 0 : ties + 1;
        value = next;
        if (ties == 0) bound = gallop(b, bound, b_size, value, OP_ARGUMENTS);
    }
}

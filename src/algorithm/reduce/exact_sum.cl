// The exact sum of floating values. Each work-item adds into one long fixed-point number of its own, so only
// integers are added and no order can matter. The host defines:
//
//   BITS, FRACTION_BITS   the unsigned type as wide as an element, and the bits of that which are its
//   fraction LIMBS, LIMB_BITS      limb k counts units of 2^(k * LIMB_BITS), in 64 bits to leave room for
//   carries ITEMS, BATCH          the work-items in a group, and the vectors that each loads at a time
//
// After the limbs come three counts: of NaNs, of positive and of negative infinities.

#define COLUMNS (LIMBS + 3)
#define COLUMN(k) mine[(k) * ITEMS]
#define SIGN_BIT (8 * sizeof(BITS) - 1)
#define TOP_EXPONENT ((1u << (SIGN_BIT - FRACTION_BITS)) - 1)
#define SUM_KERNEL kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))

// No term reaches 2^52, so a limb cannot overflow within these many vectors and one more.
#define VECTORS_BETWEEN_CARRIES (1024 / EXPR_WIDTH)

EXPR_INLINE void add_exactly(local long* mine, expr0_t value) {
    const BITS bits = EXPR_JOIN(as_, BITS)(value);
    const uint exponent = (uint)(bits >> FRACTION_BITS) & TOP_EXPONENT;
    const BITS leading_one = (BITS)1 << FRACTION_BITS;
    const BITS fraction = bits & (leading_one - 1);
    if (exponent == TOP_EXPONENT) {
        COLUMN(LIMBS + (fraction != 0 ? 0 : 1 + (uint)(bits >> SIGN_BIT))) += 1;
        return;
    }
    const BITS magnitude =
        exponent == 0 ? 2 * fraction : fraction | leading_one; // subnormals count as exponent 1
    const uint limb = exponent / LIMB_BITS;
    const uint shift = exponent % LIMB_BITS;
#if LIMB_BITS == 16
    COLUMN(limb) += (long)(bits >> SIGN_BIT ? -(int)magnitude : (int)magnitude) * (1 << shift);
#else
    const long term = bits >> SIGN_BIT ? -(long)magnitude : (long)magnitude;
    COLUMN(limb) += (uint)term << shift;
    COLUMN(limb + 1) += term >> (32 - shift);
#endif
}

// Leaves LIMB_BITS in every limb but the last, which has the sign.
EXPR_INLINE void pass_on_carries(local long* mine) {
    long carry = 0;
    for (uint k = 0; k + 1 < LIMBS; ++k) {
        carry += COLUMN(k);
        COLUMN(k) = carry & ((1L << LIMB_BITS) - 1);
        carry >>= LIMB_BITS;
    }
    COLUMN(LIMBS - 1) += carry;
}

// Writes each column's sum over the group, at `column * groups + group`.
SUM_KERNEL void sum_exactly(global long* sums, uint count, EXPR_PARAMETERS) {
    local long columns[COLUMNS * ITEMS];
    const uint me = (uint)get_local_id(0);
    local long* const mine = columns + me;
    for (uint k = 0; k < COLUMNS; ++k) COLUMN(k) = 0;
    if (get_global_id(0) == 0)
        for (uint i = count - count % EXPR_WIDTH; i < count; ++i) add_exactly(mine, EXPR0(i));

    // Shares begin at multiples of the group's size, so that its loads are aligned.
    const uint vectors = count / EXPR_WIDTH;
    const ulong rows = (vectors + ITEMS - 1) / ITEMS;
    const uint end = min(vectors, (uint)(rows * (get_group_id(0) + 1) / get_num_groups(0)) * ITEMS);
    uint next = (uint)(rows * get_group_id(0) / get_num_groups(0)) * ITEMS + me;
    do {
        const uint stop = min(end, next + VECTORS_BETWEEN_CARRIES * ITEMS);
        expr0_t values[BATCH * EXPR_WIDTH];
        for (; BATCH > 1 && next + (BATCH - 1) * ITEMS < stop; next += BATCH * ITEMS) {
#pragma unroll
            for (uint k = 0; k < BATCH; ++k)
                EXPR0_LOAD((next + k * ITEMS) * EXPR_WIDTH, values + k * EXPR_WIDTH);
#pragma unroll
            for (uint k = 0; k < BATCH * EXPR_WIDTH; ++k) add_exactly(mine, values[k]);
        }
        for (; next < stop; next += ITEMS) {
            EXPR0_LOAD(next * EXPR_WIDTH, values);
#pragma unroll
            for (uint k = 0; k < EXPR_WIDTH; ++k) add_exactly(mine, values[k]);
        }
        pass_on_carries(mine);
    } while (next < end);

    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = me; k < COLUMNS; k += ITEMS) {
        long total = 0;
        // Each work-item starts somewhere else, and so in another bank.
        for (uint item = 0; item < ITEMS; ++item) total += columns[k * ITEMS + (item + me) % ITEMS];
        sums[k * get_num_groups(0) + get_group_id(0)] = total;
    }
}

// One group for each column.
SUM_KERNEL void sum_columns(global long* totals, global const long* sums, uint groups) {
    local long shared[ITEMS];
    const uint me = (uint)get_local_id(0);
    long total = 0;
    for (uint group = me; group < groups; group += ITEMS) total += sums[get_group_id(0) * groups + group];
    shared[me] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me != 0) return;
    for (uint item = 1; item < ITEMS; ++item) total += shared[item];
    totals[get_group_id(0)] = total;
}

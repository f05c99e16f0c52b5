// The middle step of a prefix sum in three kernels. Only pairwise.cl comes before it in its program.

typedef VECTOR_OF(sum_t) sum4_t;

/// What the two kernels of a scan take after the state of their tiles.
#define SCAN_PARAMETERS __global result_t *out, sum_t start, uint exclusive, EXPR_PARAMETERS

/// Adding it changes nothing, not even the sign of a zero.
#define NO_SUM ((sum_t) - 0.0f)
#define PLUS(a, b) (a + b)

/// Replaces each of `count` totals by the sum of those before it, and appends the sum of all.
/// Runs as one group of up to 256 work-items.
__kernel void scan_totals(__global sum_t* totals, uint count) {
    __local sum_t item_totals[256];
    const uint item = get_local_id(0), items = get_local_size(0);
    const uint length = (count + items - 1) / items;
    const uint begin = min(count, item * length), end = min(count, begin + length);

    sum_t sum = NO_SUM, kept[PAIRWISE_ROOM];
    for (uint i = begin; i < end; ++i) {
        sum_t total = totals[i];
        totals[i] = sum;
        ADD_TERM(sum, total, i - begin, kept, PLUS);
    }
    item_totals[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    sum_t before = NO_SUM;
    for (uint first = 0; first < item; first += 16) {
        sum_t some = NO_SUM;
        for (uint other = first; other < min(item, first + 16); ++other) some += item_totals[other];
        before += some;
    }
    for (uint i = begin; i < end; ++i) totals[i] += before;
    if (item == items - 1) totals[count] = before + sum;
}

static inline sum4_t running_sums(sum4_t values) {
    values += (sum4_t)(NO_SUM, values.xyz);
    return values + (sum4_t)(NO_SUM, NO_SUM, values.xy);
}

// One pass of a reduction along an axis. The elements from `first` on are slabs of `slab` elements, and a
// slab is read as rows of `width`, which may hold several of its own. Each `steps` rows are folded into one
// row of `out`. So neighbouring work-items read neighbouring elements whatever the axis, and none needs
// another.

#define EACH_COMPONENT FOR_EACH (c, EXPR_WIDTH)

/// How many of `steps` rows have the element `at` within the slab.
static inline uint rows_with(uint at, uint slab, uint width, uint steps) {
    return at < slab ? min(steps, (slab - 1 - at) / width + 1) : 0;
}

kernel void fold_lines(BELL_PARAMETERS, global op_t* out, op_t identity, uint first, uint slab, uint width,
                       uint steps, uint tiles, uint items, OP_PARAMETERS, EXPR_PARAMETERS) {
    const uint item = get_global_id(0);
    if (item >= items) return;
    const uint items_in_row = (width + EXPR_WIDTH - 1) / EXPR_WIDTH;
    const uint row = item / items_in_row;
    const uint x = item % items_in_row * EXPR_WIDTH;
    const uint begin = row % tiles * steps * width + x;
    const uint own = min((uint)EXPR_WIDTH, width - x);
    const uint vectors = own == EXPR_WIDTH ? rows_with(begin + EXPR_WIDTH - 1, slab, width, steps) : 0;

    op_t total[EXPR_WIDTH];
    op_t loaded[4][EXPR_WIDTH];
    EACH_COMPONENT total[c] = identity;
    uint i = first + row / tiles * slab + begin;
    uint step = 0;
    for (; step + 4 <= vectors; step += 4, i += 4 * width) {
        FOR_EACH (k, 4) EXPR0_LOAD(i + k * width, loaded[k]);
        EACH_COMPONENT total[c] =
            OP(total[c], OP(OP(loaded[0][c], loaded[1][c]), OP(loaded[2][c], loaded[3][c])));
    }
    for (; step < vectors; ++step, i += width) {
        EXPR0_LOAD(i, loaded[0]);
        EACH_COMPONENT total[c] = OP(total[c], loaded[0][c]);
    }
    out += row * width + x;
    EACH_COMPONENT if (c < own) out[c] = total[c];

#if EXPR_WIDTH > 1 // What is left at the end of a row or a slab.
    if (vectors == steps) return;
#pragma unroll 1
    for (uint c = 0; c < own; ++c) {
        op_t rest = out[c];
#pragma unroll 1
        for (uint k = vectors; k < rows_with(begin + c, slab, width, steps); ++k)
            rest = OP(rest, EXPR0(i + (k - vectors) * width + c));
        out[c] = rest;
    }
#endif
}

// One pass of a reduction along an axis. The elements from `first` on are slabs of `length` rows of `inner`.
// A team of 2^team_bits work-items takes a tile of one slab: `span` columns, and `steps` times `lanes` rows.
// It folds them into one row of `out`. A vector lies wholly inside a slab, but may cross rows if the span is
// a row.

#define FAN_IN 8

/// Most divisors are 1, and then cost nothing.
static inline uint quotient(uint a, uint b) {
    return b == 1 ? a : a / b;
}

/// One argument, since setting each costs a driver time.
typedef struct {
    uint first, length, inner, span, spans, lanes, steps, tiles, team_bits, teams;
} line_numbers;

/// Adds up to LOADS of the `left` vectors from element `first` on.
EXPR_INLINE void fold_round(op_t* total, uint first, uint stride, uint left, OP_PARAMETERS, EXPR_PARAMETERS) {
    op_t loaded[LOADS][EXPR_WIDTH];
    FOR_EACH (k, LOADS) EXPR0_LOAD(first + min(k, left - 1) * stride, loaded[k]);
    FOR_EACH (c, EXPR_WIDTH) {
        FOR_EACH (k, LOADS - 1) { // In pairs: each goes to the one whose number lacks its lowest bit.
            const uint from = LOADS - 1 - k, to = from & (from - 1);
            if (from < left) loaded[to][c] = OP(loaded[to][c], loaded[from][c]);
        }
        total[c] = OP(total[c], loaded[0][c]);
    }
}

kernel void fold_lines(BELL_PARAMETERS, global op_t* out, op_t identity, line_numbers given, OP_PARAMETERS,
                       EXPR_PARAMETERS) {
    const uint first = given.first, length = given.length, inner = given.inner, span = given.span;
    const uint spans = given.spans, steps = given.steps, tiles = given.tiles;
    const uint team_bits = given.team_bits, teams = given.teams;
    uint lanes = given.lanes;
    local op_t all_lanes[GROUP_SIZE * EXPR_WIDTH];
    const uint team = get_global_id(0) >> team_bits;
    const uint member = (uint)get_local_id(0) & ((1U << team_bits) - 1);
    const uint tile = quotient(team, spans);
    const uint slab = quotient(tile, tiles);
    const uint left = (team - tile * spans) * span;
    const uint lane = quotient(member * EXPR_WIDTH, span);
    const uint column = left + member * EXPR_WIDTH - lane * span;
    const uint row = (tile - slab * tiles) * steps * lanes + lane;
    const bool has_elements = team < teams && lane < lanes && column < inner && row < length;
    const uint own_steps = has_elements ? min(steps, quotient(length - 1 - row, lanes) + 1) : 0;

    op_t total[EXPR_WIDTH];
    FOR_EACH (c, EXPR_WIDTH) total[c] = identity;
    const uint begin = first + (slab * length + row) * inner + column;
    const uint stride = lanes * inner;
    uint step = 0;
#if WHOLE_ROUNDS // They need no bounds, which would take longer than loading narrow elements does.
#pragma unroll 1
    for (; step + LOADS <= own_steps; step += LOADS)
        fold_round(total, begin + step * stride, stride, LOADS, OP_ARGUMENTS, EXPR_ARGUMENTS);
#endif
#pragma unroll 1
    for (; step < own_steps; step += LOADS)
        fold_round(total, begin + step * stride, stride, own_steps - step, OP_ARGUMENTS, EXPR_ARGUMENTS);
    out += tile * inner + left;
    if (lanes == 1) {
        FOR_EACH (c, EXPR_WIDTH)
            if (has_elements) out[member * EXPR_WIDTH + c] = total[c];
        RING_BELL(false);
        return;
    }

    local op_t* const own = all_lanes + ((uint)get_local_id(0) - member) * EXPR_WIDTH;
    FOR_EACH (c, EXPR_WIDTH) own[member * EXPR_WIDTH + c] = total[c];
    while (lanes > 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint count = lanes * span;
        lanes = (lanes + FAN_IN - 1) / FAN_IN;
#pragma unroll 1
        for (uint i = member; i < lanes * span; i += 1U << team_bits) {
            op_t part = own[i];
            FOR_EACH (k, FAN_IN - 1) {
                const uint other = i + (k + 1) * lanes * span;
                if (other < count) part = OP(part, own[other]);
            }
            own[i] = part;
            if (lanes == 1 && team < teams && left + i < inner) out[i] = part;
        }
    }
    RING_BELL(false);
}

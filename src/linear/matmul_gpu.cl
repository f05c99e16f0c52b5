// c = a * b, or c += a * b. A group makes a tile of c. Its warps are 8 by 4 work-items, each of which holds
// ITEM_ROWS by ITEM_COLUMNS elements. The operands pass through STAGES of local memory, DEPTH terms in each.
// While one stage is multiplied the others are being filled, so a stage needs only one barrier.
//
// A_BY_DEPTH and B_BY_DEPTH say whether an operand's terms lie closer together than its rows or columns.

#define TILE_ROWS (WARPS_DOWN * 8 * ITEM_ROWS)
#define TILE_COLUMNS (WARPS / WARPS_DOWN * 4 * ITEM_COLUMNS)
#define PITCH(width) ((width) + 4)
#define TILE_ROWS_AT_A_TIME 8 // Groups that run together then share much of both operands in the cache.

// From global to local memory. With DIRECT_COPIES the elements go straight there, and else through registers.

#define SHARE(width) ((width) * DEPTH / GROUP_SIZE)

/// A work-item's part in copying one operand. Neighbours go along whichever way the elements lie closer.
typedef struct {
    uint tile_width, across, deep, across_step, deep_step; ///< Where its elements lie in a stage.
    uint width, depth;                                     ///< What is left of the operand; the rest is zero.
    long next, step, stage_step;
} loader;

INLINE loader loader_for(uint tile_width, bool by_depth, uint width, uint depth, long first,
                         long across_stride, long deep_stride) {
    const uint item = item_id();
    const loader deep = {tile_width, item / DEPTH, item % DEPTH, GROUP_SIZE / DEPTH, 0, width, depth};
    const loader wide = {tile_width, item % tile_width, item / tile_width, 0, GROUP_SIZE / tile_width, width,
                         depth};
    loader at = by_depth ? deep : wide;
    at.next = first + at.across * across_stride + at.deep * deep_stride;
    at.step = at.across_step * across_stride + at.deep_step * deep_stride;
    at.stage_step = DEPTH * deep_stride;
    return at;
}

INLINE uint place_in_stage(const loader* at, uint k) {
    return (at->deep + k * at->deep_step) * PITCH(at->tile_width) + at->across + k * at->across_step;
}

INLINE void begin_copy(loader* at, global const factor* from, factor* held, local factor* stage) {
    FOR_EACH (k, SHARE(at->tile_width)) {
        const bool is_inside =
            at->across + k * at->across_step < at->width && at->deep + k * at->deep_step < at->depth;
#if DIRECT_COPIES
        __asm__ volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(
                             (uint)(size_t)(stage + place_in_stage(at, k))),
                         "l"(from + at->next + k * at->step), "n"(sizeof(factor)),
                         "r"(is_inside ? (uint)sizeof(factor) : 0)
                         : "memory");
#else
        held[k] = is_inside ? from[at->next + k * at->step] : (factor)(0);
#endif
    }
    at->next += at->stage_step;
    at->depth -= min(at->depth, (uint)DEPTH);
}

INLINE void end_copy(const loader* at, const factor* held, local factor* stage) {
    FOR_EACH (k, SHARE(at->tile_width)) stage[place_in_stage(at, k)] = held[k];
}

#define BEGIN_COPIES(stage)                                                                                  \
    begin_copy(&for_a, a, held_a, a_stages[stage]);                                                          \
    begin_copy(&for_b, b, held_b, b_stages[stage]);                                                          \
    CLOSE_BATCH
#if DIRECT_COPIES
#define CLOSE_BATCH __asm__ volatile("cp.async.commit_group;" ::: "memory")
#define END_COPIES(stage) __asm__ volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory")
#else // There are two stages, so one copy is under way.
#define CLOSE_BATCH
#define END_COPIES(stage) end_copy(&for_a, held_a, a_stages[stage]), end_copy(&for_b, held_b, b_stages[stage])
#endif

// From local memory to the sums, STEP terms at a time. A work-item reads a packet of neighbouring rows or
// columns at once.

#if REAL_BYTES == 8
#define PACKET (IS_COMPLEX ? 1 : 2)
typedef JOINED(REAL, 2) packet;
#else
#define PACKET (IS_COMPLEX ? 2 : 4)
typedef JOINED(REAL, 4) packet;
#endif

INLINE void unpack(factor* to, packet from) {
    const union {
        packet whole;
        factor at[PACKET];
    } view = {from};
    FOR_EACH (k, PACKET) to[k] = view.at[k];
}

#if MATRIX_UNITS
#define STEP 4
#define COLUMN_RUN 4
#define B_FACTORS (ITEM_COLUMNS / 2)
#define B_ITEMS 8
#define LANE_DOWN (warp_item_id() / 4)
#define LANE_ACROSS (warp_item_id() % 4)
#define LANE_TERM LANE_ACROSS
#define LANE_OF_B LANE_DOWN
#else // Pairs of work-items read the same packet of either operand, which halves the time of the read.
#define STEP 1
#define COLUMN_RUN PACKET
#define B_FACTORS ITEM_COLUMNS
#define B_ITEMS 4
#define LANE_DOWN (warp_item_id() / 2 % 8)
#define LANE_ACROSS (warp_item_id() / 16 * 2 + warp_item_id() % 2)
#define LANE_TERM 0
#define LANE_OF_B LANE_ACROSS
#endif

typedef struct {
    factor a[ITEM_ROWS], b[B_FACTORS];
} step_factors;

INLINE step_factors factors_at(local const factor* a, local const factor* b, uint term) {
    step_factors own;
    local const packet* const of_a = (local const packet*)(a + term * PITCH(TILE_ROWS));
    local const packet* const of_b = (local const packet*)(b + term * PITCH(TILE_COLUMNS));
    FOR_EACH (k, ITEM_ROWS / PACKET) unpack(own.a + k * PACKET, of_a[k * 8]);
    FOR_EACH (k, B_FACTORS / PACKET) unpack(own.b + k * PACKET, of_b[k * B_ITEMS]);
    return own;
}

INLINE void add_step(factor* sums, step_factors own) {
#if MATRIX_UNITS // A warp adds 4 terms to 16 by 8 sums. Two such blocks are interleaved in 16 columns.
    FOR_EACH (row, ITEM_ROWS / 2)
        FOR_EACH (k, B_FACTORS) {
            factor* const upper = sums + 2 * row * ITEM_COLUMNS + k / 2 * 4 + k % 2;
            factor* const lower = upper + ITEM_COLUMNS;
            __asm__ volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
                             "{%0,%1,%2,%3};"
                             : "+d"(upper[0]), "+d"(upper[2]), "+d"(lower[0]), "+d"(lower[2])
                             : "d"(own.a[2 * row]), "d"(own.a[2 * row + 1]), "d"(own.b[k]));
        }
#else
    FOR_EACH (k, ITEM_ROWS * ITEM_COLUMNS) {
        sums[k] = plus_product(sums[k], own.a[k / ITEM_COLUMNS], own.b[k % ITEM_COLUMNS]);
    }
#endif
}

GROUP_KERNEL void multiply(global factor* c, long c_first, global const factor* a, long a_first, long a_batch,
                           long a_row, long a_deep, global const factor* b, long b_first, long b_batch,
                           long b_deep, long b_column, uint rows, uint columns, uint depth, uint adds) {
    local factor a_stages[STAGES][DEPTH * PITCH(TILE_ROWS)] __attribute__((aligned(16)));
    local factor b_stages[STAGES][DEPTH * PITCH(TILE_COLUMNS)] __attribute__((aligned(16)));
    const uint tiles_down = (rows + TILE_ROWS - 1) / TILE_ROWS;
    const uint tiles_across = (columns + TILE_COLUMNS - 1) / TILE_COLUMNS;
    const uint batch = (uint)get_group_id(0) / (tiles_down * tiles_across);
    const uint tile = (uint)get_group_id(0) % (tiles_down * tiles_across);
    const uint band = tile / (TILE_ROWS_AT_A_TIME * tiles_across) * TILE_ROWS_AT_A_TIME;
    const uint band_rows = min(tiles_down - band, (uint)TILE_ROWS_AT_A_TIME);
    const uint top = (band + (tile - band * tiles_across) % band_rows) * TILE_ROWS;
    const uint left = (tile - band * tiles_across) / band_rows * TILE_COLUMNS;

    loader for_a = loader_for(TILE_ROWS, A_BY_DEPTH, rows - top, depth,
                              a_first + batch * a_batch + top * a_row, a_row, a_deep);
    loader for_b = loader_for(TILE_COLUMNS, B_BY_DEPTH, columns - left, depth,
                              b_first + batch * b_batch + left * b_column, b_column, b_deep);
    const uint warp_top = warp_id() % WARPS_DOWN * 8 * ITEM_ROWS;
    const uint warp_left = warp_id() / WARPS_DOWN * 4 * ITEM_COLUMNS;
    const uint in_a = LANE_TERM * PITCH(TILE_ROWS) + warp_top + LANE_DOWN * PACKET;
    const uint in_b = LANE_TERM * PITCH(TILE_COLUMNS) + warp_left + LANE_OF_B * PACKET;

    factor held_a[SHARE(TILE_ROWS)], held_b[SHARE(TILE_COLUMNS)], sums[ITEM_ROWS * ITEM_COLUMNS];
    FOR_EACH (k, ITEM_ROWS * ITEM_COLUMNS) sums[k] = (factor)(0);
    FOR_EACH (stage, STAGES - 1) {
        BEGIN_COPIES(stage);
    }
    END_COPIES(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    BEGIN_COPIES(STAGES - 1);
    step_factors now = factors_at(a_stages[0] + in_a, b_stages[0] + in_b, 0);
    for (uint stage = 0; depth != 0; depth -= min(depth, (uint)DEPTH)) {
        UNROLLED_ON_CARDS for (uint term = STEP; term < DEPTH; term += STEP) {
            const step_factors next = factors_at(a_stages[stage] + in_a, b_stages[stage] + in_b, term);
            add_step(sums, now);
            now = next;
        }
        const uint spent = stage;
        stage = stage + 1 == STAGES ? 0 : stage + 1;
        END_COPIES(stage);
        barrier(CLK_LOCAL_MEM_FENCE);
        const step_factors next = factors_at(a_stages[stage] + in_a, b_stages[stage] + in_b, 0);
        BEGIN_COPIES(spent);
        add_step(sums, now);
        now = next;
    }
#if DIRECT_COPIES // The last ones write zeros, but to memory that the next group will have.
    __asm__ volatile("cp.async.wait_all;" ::: "memory");
#endif

    const uint first_row = top + warp_top + LANE_DOWN * PACKET;
    const uint first_column = left + warp_left + LANE_ACROSS * COLUMN_RUN;
    FOR_EACH (i, ITEM_ROWS) {
        const uint row = first_row + i / PACKET * 8 * PACKET + i % PACKET;
        global factor* const to = c + c_first + ((long)batch * rows + row) * columns + first_column;
        FOR_EACH (k, ITEM_COLUMNS) {
            const uint column = k / COLUMN_RUN * 4 * COLUMN_RUN + k % COLUMN_RUN;
            const factor sum = sums[i * ITEM_COLUMNS + k];
            if (row < rows && first_column + column < columns) to[column] = adds ? to[column] + sum : sum;
        }
    }
}

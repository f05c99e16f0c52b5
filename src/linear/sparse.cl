// y = a * x for a shard of a sparse matrix; sparse_matrix.hpp describes its blocks. x and y have `width`
// columns.

#define SPARSE_PARAMETERS                                                                                    \
    global factor *y, global factor *slots, global uint4 *table, global const uint *starts,                  \
        global const uint *indices, global const factor *values, global const factor *x, ulong x_first,      \
        uint width, uint blocks, uint rows_to_finish

static inline factor sum_of_entries(uint begin, uint end, uint step, global const uint* indices,
                                    global const factor* values, global const factor* x, uint width) {
    factor sum = (factor)(0);
    for (uint i = begin; i < end; i += step) sum = plus_product(sum, values[i], x[indices[i] * width]);
    return sum;
}

// A work-item takes one block for one column.
kernel void multiply_blocks(SPARSE_PARAMETERS) {
    if (get_global_id(0) / width >= blocks) return;
    const uint4 block = table[get_global_id(0) / width];
    const uint column = get_global_id(0) % width;
    x += x_first + column;
    if (block.y == 0)
        slots[block.x * width + column] = sum_of_entries(block.z, block.w, 1, indices, values, x, width);
    for (uint row = block.x; row < block.x + block.y; ++row)
        y[row * width + column] = sum_of_entries(starts[row], starts[row + 1], 1, indices, values, x, width);
}

#define SLOTS_AT_ONCE (GROUP_SIZE > 1 ? 16 : 1)

static inline factor sum_of_slots(global const volatile factor* slots, uint4 row, uint width) {
    factor sum = (factor)(0);
    for (uint first = row.z; first < row.w; first += SLOTS_AT_ONCE) {
        factor loaded[SLOTS_AT_ONCE];
        FOR_EACH (k, SLOTS_AT_ONCE) loaded[k] = slots[min(first + k, row.w - 1) * width];
        FOR_EACH (k, SLOTS_AT_ONCE) sum += first + k < row.w ? loaded[k] : (factor)(0);
    }
    return sum;
}

kernel void add_slots(global factor* y, global const factor* slots, global const uint4* table, uint width,
                      uint blocks, uint long_rows) {
    if (get_global_id(0) / width >= long_rows) return;
    const uint4 row = table[blocks + get_global_id(0) / width];
    const uint column = get_global_id(0) % width;
    y[row.x * width + column] = sum_of_slots(slots + column, row, width);
}

#if GROUP_SIZE > 1

#define TEAM 32 // The work-items that add up a row with more entries than this.

#define ENTRIES_EACH (BLOCK_SIZE / GROUP_SIZE)

// The entries are read once, so where a load can say so, they leave the caches to x.
#if USE_PTX
INLINE uint word_once(global const uint* from) {
    uint bits;
    __asm__("ld.global.cs.u32 %0, [%1];" : "=r"(bits) : "l"(from));
    return bits;
}

INLINE factor value_once(global const factor* from) {
    union {
        ulong pair;
        uint word;
        factor value;
    } bits;
    if (sizeof(factor) == 8)
        __asm__("ld.global.cs.u64 %0, [%1];" : "=l"(bits.pair) : "l"(from));
    else if (sizeof(factor) == 4)
        bits.word = word_once((global const uint*)from);
    else
        bits.value = *from;
    return bits.value;
}
#else
#define word_once(from) (*(from))
#define value_once(from) (*(from))
#endif

INLINE factor sum_of_terms(local const factor* terms, uint begin, uint end, uint step) {
    factor sum = (factor)(0);
#pragma unroll 1
    for (uint i = begin; i < end; i += step) sum += terms[i];
    return sum;
}

#if DEVICE_FENCE // Groups can see each other's results, so the last piece of a row does the work of
                 // `add_slots`.
/// `rows` are the long ones. Each counts its finished pieces, and is left at zero for the next product.
INLINE void finish_row_if_last(global factor* y, global const factor* slots, uint slot, global uint4* rows,
                               uint count) {
    for (; count > 1; count -= count / 2)
        if (rows[count / 2].z <= slot) rows += count / 2;
    const uint4 row = *rows;
    global volatile uint* const finished = (global volatile uint*)rows + 1;
    fence_among_groups();
    if (atomic_inc(finished) != row.w - row.z - 1) return;
    fence_among_groups();
    *finished = 0;
    y[row.x] = sum_of_slots(slots, row, 1);
}
#endif

// A group takes one block for one column. It reads the entries side by side whatever the rows, and leaves
// their terms in local memory. A piece is one row, of the sums that the work-items have made.
GROUP_KERNEL void stream_blocks(SPARSE_PARAMETERS) {
    local factor terms[BLOCK_SIZE];
    local uint2 long_terms[BLOCK_SIZE / TEAM];
    local uint long_row[BLOCK_SIZE / TEAM];
    local uint long_rows;
    const uint4 block = table[(uint)get_group_id(0) / width];
    const uint column = (uint)get_group_id(0) % width;
    const uint item = get_local_id(0);
    const bool is_piece = block.y == 0;
    x += x_first + column;
    global factor* const out = (is_piece ? slots : y) + block.x * width + column;
    if (item == 0) long_rows = 0;
    uint2 own =
        (uint2)(block.z, block.z + BLOCK_SIZE); // The entries of its first row, asked for in good time.
    if (item < block.y) own = (uint2)(starts[block.x + item], starts[block.x + item + 1]);
    factor sums[ENTRIES_EACH];
    FOR_EACH (k, ENTRIES_EACH) sums[k] = (factor)(0);
#pragma unroll 1
    for (uint first = block.z; first < block.w; first += BLOCK_SIZE) {
        uint places[ENTRIES_EACH];
        factor entries[ENTRIES_EACH];
        FOR_EACH (k, ENTRIES_EACH) {
            const uint i = min(first + k * GROUP_SIZE + item, block.w - 1);
            places[k] = word_once(indices + i);
            entries[k] = value_once(values + i);
        }
        FOR_EACH (k, ENTRIES_EACH) {
            const factor sum = plus_product(sums[k], entries[k], x[places[k] * width]);
            if (first + k * GROUP_SIZE + item < block.w) sums[k] = sum;
        }
    }
    FOR_EACH (k, ENTRIES_EACH) terms[k * GROUP_SIZE + item] = sums[k];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint row = item; row < max(block.y, 1U); row += GROUP_SIZE) {
        if (row != item) own = (uint2)(starts[block.x + row], starts[block.x + row + 1]);
        own -= block.z;
        if (own.y - own.x <= TEAM) {
            out[row * width] = sum_of_terms(terms, own.x, own.y, 1);
        } else {
            const uint place = atomic_inc(&long_rows);
            long_terms[place] = own;
            long_row[place] = row;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint k = item / TEAM; k < long_rows; k += GROUP_SIZE / TEAM) {
        const uint first = long_terms[k].x + item % TEAM;
        terms[first] = sum_of_terms(terms, first, long_terms[k].y, TEAM);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < long_rows)
        out[long_row[item] * width] = sum_of_terms(terms, long_terms[item].x, long_terms[item].x + TEAM, 1);
#if DEVICE_FENCE
    if (is_piece && item == 0 && rows_to_finish != 0)
        finish_row_if_last(y, slots, block.x, table + blocks, rows_to_finish);
#endif
}

#endif

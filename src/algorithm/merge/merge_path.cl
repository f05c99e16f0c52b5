// Merging by the user's comparison OP, which says whether its first operand comes before its second.
//
// A launch makes `size` elements. With a `run` of 0 it merges `a_size` elements of `a` with the rest from
// `b`. Otherwise `a` and `b` are one array of sorted runs of that length, which it merges in pairs. No index
// leaves its range even if OP is no order.

#define MERGE_PARAMETERS                                                                                     \
    __global const op_t *a, ulong a_offset, uint a_size, __global const op_t *b, ulong b_offset, uint size,  \
        uint run, OP_PARAMETERS
#define MERGE_ARGUMENTS a, a_offset, a_size, b, b_offset, size, run, OP_ARGUMENTS

/// Two sorted inputs, and where their merge starts in the output.
typedef struct {
    __global const op_t* a;
    __global const op_t* b;
    uint a_size, b_size, begin;
} merge_pair;

/// The pair that makes element `index` of the output.
INLINE merge_pair pair_at(uint index, MERGE_PARAMETERS) {
    merge_pair pair = {a + a_offset, b + b_offset, a_size, size - a_size, 0};
    if (run == 0) return pair;
    pair.begin = (index / run & ~1u) * run;
    pair.a_size = min(run, size - pair.begin);
    pair.b_size = min(run, size - pair.begin - pair.a_size);
    pair.a += pair.begin;
    pair.b = pair.a + pair.a_size;
    return pair;
}

/// `split` itself, unless `find_splits` failed and the driver went on.
INLINE uint possible_split(uint split, const merge_pair* pair, uint index) {
    const uint count = index - pair->begin;
    return clamp(split, count - min(count, pair->b_size), min(count, pair->a_size));
}

/// Defines the function that gives how many of the first `count` merged elements come from `a`, which wins
/// ties.
#define DEFINE_SPLIT(name, space)                                                                            \
    INLINE uint name(space const op_t* a, uint a_size, space const op_t* b, uint b_size, uint count,         \
                     OP_PARAMETERS) {                                                                        \
        uint low = count - min(count, b_size), high = min(count, a_size);                                    \
        while (low < high) {                                                                                 \
            const uint middle = low + (high - low) / 2;                                                      \
            const bool b_first = OP(b[count - 1 - middle], a[middle]);                                       \
            high = b_first ? middle : high;                                                                  \
            low = b_first ? low : middle + 1;                                                                \
        }                                                                                                    \
        return low;                                                                                          \
    }

DEFINE_SPLIT(split_global, __global)

/// For each of `count` tiles, how many elements its pair takes from `a` before it.
__kernel void find_splits(__global uint* splits, uint count, uint tile_size, MERGE_PARAMETERS) {
    const uint tile = get_global_id(0);
    if (tile >= count) return;
    const merge_pair pair = pair_at(tile * tile_size, MERGE_ARGUMENTS);
    splits[tile] =
        split_global(pair.a, pair.a_size, pair.b, pair.b_size, tile * tile_size - pair.begin, OP_ARGUMENTS);
}

__kernel void compare_two(__global uint* answer, __global const op_t* two, OP_PARAMETERS) {
    *answer = OP(two[0], two[1]);
}

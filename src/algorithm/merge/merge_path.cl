// Merging by the user's comparison OP, which says whether its first operand comes before its second.
//
// A launch makes `size` elements. With a `run` of 0 it merges `a_size` elements of `a` with the rest from
// `b`. Otherwise `a` and `b` are one array of sorted runs of that length, which it merges in pairs. Each
// element is written exactly once, even if OP is no order or the inputs are not sorted.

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

/// A place in the whole output, and how many of the elements before it come from the `a` of any pair.
typedef struct {
    uint index, taken;
} cut;

/// The tile that halves the 2^(level + 1) tiles among which `tile` is.
INLINE uint halving_tile(uint tile, uint level) {
    return (tile >> level | 1) << level;
}

// Without an order, the bisections of two tiles may disagree, so that elements belong to both or to neither.
// So the tiles are halved again and again, and each cut is moved until it fits between the two that enclose
// it. That moves none in sorted input. A group finds the cuts above its own alongside those, and so needs
// no other group.

/// A group's 2^`levels` tiles from `first` on, among `count` of `size` elements each.
typedef struct {
    uint first, levels, count, size;
} tile_set;

INLINE uint all_levels(const tile_set* tiles) {
    return max(32 - clz(tiles->count - 1), tiles->levels);
}

/// How many elements the pair of one of those tiles takes from `a` before it, and up to its end unless that
/// is the pair's. `found` has the cuts of the group's own tiles, and then one for each higher level.
INLINE uint2 fitted_splits(uint tile, __local const uint* found, const tile_set* tiles, MERGE_PARAMETERS) {
    const merge_pair last = pair_at(size - 1, MERGE_ARGUMENTS);
    cut low = {0, 0}, high = {size, last.begin / 2 + last.a_size};
    for (uint level = all_levels(tiles); level-- > 0;) {
        const uint middle = halving_tile(tile, level), index = middle * tiles->size;
        if (middle >= tiles->count) continue;
        const uint slot =
            level < tiles->levels ? middle - tiles->first : (1u << tiles->levels) + level - tiles->levels;
        const cut fitted = {index, clamp(found[slot], max(low.taken, sub_sat(high.taken, high.index - index)),
                                         min(high.taken, low.taken + (index - low.index)))};
        if (middle <= tile)
            low = fitted;
        else
            high = fitted;
    }
    return (uint2)(low.taken, high.taken) - pair_at(low.index, MERGE_ARGUMENTS).begin / 2;
}

/// For each of `count` tiles, how many elements its pair takes from `a` before it.
__kernel void find_splits(__global uint* splits, uint count, uint tile_size, MERGE_PARAMETERS) {
    __local uint found[(1 << GROUP_LEVELS) + 32];
    const tile_set tiles = {(uint)get_group_id(0) << GROUP_LEVELS, GROUP_LEVELS, count, tile_size};
    const uint own = 1u << GROUP_LEVELS;
    for (uint slot = get_local_id(0); slot < own + all_levels(&tiles) - GROUP_LEVELS;
         slot += get_local_size(0)) {
        const uint tile =
            slot < own ? tiles.first + slot : halving_tile(tiles.first, slot - own + GROUP_LEVELS);
        if (tile >= count) continue;
        const merge_pair pair = pair_at(tile * tile_size, MERGE_ARGUMENTS);
        found[slot] = pair.begin / 2 + split_global(pair.a, pair.a_size, pair.b, pair.b_size,
                                                    tile * tile_size - pair.begin, OP_ARGUMENTS);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint end = min(tiles.first + own, count);
    for (uint tile = tiles.first + get_local_id(0); tile < end; tile += get_local_size(0))
        splits[tile] = fitted_splits(tile, found, &tiles, MERGE_ARGUMENTS).x;
}

__kernel void compare_two(__global uint* answer, __global const op_t* two, OP_PARAMETERS) {
    *answer = OP(two[0], two[1]);
}

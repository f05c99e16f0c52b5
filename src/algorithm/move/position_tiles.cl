// Reading the positions of expression 0 by tiles, and what the kernels of a move tell each other of them.

#define TILE_SIZE (GROUP_SIZE * ROWS * 4)
#define NOWHERE UINT_MAX

/// The host's `position_findings`. It starts as zeros.
typedef struct {
    uint lines;  ///< Of memory, that a sample touches. From `line_limit` on, the positions are grouped.
    uint strays; ///< Not 0 if a position is out of range.
    uint totals[MOST_BINS];
} findings_t;

INLINE uint narrowed(long position, uint size) {
    return (ulong)position < size ? (uint)position : NOWHERE;
}

INLINE uint4 narrowed_four(long4 wide, uint size) {
    return (uint4)(narrowed(wide.x, size), narrowed(wide.y, size), narrowed(wide.z, size),
                   narrowed(wide.w, size));
}

/// The first of the four elements that this work-item has in a row of `tile`.
INLINE uint first_in_row(uint tile, uint row) {
    return tile * TILE_SIZE + (row * GROUP_SIZE + item_id()) * 4;
}

INLINE bool is_whole_tile(uint tile, uint count) {
    return (tile + 1) * TILE_SIZE <= count;
}

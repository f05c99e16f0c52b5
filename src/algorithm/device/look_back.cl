// How a tile learns the `summary` of all tiles before it, within one launch. JOIN need not commute or have an
// identity.
//
// The summaries form a tree on the notice board. A node of level 0 is a tile's, and one of a higher level
// joins FAN of the level below; the last tile under it publishes it. Say FAN is 10. Then tile 213 reads two
// nodes of 100 tiles, one of 10 and three of 1, all at once. So no tile waits for a chain of others, and
// floating numbers are added in a tree, the same way on every run.
//
// A node is the same whoever works it out. So a group that has waited too long for one makes it, from the
// nodes below or from the tile's elements. That is the Decoupled Fallback of Smith, Levien and Owens.

#if USE_PTX
/// The compiler would else keep all that follows from the id in registers, for a fallback that seldom comes.
INLINE uint fresh_item_id(void) {
    uint id;
    __asm__ volatile("mov.u32 %0, %%tid.x;" : "=r"(id));
    return id;
}
#define item_id fresh_item_id
#define warp_id() (item_id() / WARP_SIZE)
#define warp_item_id() (item_id() % WARP_SIZE)
#endif

#define BOARD_PARAMETERS __global uint *board, uint tag
#define BOARD_ARGUMENTS board, tag

#define FAN (1u << FAN_BITS)
#define TILE_BITS 26
#define MOST_NODES ((FAN - 1) * (TILE_BITS / FAN_BITS) + (1u << TILE_BITS % FAN_BITS))
#define BUNCH 8u

#define NODE(level, index) ((level) << TILE_BITS | (index))
#define LEVEL_OF(node) ((node) >> TILE_BITS)
#define INDEX_OF(node) ((node) % (1u << TILE_BITS))

typedef struct {
    summary nodes[MOST_NODES];
    summary bunches[(MOST_NODES + BUNCH - 1) / BUNCH];
    uint missing; ///< The last round that lacked a node, and in the low byte which.
    uint claimed;
} look_back_space;

/// The same in all work-items of a group.
typedef struct {
    uint own;  ///< The group's tile.
    uint next; ///< The one to summarise now.
    uint round;
    uint patience;
} tile_turn;

typedef union {
    uint words[(sizeof(summary) + 3) / 4];
    summary whole;
} summary_box;

/// A node takes NOTE_WORDS. Each has 16 bits of it under the launch's tag, as not every device has wider
/// atomics.
INLINE __global uint* note_of(uint node, __global uint* board) {
    uint first = 0;
    for (uint level = 0; level < LEVEL_OF(node); ++level)
        first += (uint)get_num_groups(0) >> level * FAN_BITS;
    return board + COUNTER_WORDS + (size_t)(first + INDEX_OF(node)) * NOTE_WORDS;
}

INLINE void publish(uint node, const summary* total, BOARD_PARAMETERS) {
    summary_box box;
    box.words[sizeof box.words / 4 - 1] = 0;
    box.whole = *total;
    __global uint* const note = note_of(node, board);
#pragma unroll
    for (uint word = 0; word < sizeof box.words / 4; ++word) {
        write_word(note + 2 * word, tag << 16 | (box.words[word] & 0xffff));
        write_word(note + 2 * word + 1, tag << 16 | box.words[word] >> 16);
    }
}

INLINE bool await(uint node, uint patience, __local summary* found, BOARD_PARAMETERS) {
    __global uint* const note = note_of(node, board);
    summary_box box;
    uint strange_tags = ~0u;
    for (uint attempt = 0; attempt < patience && strange_tags >> 16 != 0; ++attempt) {
        strange_tags = 0;
#pragma unroll
        for (uint word = 0; word < sizeof box.words / 4; ++word) {
            const uint2 halves = read_two_words(note + 2 * word, attempt) ^ tag << 16;
            strange_tags |= halves.x | halves.y;
            box.words[word] = halves.x | halves.y << 16;
        }
    }
    *found = box.whole;
    return strange_tags >> 16 == 0;
}

INLINE uint nodes_before(uint tile) {
    uint count = 0;
    for (; tile != 0; tile /= FAN) count += tile % FAN;
    return count;
}

/// Counting back from the last, one of the nodes under `parent`, or if that is 0, of those before `tile`.
INLINE uint listed_node(uint parent, uint tile, uint back) {
    if (parent != 0) return NODE(LEVEL_OF(parent) - 1, INDEX_OF(parent) * FAN + FAN - 1 - back);
    uint level = 0;
    for (; back >= tile % FAN; tile /= FAN, ++level) back -= tile % FAN;
    return NODE(level, tile - 1 - back);
}

/// The list has the last first. Those are the smallest, so a floating sum loses least this way round.
static inline summary join_list(__local const summary* list, uint count, JOIN_PARAMETERS) {
    summary total = list[0];
#pragma unroll 1
    for (uint i = 1; i < count; ++i) total = JOIN(list[i], total);
    return total;
}

/// A barrier must come before `look_back`.
INLINE void take_turn(tile_turn* turn, __local look_back_space* space, __global uint* board) {
    if (item_id() == 0) space->missing = 0;
    turn->own = turn->next = claim_tile(board, &space->claimed);
    turn->round = 0;
    turn->patience = PATIENCE;
}

/// Whether any tile is to hear from this group of its own.
INLINE bool is_awaited(uint tile) {
    return tile != (uint)get_num_groups(0) - 1 && !is_stalled(tile);
}

/// One work-item calls this with the summary of `turn->next`.
INLINE void publish_tile(const tile_turn* turn, const summary* total, BOARD_PARAMETERS) {
    if (turn->next != turn->own || is_awaited(turn->own)) publish(turn->next, total, BOARD_ARGUMENTS);
}

/// PoCL crashes if its optimiser has merged two loops with barriers.
INLINE bool unforeseen(bool condition) {
#if defined(POCL_DEVICE_ADDRESS_BITS) && GROUP_SIZE > 1
    const volatile bool hidden = condition;
    return hidden;
#else
    return condition;
#endif
}

/// Publishes the nodes that end with the group's tile. Then, if it `is_needed` and there are earlier tiles,
/// `before` gets their summary. Returns true if the group must first summarise and publish `turn->next`, and
/// call again. The last that it summarises is always its own.
INLINE bool look_back(tile_turn* turn, summary* before, bool is_needed, __local look_back_space* space,
                      BOARD_PARAMETERS, JOIN_PARAMETERS) {
    const uint own = turn->own, summarised = turn->next;
    uint duty = 1, parent = 0;
    bool goes_on, lacks_tile = false;
    turn->next = own;
    do {
        const uint own_node = NODE(duty, own >> duty * FAN_BITS);
        if (parent == 0 && (own + 1) % (1u << duty * FAN_BITS) == 0 && is_awaited(own)) parent = own_node;
        const uint count = parent != 0 ? FAN : is_needed ? nodes_before(own) : 0;
        const uint round = ++turn->round;
        for (uint back = item_id(); back < count; back += GROUP_SIZE)
            if (!await(listed_node(parent, own, back), turn->patience, space->nodes + back, BOARD_ARGUMENTS))
                atomic_max(&space->missing, round << 8 | back);
        group_sync();
        const uint missing = space->missing;
        const bool has_all = missing >> 8 != round;
        for (uint first = item_id() * BUNCH; has_all && first < count; first += GROUP_SIZE * BUNCH)
            space->bunches[first / BUNCH] =
                join_list(space->nodes + first, min(count - first, BUNCH), JOIN_ARGUMENTS);
        group_sync();

        if (has_all) {
            if (count != 0) *before = join_list(space->bunches, (count + BUNCH - 1) / BUNCH, JOIN_ARGUMENTS);
            if (parent != 0 && item_id() == 0) publish(parent, before, BOARD_ARGUMENTS);
            if (parent == own_node) ++duty;
            goes_on = parent != 0;
            parent = 0;
        } else {
            parent = listed_node(parent, own, missing % 256);
            turn->patience = ATOMIC_EVERY; // What else is missing has been waited for as long.
            goes_on = LEVEL_OF(parent) != 0;
            if (!goes_on) turn->next = parent;
            lacks_tile = !goes_on;
        }
    } while (unforeseen(goes_on));
    return unforeseen(lacks_tile || summarised != own);
}

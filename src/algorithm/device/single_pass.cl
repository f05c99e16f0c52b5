// The kernel of every scan, selection and fold in order: a group summarises a tile, looks back, and writes
// the tile's results. Tiles hold whole vectors, and the last group also takes the elements after those.
//
// An algorithm's first file defines `summary`, JOIN, OWN_PARAMETERS and:
//
//   prefix              a summary `all`, and whether it `exists`; `extend` joins another summary to it
//   clear_summary(...)  sets any counts to 0; an initialiser would make NVIDIA's compiler keep it in memory
//   writes_results()    false if only the total is wanted
//   add_carry(before)   puts what earlier pieces come to before a prefix
//   finish_piece(...)   takes the last few elements, and makes the prefix what goes to the host
//
// Its file for a shape defines TILE_SIZE, the local `tile_space`, the private `tile_share` and:
//
//   summarise_tile(...)   gives the tile's summary to its `closing_item`; on a GPU it has a barrier
//   prepare_tile(...)     whatever can be done while the others' summaries are on their way
//   finish_tile(...)      writes the results

GROUP_KERNEL void single_pass(BELL_PARAMETERS, BOARD_PARAMETERS, __global uchar* mail, uint mail_offset,
                              uint size, uint tile_size, OWN_PARAMETERS) {
    __local tile_space space;
    __local look_back_space looking;
    const uint in_vectors = size - size % EXPR_WIDTH;
    tile_turn turn;
    take_turn(&turn, &looking, board);
    const bool is_last = turn.own == (uint)get_num_groups(0) - 1;

    tile_share tile;
    summary total;
    prefix before;
    do {
        tile.begin = turn.next * TILE_SIZE;
        tile.size = min(in_vectors - tile.begin, (uint)TILE_SIZE);
        summarise_tile(&total, &tile, &space, OWN_ARGUMENTS);
        if (item_id() == closing_item(tile.size)) publish_tile(&turn, &total, BOARD_ARGUMENTS);
        prepare_tile(&tile, &space);
        clear_summary(&before.all, OWN_ARGUMENTS); // Any earlier, it would hold registers that loads need.
    } while (look_back(&turn, &before.all, is_last || writes_results(), &looking, BOARD_ARGUMENTS,
                       JOIN_ARGUMENTS));

    before.exists = turn.own != 0;
    if (!before.exists) clear_summary(&before.all, OWN_ARGUMENTS);
    add_carry(&before, OWN_ARGUMENTS);
    if (writes_results()) finish_tile(&before, &tile, &space, OWN_ARGUMENTS);
    if (is_last && item_id() == closing_item(tile.size)) {
        if (tile.size != 0) extend(&before, &total, JOIN_ARGUMENTS);
        finish_piece(&before, in_vectors, size, OWN_ARGUMENTS);
        if (mail != 0) *(__global summary*)(mail + mail_offset) = before.all;
    }
    RING_BELL(is_last && mail != 0);
}

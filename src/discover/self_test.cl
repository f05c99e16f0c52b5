// Uses what a chunk of a split launch relies on: ids beside a global offset, and a pointer that is moved back
// to where its whole array would begin. Each work-item writes three words, and the first has a long loop.
kernel void self_test(global uint* slice, ulong bytes_before, ulong words_before, uint rounds) {
    global uint* const whole = (global uint*)((global char*)slice - bytes_before);

    uint item = 0;
    uint ids = 0;
    for (int d = 2; d >= 0; --d) {
        item = (item * get_num_groups(d) + get_group_id(d)) * get_local_size(d) + get_local_id(d);
        ids = ids << 8 | get_global_offset(d) << 4 | get_global_id(d);
    }
    slice[3 * item] = ids;
    whole[words_before + 3 * item + 1] = item + 1;

    uint state = 1;
    for (uint rest = rounds >> item; rest != 0; --rest) state = state * 1664525 + (state >> 16) + 1;
    slice[3 * item + 2] = state;
}

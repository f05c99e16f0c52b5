// Writes expression 0 at the positions of expression 1, where those are among the `size` from `first` on.

kernel void scatter(global expr0_t* out, ulong offset, ulong first, ulong size, uint count, EXPR_PARAMETERS) {
    const uint i = (uint)get_global_id(0);
    if (i >= count) return;
    const ulong at = (ulong)EXPR1(i) - first;
    if (at < size) out[offset + at] = EXPR0(i);
}

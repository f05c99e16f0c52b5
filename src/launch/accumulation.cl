// Adds a worker's private sums to the totals. An element has `width` NUMBERs, which are added as WRAPPING
// ones.
kernel void add_private_sums(global NUMBER* totals, global const NUMBER* sums, uint width) {
    const size_t first = get_global_id(0) * width;
    for (size_t i = first; i < first + width; ++i)
        totals[i] = (NUMBER)((WRAPPING)totals[i] + (WRAPPING)sums[i]);
}

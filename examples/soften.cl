// Each pixel becomes the mean of the four that meet at its upper left corner.
kernel void soften(read_only image2d_t from, write_only image2d_t to, sampler_t how) {
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, how, convert_float2(at)));
}

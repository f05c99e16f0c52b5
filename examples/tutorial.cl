kernel void brighten(global float* pixels, float gain) {
    pixels[get_global_id(0)] *= gain;
}

kernel void count_levels(global const float* pixels, global int* counts) {
    atomic_inc(&counts[clamp((int)(pixels[get_global_id(0)] * 16), 0, 15)]);
}

// Philox4x32-10, from "Parallel random numbers: as easy as 1, 2, 3" (Salmon, Moraes, Dror and Shaw, 2011).
// Each function below depends on its arguments alone. docs/random.md describes them.

static inline uint4 yoke_philox(uint4 counter, uint2 key) {
#pragma unroll
    for (int turn = 0; turn < 10; ++turn) {
        const ulong first = (ulong)0xD2511F53u * counter.x;
        const ulong second = (ulong)0xCD9E8D57u * counter.z;
        counter = (uint4)((uint)(second >> 32) ^ counter.y ^ key.x, (uint)second,
                          (uint)(first >> 32) ^ counter.w ^ key.y, (uint)first);
        key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
    }
    return counter;
}

static inline uint4 yoke_random_words(ulong seed, ulong draw, ulong index) {
    return yoke_philox((uint4)((uint)index, (uint)(index >> 32), (uint)draw, (uint)(draw >> 32)),
                       (uint2)((uint)seed, (uint)(seed >> 32)));
}

static inline ulong yoke_random_bits(ulong seed, ulong draw, ulong index) {
    const uint4 words = yoke_random_words(seed, draw, index);
    return (ulong)words.y << 32 | words.x;
}

static inline float yoke_uniform_float(ulong seed, ulong draw, ulong index) {
    return (float)(yoke_random_words(seed, draw, index).y >> 8) * 0x1p-24f;
}

// Box and Muller's method. The radius takes 64 bits, so that the tails reach beyond nine deviations.
static inline float yoke_normal_float(ulong seed, ulong draw, ulong index) {
    const uint4 words = yoke_random_words(seed, draw, index);
    const float above_zero = (float)words.y * 0x1p-32f + (float)(words.x | 1) * 0x1p-64f;
    return sqrt(-2 * log(above_zero)) * cospi((float)(words.w >> 8) * 0x1p-23f);
}

static inline bool yoke_bernoulli(ulong seed, ulong draw, ulong index, float chance) {
    return chance >= 1 || (chance > 0 && yoke_random_bits(seed, draw, index) < (ulong)(chance * 0x1p64f));
}

static inline uint yoke_discrete(ulong seed, ulong draw, ulong index, global const float* sums, uint count) {
    const float point = yoke_uniform_float(seed, draw, index) * sums[count - 1];
    uint first = 0;
    for (uint left = count; left > 1; left -= left / 2)
        if (sums[first + left / 2 - 1] <= point) first += left / 2;
    return first;
}

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

static inline double yoke_uniform_double(ulong seed, ulong draw, ulong index) {
    return (double)(yoke_random_bits(seed, draw, index) >> 11) * 0x1p-53;
}

static inline double yoke_normal_double(ulong seed, ulong draw, ulong index) {
    const uint4 words = yoke_random_words(seed, draw, index);
    const double above_zero = (double)words.y * 0x1p-32 + (double)(words.x | 1) * 0x1p-64;
    return sqrt(-2 * log(above_zero)) * cospi((double)(((ulong)words.w << 32 | words.z) >> 11) * 0x1p-52);
}

#endif

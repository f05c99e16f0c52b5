// Words of global memory through which running groups talk. Each access is whole, and reaches past the caches
// of a compute unit. They order nothing else.

#if USE_PTX

INLINE uint load_shared(__global uint* word) {
    uint value;
    __asm__ volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(word));
    return value;
}

INLINE ulong load_shared_long(__global ulong* word) {
    ulong value;
    __asm__ volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word));
    return value;
}

INLINE void store_shared(__global uint* word, uint value) {
    __asm__ volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(word), "r"(value));
}

INLINE void store_shared_long(__global ulong* word, ulong value) {
    __asm__ volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(word), "l"(value));
}

#elif LOOK_BACK

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define load_shared(word) atomic_add(word, 0)
#define load_shared_long(word) atom_add(word, 0)
#define store_shared(word, value) atomic_xchg(word, value)
#define store_shared_long(word, value) atom_xchg(word, value)

#endif

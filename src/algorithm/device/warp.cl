// What the GPU-shaped kernels are built on: 32 neighbouring work-items, a warp, that exchange values.
//
// The host defines GROUP_SIZE, a multiple of 32, and USE_PTX. With USE_PTX a warp is NVIDIA's and talks
// through registers. Without it a warp is only a range of local ids, and talks through local memory between
// barriers, which assumes nothing of the hardware. So that one kernel serves both, every work-item of the
// group must reach each warp_ function together.

#define WARP_SIZE 32
#define WARPS (GROUP_SIZE / WARP_SIZE)
#define INLINE static inline __attribute__((always_inline))
#define GROUP_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

/// A kernel declares one in local memory, and passes it to the functions below.
typedef struct {
    ulong slots[USE_PTX ? 1 : GROUP_SIZE];
} warp_space;

INLINE uint item_id(void) {
    return (uint)get_local_id(0);
}

INLINE uint warp_item_id(void) {
    return item_id() % WARP_SIZE;
}

INLINE uint warp_id(void) {
    return item_id() / WARP_SIZE;
}

/// A bit for each work-item of the warp before this one.
INLINE uint warp_items_before(void) {
    return (1u << warp_item_id()) - 1;
}

/// Orders the local memory accesses of one warp.
INLINE void warp_sync(void) {
#if USE_PTX
    __asm__ volatile("bar.warp.sync -1;" ::: "memory");
#else
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

#if USE_PTX

INLINE uint ptx_shuffle(uint bits, uint warp_item) {
    uint result;
    __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(result) : "r"(bits), "r"(warp_item));
    return result;
}

/// A bit for each work-item of the warp whose `vote` is not 0.
INLINE uint ptx_ballot(uint vote) {
    uint votes;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                     : "=r"(votes)
                     : "r"(vote));
    return votes;
}

/// The low `size` bytes of the `bits` that `warp_item` passes.
INLINE ulong warp_read_bits(ulong bits, uint size, uint warp_item, __local warp_space* space) {
    const uint low = ptx_shuffle((uint)bits, warp_item);
    return size <= 4 ? low : (ulong)ptx_shuffle((uint)(bits >> 32), warp_item) << 32 | low;
}

#else

INLINE ulong warp_read_bits(ulong bits, uint size, uint warp_item, __local warp_space* space) {
    space->slots[item_id()] = bits;
    warp_sync();
    const ulong result = space->slots[warp_id() * WARP_SIZE + warp_item % WARP_SIZE];
    warp_sync();
    return result;
}

#endif

/// Defines `type name(type value, uint warp_item, __local warp_space*)` for a type of up to 8 bytes. It gives
/// the `value` that `warp_item`, taken modulo 32, passes.
#define DEFINE_WARP_READ(name, type)                                                                         \
    INLINE type name(type value, uint warp_item, __local warp_space* space) {                                \
        union {                                                                                              \
            ulong bits;                                                                                      \
            type value;                                                                                      \
        } box = {0};                                                                                         \
        box.value = value;                                                                                   \
        box.bits = warp_read_bits(box.bits, sizeof(type), warp_item, space);                                 \
        return box.value;                                                                                    \
    }

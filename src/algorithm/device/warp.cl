// What the GPU-shaped kernels are built on: WARP_SIZE neighbouring work-items, a warp, that act together.
//
// The host defines GROUP_SIZE, a multiple of WARP_SIZE, which is a power of two up to 32. With USE_PTX a warp
// is NVIDIA's. With SUB_GROUPS it is a sub-group or a part of one, if the compiler's sub-groups turn out
// large enough. Else it is only a range of work-items between barriers, which assumes nothing of the
// hardware. So that one kernel serves all, every work-item of the group must reach each warp_ function
// together.

#define WARPS (GROUP_SIZE / WARP_SIZE)
#define INLINE static inline __attribute__((always_inline))
#define group_sync() barrier(CLK_LOCAL_MEM_FENCE)

#if REQUIRED_SUB_GROUP
#define GROUP_KERNEL                                                                                         \
    __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))                                         \
    __attribute__((intel_reqd_sub_group_size(REQUIRED_SUB_GROUP)))
#elif CAPS_REGISTERS // NVIDIA's assembler ignores the cap of a kernel with a required size.
#define GROUP_KERNEL __kernel
#else
#define GROUP_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#endif

#if SUB_GROUPS

#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

/// OpenCL does not say which local ids make a sub-group, but all except the last are full.
INLINE uint item_id(void) {
    return get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id();
}

/// A constant where it can be: PoCL gets the branches after a barrier wrong if that is under a condition.
#define warps_are_real()                                                                                     \
    (REQUIRED_SUB_GROUP ? REQUIRED_SUB_GROUP % WARP_SIZE == 0 : get_max_sub_group_size() % WARP_SIZE == 0)

#else

INLINE uint item_id(void) {
    return (uint)get_local_id(0);
}

#define warps_are_real() USE_PTX

#endif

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
#elif SUB_GROUPS
    if (warps_are_real())
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    else
        group_sync();
#else
    group_sync();
#endif
}

#if SUB_GROUPS && defined(__AMDGCN__)
#define SHUFFLE(bits, from) __builtin_amdgcn_ds_bpermute((from) * 4, bits)
#elif SUB_GROUPS && defined(cl_intel_subgroups)
#define SHUFFLE intel_sub_group_shuffle
#elif SUB_GROUPS && defined(cl_khr_subgroup_shuffle)
#define SHUFFLE sub_group_shuffle
#endif

#if USE_PTX || defined(SHUFFLE)
#define HAS_WARP_READ

/// The `bits` that the work-item `distance` before this one passes; anything for the warp's first ones. Only
/// for warps that are real.
INLINE uint warp_read_earlier(uint bits, uint distance) {
#if USE_PTX
    __asm__ volatile("shfl.sync.up.b32 %0, %0, %1, 0, -1;" : "+r"(bits) : "r"(distance));
    return bits;
#else
    return SHUFFLE(bits, get_sub_group_local_id() - min(distance, warp_item_id()));
#endif
}
#endif

#if DEVICE_FENCE
/// Other groups see what this work-item's group wrote before it, if they see what this one writes afterwards.
INLINE void fence_among_groups(void) {
#if USE_PTX
    __asm__ volatile("membar.gl;" ::: "memory");
#else
    mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif
}
#endif

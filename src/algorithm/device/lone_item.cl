// What stands in for warp.cl in the CPU shape, so that a kernel that needs no warps can serve both.

#define GROUP_SIZE 1
#define ROWS 1
#define USE_PTX 0
#define INLINE static inline __attribute__((always_inline))
#define GROUP_KERNEL __kernel
#define item_id() 0u
#define group_sync()

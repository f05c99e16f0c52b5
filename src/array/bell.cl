// A kernel that takes BELL_PARAMETERS first, and whose work-items all end in RING_BELL, can tell the host
// that it has done; see `bell` in command_stream.hpp. `has_mail` says that the group has written to the
// host's memory.

#define BELL_PARAMETERS __global uint *arrivals, __global ulong *bell, ulong ring
#define RING_BELL(has_mail) ring_bell(has_mail, arrivals, bell, ring)

static inline __attribute__((always_inline)) void ring_bell(bool has_mail, BELL_PARAMETERS) {
#ifdef __NV_CL_C_VERSION
    if (bell == 0) return;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) != 0) return;
    if (has_mail)
        __asm__ volatile("membar.sys;" ::: "memory");
    else
        __asm__ volatile("membar.gl;" ::: "memory");
    if (get_num_groups(0) != 1) { // Each group's writes have arrived before it is counted.
        if (atomic_inc(arrivals) != get_num_groups(0) - 1) return;
        *arrivals = 0;
    }
    *(volatile __global ulong*)bell = ring;
#endif
}

// YOKE_SCALAR_BIT(e) is 1 << s, where s is the yoke::scalar_type of the scalar or vector e, or else 0.

#define YOKE_IS(e, type) __builtin_types_compatible_p(__typeof__(e), type)
#define YOKE_HAS(e, type)                                                                                    \
    (YOKE_IS(e, type) | YOKE_IS(e, type##2) | YOKE_IS(e, type##3) | YOKE_IS(e, type##4) |                    \
     YOKE_IS(e, type##8) | YOKE_IS(e, type##16))

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define YOKE_HAS_HALF(e) YOKE_HAS(e, half)
#else
#define YOKE_HAS_HALF(e) YOKE_IS(e, half)
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define YOKE_HAS_DOUBLE(e) YOKE_HAS(e, double)
#else
#define YOKE_HAS_DOUBLE(e) 0
#endif

#define YOKE_SCALAR_BIT(e)                                                                                   \
    (1 << ((YOKE_HAS(e, char) | YOKE_IS(e, signed char)) + 2 * YOKE_HAS(e, uchar) + 3 * YOKE_HAS(e, short) + \
           4 * YOKE_HAS(e, ushort) + 5 * YOKE_HAS(e, int) + 6 * YOKE_HAS(e, uint) + 7 * YOKE_HAS(e, long) +  \
           8 * YOKE_HAS(e, ulong) + 9 * YOKE_HAS_HALF(e) + 10 * YOKE_HAS(e, float) +                         \
           11 * YOKE_HAS_DOUBLE(e)))

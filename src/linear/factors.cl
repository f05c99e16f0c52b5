// The arithmetic of products. REAL is a floating or an unsigned type, and with IS_COMPLEX an element is two.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define JOINED_NOW(a, b) a##b
#define JOINED(a, b) JOINED_NOW(a, b)

#if IS_COMPLEX
typedef JOINED(REAL, 2) factor;
#else
typedef REAL factor;
#endif

static inline factor plus_product(factor sum, factor a, factor b) {
#if IS_COMPLEX
    return sum + a.x * b + a.y * (factor)(-b.y, b.x);
#else
    return sum + a * b;
#endif
}

// For a device that may take a subnormal float for zero: comparisons and their kin, which integer
// instructions make exact. Each function takes a float or any vector of them.

#ifndef HAS_SUBNORMALS_CL
#define HAS_SUBNORMALS_CL

#define SUBNORMAL_FUNCTION static inline __attribute__((overloadable))

// `yoke_lifted(a, b)` is `a`, but 2^149 times as large if both are subnormal or zero. Any other pair compares
// rightly as it is, since flushing keeps a subnormal number on its side of every normal one.
#define DEFINE_SUBNORMAL_FUNCTIONS(n)                                                                        \
    SUBNORMAL_FUNCTION float##n yoke_lifted(float##n a, float##n b) {                                        \
        const int##n bits = as_int##n(a), large = as_int##n(convert_float##n(bits & 0x7fffff));              \
        return as_float##n(((bits | as_int##n(b)) & 0x7f800000) == 0 ? large | (bits & INT_MIN) : bits);     \
    }                                                                                                        \
    SUBNORMAL_FUNCTION float##n yoke_fmin(float##n a, float##n b) {                                          \
        return as_float##n(yoke_lifted(b, a) < yoke_lifted(a, b) || a != a ? as_int##n(b) : as_int##n(a));   \
    }                                                                                                        \
    SUBNORMAL_FUNCTION float##n yoke_fmax(float##n a, float##n b) {                                          \
        return as_float##n(yoke_lifted(b, a) > yoke_lifted(a, b) || a != a ? as_int##n(b) : as_int##n(a));   \
    }

DEFINE_SUBNORMAL_FUNCTIONS()
DEFINE_SUBNORMAL_FUNCTIONS(2)
DEFINE_SUBNORMAL_FUNCTIONS(4)
DEFINE_SUBNORMAL_FUNCTIONS(8)
DEFINE_SUBNORMAL_FUNCTIONS(16)

#endif

// YOKE_ANSWER(n, e, offset) fills the n-th `path_answer` for the expression e, which is not evaluated.

#define YOKE_IS(e, type) __builtin_types_compatible_p(__typeof__(e), type)
#define YOKE_IS_TRIPLE(e, type) YOKE_IS(e, type##3)
#define YOKE_HAS(e, type)                                                                                    \
    (YOKE_IS(e, type) | YOKE_IS(e, type##2) | YOKE_IS(e, type##3) | YOKE_IS(e, type##4) |                    \
     YOKE_IS(e, type##8) | YOKE_IS(e, type##16))

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define YOKE_FOR_HALF(test, e) test(e, half)
#else
#define YOKE_FOR_HALF(test, e) 0
#endif

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define YOKE_FOR_DOUBLE(test, e) test(e, double)
#else
#define YOKE_FOR_DOUBLE(test, e) 0
#endif

// The yoke::scalar_type that passes the test, or else 0.
#define YOKE_WHICH(test, e)                                                                                  \
    (test(e, char) + 2 * test(e, uchar) + 3 * test(e, short) + 4 * test(e, ushort) + 5 * test(e, int) +      \
     6 * test(e, uint) + 7 * test(e, long) + 8 * test(e, ulong) + 9 * YOKE_FOR_HALF(test, e) +               \
     10 * test(e, float) + 11 * YOKE_FOR_DOUBLE(test, e))

// An enumeration is compatible with the integer behind it, but unlike that, with no other enumeration.
enum yoke_unsigned { yoke_one = 1 };
enum yoke_signed { yoke_minus_one = -1 };
#define YOKE_IS_ENUM_LIKE(e, type, other)                                                                    \
    (YOKE_IS(e, type) & __builtin_types_compatible_p(type, enum other) & !YOKE_IS(e, enum other))

#define YOKE_ANSWER(n, e, offset)                                                                            \
    yoke_answers[5 * n] = sizeof(e);                                                                         \
    yoke_answers[5 * n + 1] = offset;                                                                        \
    yoke_answers[5 * n + 2] = YOKE_WHICH(YOKE_HAS, e) | YOKE_IS(e, signed char) | 9 * YOKE_IS(e, half);      \
    yoke_answers[5 * n + 3] = YOKE_WHICH(YOKE_IS_TRIPLE, e);                                                 \
    yoke_answers[5 * n + 4] =                                                                                \
        YOKE_IS_ENUM_LIKE(e, uint, yoke_unsigned) | YOKE_IS_ENUM_LIKE(e, int, yoke_signed);

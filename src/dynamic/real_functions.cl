// NumPy's functions that OpenCL C lacks, for the type `real_t`. REAL_KIND is 'f', 'i' or 'u', and NAMED gives
// a function the name that it has for this type.

#if REAL_KIND == 'f'

static inline real_t NAMED(remainder)(real_t a, real_t b) {
    const real_t rest = isinf(b) && isfinite(a) ? a : fmod(a, b);
    if (rest == 0) return copysign((real_t)0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

// `floor(a / b)` would give 10 for 1 // 0.1, although 0.1 is stored as a little more than a tenth.
static inline real_t NAMED(floor_divide)(real_t a, real_t b) {
    if (b == 0) return a / b;
    const real_t rest = isinf(b) && isfinite(a) ? a : fmod(a, b);
    const real_t whole = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
    if (whole == 0) return copysign((real_t)0, a / b);
    return floor(whole) + (whole - floor(whole) > 0.5f ? 1 : 0);
}

static inline real_t NAMED(logaddexp)(real_t a, real_t b) {
    const real_t gap = a == b ? 0 : fabs(a - b);
    return (a > b ? a : b) + log1p(exp(-gap));
}

#else

// A CPU traps on a divisor of 0, and on the most negative value over -1.
static inline real_t NAMED(safe_divisor)(real_t b) {
    return b == 0 || (REAL_KIND == 'i' && b == (real_t)-1) ? 1 : b;
}

static inline real_t NAMED(remainder)(real_t a, real_t b) {
    const real_t rest = a % NAMED(safe_divisor)(b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static inline real_t NAMED(floor_divide)(real_t a, real_t b) {
    const real_t divisor = NAMED(safe_divisor)(b);
    if (divisor != b) return (real_t)((ulong)a * (ulong)b);
    return a / divisor - (a % divisor != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

// It wraps round. A negative exponent gives the power rounded towards 0.
static inline real_t NAMED(pow)(real_t base, real_t exponent) {
    if (exponent < 0 && base != 1 && base != (real_t)-1) return 0;
    ulong result = 1;
    ulong factor = base;
    for (ulong left = exponent < 0 ? exponent & 1 : exponent; left != 0; left >>= 1, factor *= factor)
        if (left & 1) result *= factor;
    return (real_t)result;
}

#endif

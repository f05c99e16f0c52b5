// Functions of complex numbers `pair_t`, whose parts are `real_t`. NAMED gives a function the name that it
// has for this type. Infinities, NaNs and signed zeros are as in annex G of C, except in products and
// quotients. The inverse functions follow W. Kahan's formulas for branch cuts.

#if REAL_BYTES == 8
#define COMPLEX_CONSTANT(name) M_##name
#define COMPLEX_LARGE 0x1p500
#else
#define COMPLEX_CONSTANT(name) M_##name##_F
#define COMPLEX_LARGE 0x1p60f
#endif
#define PAIR(x, y) ((pair_t)((real_t)(x), (real_t)(y)))

static inline pair_t NAMED(add)(pair_t a, pair_t b) {
    return a + b;
}

static inline pair_t NAMED(subtract)(pair_t a, pair_t b) {
    return a - b;
}

static inline pair_t NAMED(negative)(pair_t z) {
    return -z;
}

static inline pair_t NAMED(conj)(pair_t z) {
    return PAIR(z.x, -z.y);
}

static inline pair_t NAMED(rint)(pair_t z) {
    return rint(z);
}

static inline pair_t NAMED(multiply)(pair_t a, pair_t b) {
    return PAIR(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// Smith's method, which never squares the divisor.
static inline pair_t NAMED(divide)(pair_t a, pair_t b) {
    if (b.x == 0 && b.y == 0) return a / fabs(b.x);
    if (fabs(b.x) < fabs(b.y)) {
        a = PAIR(a.y, -a.x);
        b = PAIR(b.y, -b.x);
    }
    const real_t ratio = b.y / b.x;
    return PAIR(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
}

static inline pair_t NAMED(sign)(pair_t z) {
    if (isnan(z.x) || isnan(z.y)) return PAIR(NAN, NAN);
    if (isinf(z.x) != isinf(z.y)) return isinf(z.x) ? PAIR(sign(z.x), 0) : PAIR(0, sign(z.y));
    if (fmax(fabs(z.x), fabs(z.y)) > COMPLEX_LARGE) z /= 2;
    return z.x == 0 && z.y == 0 ? PAIR(0, 0) : z / hypot(z.x, z.y);
}

static inline pair_t NAMED(sqrt)(pair_t z) {
    if (isinf(z.y)) return PAIR(INFINITY, z.y);
    if (isinf(z.x)) {
        const real_t small = isnan(z.y) ? z.y : 0;
        return z.x > 0 ? PAIR(z.x, copysign(small, z.y)) : PAIR(small, copysign(z.x, z.y));
    }
    if (z.x == 0 && z.y == 0) return PAIR(0, z.y);
    const real_t scale = fmax(fabs(z.x), fabs(z.y)) > 1 ? 0.25f : 4;
    const real_t greater = sqrt((fabs(z.x) * scale + hypot(z.x * scale, z.y * scale)) / 2) / sqrt(scale);
    const real_t smaller = fabs(z.y) / (2 * greater);
    return z.x >= 0 ? PAIR(greater, copysign(smaller, z.y)) : PAIR(smaller, copysign(greater, z.y));
}

// `factors * exp(x)`, where `exp(x)` alone may overflow.
static inline pair_t NAMED(times_exp)(pair_t factors, real_t x) {
    const real_t grown = exp(x > 80 ? x / 2 : x);
    return factors * grown * (x > 80 ? grown : 1);
}

static inline pair_t NAMED(exp)(pair_t z) {
    if (isinf(z.x) && !isfinite(z.y)) return z.x < 0 ? PAIR(0, 0) : PAIR(z.x, NAN);
    const pair_t result = NAMED(times_exp)(PAIR(cos(z.y), sin(z.y)), z.x);
    return PAIR(result.x, z.y == 0 ? z.y : result.y);
}

static inline pair_t NAMED(expm1)(pair_t z) {
    const pair_t whole = NAMED(exp)(z);
    if (!(fabs(z.x) < 1)) return PAIR(whole.x - 1, whole.y);
    const real_t half_sine = sin(z.y / 2);
    const real_t drop = 2 * half_sine * half_sine;
    return PAIR((z.x == 0 ? 0 : expm1(z.x)) * (1 - drop) - drop, whole.y);
}

static inline real_t NAMED(log_of_length)(pair_t z) {
    const real_t greater = fmax(fabs(z.x), fabs(z.y));
    const real_t smaller = fmin(fabs(z.x), fabs(z.y));
    const real_t scale = greater > COMPLEX_LARGE ? 0.5f : 1;
    const real_t length = hypot(z.x * scale, z.y * scale);
    if (length > 0.75f && length < 1.5f) return log1p((greater - 1) * (greater + 1) + smaller * smaller) / 2;
    return log(length) + (scale == 1 ? 0 : COMPLEX_CONSTANT(LN2));
}

static inline pair_t NAMED(log)(pair_t z) {
    return PAIR(NAMED(log_of_length)(z), atan2(z.y, z.x));
}

static inline pair_t NAMED(log2)(pair_t z) {
    return NAMED(log)(z) * COMPLEX_CONSTANT(LOG2E);
}

static inline pair_t NAMED(log10)(pair_t z) {
    return NAMED(log)(z) * COMPLEX_CONSTANT(LOG10E);
}

static inline pair_t NAMED(log1p)(pair_t z) {
    const pair_t plain = NAMED(log)(PAIR(1 + z.x, z.y));
    const bool is_small = fabs(z.x) < 0.25f && fabs(z.y) < 0.25f;
    return is_small ? PAIR(log1p(z.x * (2 + z.x) + z.y * z.y) / 2, plain.y) : plain;
}

static inline pair_t NAMED(pow)(pair_t base, pair_t exponent) {
    const bool is_small_integer = exponent.y == 0 && fabs(exponent.x) < 100 && exponent.x == rint(exponent.x);
    if (base.x == 0 && base.y == 0 && (exponent.x != 0 || exponent.y != 0))
        return exponent.x > 0 ? PAIR(0, 0) : PAIR(NAN, NAN);
    if (!is_small_integer) return NAMED(exp)(NAMED(multiply)(exponent, NAMED(log)(base)));
    pair_t result = PAIR(1, 0);
    for (int left = (int)fabs(exponent.x); left != 0; left >>= 1, base = NAMED(multiply)(base, base))
        if (left & 1) result = NAMED(multiply)(result, base);
    return exponent.x < 0 ? NAMED(divide)(PAIR(1, 0), result) : result;
}

// (sinh(x) * a, cosh(x) * b), where a zero wins over an infinity or a NaN.
static inline pair_t NAMED(hyperbolic)(real_t x, real_t a, real_t b) {
    const pair_t result = fabs(x) > 80 ? NAMED(times_exp)(PAIR(x < 0 ? -a : a, b) / 2, fabs(x))
                                       : PAIR(sinh(x) * a, cosh(x) * b);
    const bool has_zero = a == 0 || x == 0;
    return PAIR(has_zero && isnan(result.x) ? 0 : result.x, b == 0 ? b : result.y);
}

static inline pair_t NAMED(sinh)(pair_t z) {
    if (isinf(z.x) && !isfinite(z.y)) return PAIR(z.x, NAN);
    return NAMED(hyperbolic)(z.x, cos(z.y), sin(z.y));
}

static inline pair_t NAMED(cosh)(pair_t z) {
    if (isinf(z.x) && !isfinite(z.y)) return PAIR(INFINITY, NAN);
    return NAMED(hyperbolic)(z.x, sin(z.y), cos(z.y)).yx;
}

static inline pair_t NAMED(tanh)(pair_t z) {
    if (isinf(z.x)) return PAIR(sign(z.x), copysign((real_t)0, z.y));
    if (!isfinite(z.y)) return PAIR(z.x == 0 ? z.x : NAN, NAN);
    const real_t tangent = tan(z.y);
    const real_t secant_squared = 1 + tangent * tangent;
    if (fabs(z.x) > 20) return PAIR(sign(z.x), 4 * tangent / secant_squared * exp(-2 * fabs(z.x)));
    const real_t s = sinh(z.x);
    const real_t divisor = 1 + secant_squared * s * s;
    return PAIR(secant_squared * sqrt(1 + s * s) * s / divisor, z.y == 0 ? z.y : tangent / divisor);
}

static inline pair_t NAMED(acos)(pair_t z) {
    if (fmax(fabs(z.x), fabs(z.y)) > COMPLEX_LARGE)
        return PAIR(atan2(fabs(z.y), z.x), -copysign(NAMED(log_of_length)(z) + COMPLEX_CONSTANT(LN2), z.y));
    if (z.x == 0 && isnan(z.y)) return PAIR(COMPLEX_CONSTANT(PI_2), z.y);
    const pair_t a = NAMED(sqrt)(PAIR(1 - z.x, -z.y));
    const pair_t b = NAMED(sqrt)(PAIR(1 + z.x, z.y));
    return PAIR(2 * atan2(a.x, b.x), -copysign(asinh(fabs(b.x * a.y - b.y * a.x)), z.y));
}

static inline pair_t NAMED(acosh)(pair_t z) {
    const pair_t angle = NAMED(acos)(z);
    return PAIR(fabs(angle.y), copysign(angle.x, z.y));
}

static inline pair_t NAMED(asinh)(pair_t z) {
    if (fmax(fabs(z.x), fabs(z.y)) > COMPLEX_LARGE)
        return PAIR(copysign(NAMED(log_of_length)(z) + COMPLEX_CONSTANT(LN2), z.x), atan2(z.y, fabs(z.x)));
    if (isnan(z.x) && z.y == 0) return z;
    const pair_t a = NAMED(sqrt)(PAIR(1 + z.y, -z.x));
    const pair_t b = NAMED(sqrt)(PAIR(1 - z.y, z.x));
    return PAIR(copysign(asinh(fabs(a.x * b.y - b.x * a.y)), z.x), atan2(z.y, a.x * b.x - a.y * b.y));
}

static inline pair_t NAMED(atanh)(pair_t z) {
    const real_t x = fabs(z.x);
    if (fmax(x, fabs(z.y)) > COMPLEX_LARGE) {
        const real_t length = hypot(z.x, z.y);
        return PAIR(copysign(isinf(length) ? 0 : x / length / length, z.x),
                    isnan(z.y) || isnan(length) ? NAN : copysign(COMPLEX_CONSTANT(PI_2), z.y));
    }
    const real_t along = x == 0   ? 0
                         : x == 1 ? (log(hypot(z.y, (real_t)2)) - log(fabs(z.y))) / 2
                                  : log1p(4 * x / ((1 - x) * (1 - x) + z.y * z.y)) / 4;
    return PAIR(copysign(along, z.x), atan2(2 * z.y, (1 - x) * (1 + x) - z.y * z.y) / 2);
}

static inline pair_t NAMED(times_i)(pair_t z) {
    return PAIR(-z.y, z.x);
}

static inline pair_t NAMED(cos)(pair_t z) {
    return NAMED(cosh)(NAMED(times_i)(z));
}

static inline pair_t NAMED(sin)(pair_t z) {
    return -NAMED(times_i)(NAMED(sinh)(NAMED(times_i)(z)));
}

static inline pair_t NAMED(tan)(pair_t z) {
    return -NAMED(times_i)(NAMED(tanh)(NAMED(times_i)(z)));
}

static inline pair_t NAMED(asin)(pair_t z) {
    return -NAMED(times_i)(NAMED(asinh)(NAMED(times_i)(z)));
}

static inline pair_t NAMED(atan)(pair_t z) {
    return -NAMED(times_i)(NAMED(atanh)(NAMED(times_i)(z)));
}

#undef COMPLEX_CONSTANT
#undef COMPLEX_LARGE
#undef PAIR

// The exact bin of a floating value. Edge k lies at (start + k * width) / bins, where start is low * bins and
// width is high - low. An estimate finds the nearest edge, and exact arithmetic says on which side of it the
// value lies: with SHORT_EDGES in floating point, and else in integers that count units of 2^unit.
// bin_edges.cpp makes the parameters, and only for edges with which all this holds.

#if DOUBLE_VALUES
#define edge_real double
#define edge_bits ulong
#define FRACTION_BITS 52
#define LEAST_EXPONENT (-1074)
#define ROUNDER 0x1.8p52
#else
#define edge_real float
#define edge_bits uint
#define FRACTION_BITS 23
#define LEAST_EXPONENT (-149)
#define ROUNDER 0x1.8p23f
#endif
#define BITS_OF(value) EXPR_JOIN(as_, edge_bits)(value)
#define MINUS_ZERO ((edge_bits)1 << (sizeof(edge_bits) * 8 - 1))

#define EDGE_PARAMETERS EXPR_JOIN(edge_real, 8) reals, ulong start, ulong width, int unit
#define EDGE_ARGUMENTS reals, start, width, unit
#define ORIGIN reals.s0
#define ORIGIN_PLACE reals.s1
#define SCALE reals.s2
#define MARGIN reals.s3
#define REAL_START reals.s4
#define REAL_WIDTH reals.s5
#define REAL_BINS reals.s6

/// value * bins / 2^unit, rounded down, modulo 2^64.
INLINE ulong in_units(edge_bits bits, uint bins, int unit) {
    const edge_bits magnitude = bits & ~MINUS_ZERO;
    const int exponent = max((int)(magnitude >> FRACTION_BITS) - 1, 0);
    const long digits = (long)(magnitude - ((edge_bits)exponent << FRACTION_BITS));
    const long factor = bits == magnitude ? digits : -digits;
    const ulong low = (ulong)factor * bins;
    const long high = DOUBLE_VALUES ? mul_hi(factor, (long)bins) : (long)low >> 63;
    const int shift = unit - (exponent + LEAST_EXPONENT);
    if (shift <= 0) return shift > -64 ? low << -shift : 0;
    return shift < 64 ? low >> shift | (ulong)high << (64 - shift) : (ulong)(high >> min(shift - 64, 63));
}

/// A value outside the edges, or NaN, gets a number of at least `bins`. Adding ROUNDER rounds to an integer,
/// which then stands in the low bits.
INLINE edge_bits floating_bin(edge_real value, uint bins, EDGE_PARAMETERS) {
#if SHORT_EDGES
    const edge_real rounded = fma(value - ORIGIN, SCALE, ROUNDER);
    const edge_bits edge = BITS_OF(rounded) - BITS_OF(ROUNDER);
    const edge_real bound = fma(rounded - ROUNDER, REAL_WIDTH, REAL_START);
    // Beside an edge at 0 the bits decide, as a device may flush a subnormal value.
    const int is_below = (fma(value, REAL_BINS, -bound) < 0) | ((bound == 0) & (BITS_OF(value) > MINUS_ZERO));
#else
    const edge_real place = fma(value - ORIGIN, SCALE, ORIGIN_PLACE);
    const edge_real rounded = place + ROUNDER;
    const edge_bits edge = BITS_OF(rounded) - BITS_OF(ROUNDER);
    const edge_real past = place - (rounded - ROUNDER);
    int is_below = past < 0;
    // This near the edge the difference fits 64 bits, so its terms may wrap round.
    if (fabs(past) <= MARGIN)
        is_below = (long)(in_units(BITS_OF(value), bins, unit) - start - edge * width) < 0;
#endif
    return edge - is_below;
}

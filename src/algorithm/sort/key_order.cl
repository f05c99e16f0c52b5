// The order of keys. The host defines bits_t, the unsigned type of a key's size; word_t, the same but at
// least uint; and FLOAT_KEYS.

#define ALL_BITS ((word_t)(bits_t)~0UL)
#define SIGN_BIT ((word_t)1 << (sizeof(bits_t) * 8 - 1))
#define INFINITE ((word_t)(sizeof(bits_t) == 4 ? 0x7f800000UL : 0x7ff0000000000000UL))

/// A number that rises in the order wanted. `flip` has all bits set for a descending sort, and its sign bit
/// inverted for signed integers. The two zeros get one number, and all NaNs the highest.
static inline word_t order_of(word_t key, word_t flip) {
#if FLOAT_KEYS
    const word_t magnitude = key & ~SIGN_BIT;
    const word_t rising = key == magnitude ? SIGN_BIT + magnitude : SIGN_BIT - magnitude;
    return magnitude > INFINITE ? ALL_BITS : rising ^ flip;
#else
    return key ^ flip;
#endif
}

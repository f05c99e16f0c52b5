// What every kernel that fuses expressions starts with. The text made from the expressions also defines:
//
//   EXPR_WIDTH        the elements in a vector: 1, 2, 4, 8 or 16
//   EXPR_ALIGNED      1 if the piece starts at a multiple of the width in every buffer, else 0
//   EXPR_FLUSHES      1 if the device may take a subnormal float for zero, else 0
//   EXPR_PARAMETERS   the end of the kernel's parameter list; never empty
//   EXPR_ARGUMENTS    the same names, to pass on to a function
//   EXPR_READ_AHEAD(i)   has a CPU fetch what lies some way past element i of the plain arrays
//   expr0_t           the type of expression 0 (uchar for a truth value), and expr0_vector, its vector
//   EXPR0(i)          its element i, counted from the start of the piece that the kernel works on
//   EXPR0_VECTOR(i)   its EXPR_WIDTH elements from i on; i is a multiple of the width and all are in range
//   EXPR0_LOAD(i, to) the same, written to an array
//   expr0_bits        such a vector as it is best moved, and EXPR0_BITS(values) and EXPR0_OF_BITS(bits)
//   EXPR0_BITS_AT(i)  the vector from i on in that form
//   EXPR0_COMPARE(a, op, b)   `a op b` for two of its elements or vectors, right for subnormal floats too
//   EXPR0_IN_ROW(i, along)    element i + along, which is in the same row as i; see `row_length`. What
//   depends
//                             on the row alone is computed once. A kernel that asks for this gets no vectors
//
// and the same with 1 for a second expression. One of vectors or structs has the _VECTOR and _LOAD forms only
// at a width of 1.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// The index, in the whole expression, of the piece's element 0.
#define EXPR_FIRST expr_first

#define EXPR_INLINE static inline __attribute__((always_inline))
#define EXPR_JOIN_NOW(a, b) a##b
#define EXPR_JOIN(a, b) EXPR_JOIN_NOW(a, b)

// A core has too few loads of its own in flight to use its share of the memory's speed.
#if (defined(__x86_64__) || defined(__aarch64__)) && defined(__clang__)
#define READ_AHEAD(address) __builtin_prefetch((const void*)((size_t)(address) + 4096))
#else
#define READ_AHEAD(address)
#endif

// Comparisons and extremes of floats, or of vectors of them, that hold on every device.
#define COMPARE_PLAINLY(a, op, b) ((a)op(b))
#if EXPR_FLUSHES
#define COMPARE_FLOATS(a, op, b) (yoke_lifted(a, b) op yoke_lifted(b, a))
#define FLOAT_min yoke_fmin
#define FLOAT_max yoke_fmax
#else
#define COMPARE_FLOATS COMPARE_PLAINLY
#define FLOAT_min fmin
#define FLOAT_max fmax
#endif

// `type` is the name of a built-in scalar type, or a macro for one. Loads and stores need no alignment.
#if EXPR_WIDTH == 1
#define VECTOR_OF(type) type
#define LOAD_VECTOR(from) (*(from))
#define STORE_VECTOR(values, to) (*(to) = (values))
#else
#define VECTOR_OF(type) EXPR_JOIN(type, EXPR_WIDTH)
#define LOAD_VECTOR(from) EXPR_JOIN(vload, EXPR_WIDTH)(0, from)
#define STORE_VECTOR(values, to) EXPR_JOIN(vstore, EXPR_WIDTH)(values, 0, to)
#endif
#define CONVERT_VECTOR(type, values) EXPR_JOIN(convert_, VECTOR_OF(type))(values)

// NVIDIA's compiler loads and stores at most four elements at once, so there narrow ones travel as words.
#define BITS_PLAIN(vector) vector
#define TO_BITS_PLAIN(values) (values)
#define OF_BITS_PLAIN(vector, bits) (bits)
#ifdef __NV_CL_C_VERSION
EXPR_INLINE uint2 words_of_bytes(uchar8 v) {
    return convert_uint2(v.s04) | convert_uint2(v.s15) << 8 | convert_uint2(v.s26) << 16 |
           convert_uint2(v.s37) << 24;
}
EXPR_INLINE uint4 words_of_more_bytes(uchar16 v) {
    return (uint4)(words_of_bytes(v.lo), words_of_bytes(v.hi));
}
EXPR_INLINE uint4 words_of_shorts(ushort8 v) {
    return convert_uint4(v.even) | convert_uint4(v.odd) << 16;
}
EXPR_INLINE uchar8 bytes_of_words(uint2 w) {
    return (uchar8)(as_uchar4(w.x), as_uchar4(w.y));
}
EXPR_INLINE uchar16 more_bytes_of_words(uint4 w) {
    return (uchar16)(bytes_of_words(w.lo), bytes_of_words(w.hi));
}
EXPR_INLINE ushort8 shorts_of_words(uint4 w) {
    return (ushort8)(as_ushort2(w.x), as_ushort2(w.y), as_ushort2(w.z), as_ushort2(w.w));
}
#define AS_WORDS(words, vector) words
#else
#define AS_WORDS(words, vector) vector
#endif
#define BITS_8_BY_1(vector) AS_WORDS(uint2, vector)
#define BITS_16_BY_1(vector) AS_WORDS(uint4, vector)
#define BITS_8_BY_2(vector) AS_WORDS(uint4, vector)
#define TO_BITS_8_BY_1(values) AS_WORDS(words_of_bytes(as_uchar8(values)), (values))
#define TO_BITS_16_BY_1(values) AS_WORDS(words_of_more_bytes(as_uchar16(values)), (values))
#define TO_BITS_8_BY_2(values) AS_WORDS(words_of_shorts(as_ushort8(values)), (values))
#define OF_BITS_8_BY_1(vector, bits) AS_WORDS(as_##vector(bytes_of_words(bits)), (bits))
#define OF_BITS_16_BY_1(vector, bits) AS_WORDS(as_##vector(more_bytes_of_words(bits)), (bits))
#define OF_BITS_8_BY_2(vector, bits) AS_WORDS(as_##vector(shorts_of_words(bits)), (bits))

// The vector (0, 1, ... EXPR_WIDTH - 1).
#define COMPONENT_NUMBERS(type) ((VECTOR_OF(type))(EXPR_JOIN(EXPR_COMPONENTS_, EXPR_WIDTH)))
#define EXPR_COMPONENTS_1 0
#define EXPR_COMPONENTS_2 0, 1
#define EXPR_COMPONENTS_4 EXPR_COMPONENTS_2, 2, 3
#define EXPR_COMPONENTS_8 EXPR_COMPONENTS_4, 4, 5, 6, 7
#define EXPR_COMPONENTS_16 EXPR_COMPONENTS_8, 8, 9, 10, 11, 12, 13, 14, 15

// The body of a function that returns a vector of `type`, made one element at a time.
#define EXPR_RETURN_COMPONENTS(type, element, first)                                                         \
    type components[EXPR_WIDTH];                                                                             \
    for (uint component = 0; component < EXPR_WIDTH; ++component)                                            \
        components[component] = element(first + component);                                                  \
    return LOAD_VECTOR(components)

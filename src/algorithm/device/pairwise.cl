// A running total whose rounding error grows only with the logarithm of the number of terms. Terms are joined
// in pairs, the pairs in pairs and so on, and never out of order, so this serves any associative operator.
// Nothing is subtracted, so there is nothing for a compiler to simplify away, nor for an infinity to spoil.
//
// The host sets PAIRWISE where the terms are floating. Without it each term is simply joined to the total.

#if PAIRWISE

// After 13 terms, which is 1101 in binary, `kept` has three pairs: the folds of terms 0-7, 8-11 and 12, each
// followed by the total up to its end.
#define PAIRWISE_ROOM 64

/// Makes `total` the fold of the `earlier` terms and then `term`, which is a variable and is overwritten.
/// `kept` is an array of PAIRWISE_ROOM terms that lasts from call to call.
#define ADD_TERM(total, term, earlier, kept, JOIN)                                                           \
    do {                                                                                                     \
        uint top = 2 * popcount((uint)(earlier));                                                            \
        for (uint bits = (earlier); bits & 1; bits >>= 1) {                                                  \
            top -= 2;                                                                                        \
            term = JOIN(kept[top], term);                                                                    \
        }                                                                                                    \
        kept[top] = term;                                                                                    \
        if (top != 0) term = JOIN(kept[top - 1], term);                                                      \
        kept[top + 1] = term;                                                                                \
        total = term;                                                                                        \
    } while (0)

#else

#define PAIRWISE_ROOM 1
#define ADD_TERM(total, term, earlier, kept, JOIN) total = JOIN(total, term)

#endif

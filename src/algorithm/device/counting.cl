// A `summary` that is only a count, for group_scan.cl and look_back.cl.

typedef struct {
    uint count;
} summary;

static inline summary add_counts(summary a, summary b) {
    b.count += a.count;
    return b;
}

#define JOIN(a, b) add_counts(a, b)
#define JOIN_PARAMETERS uint nothing
#define JOIN_ARGUMENTS 0

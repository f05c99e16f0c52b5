#include <real.h>

kernel void scale(global real* values, real offset) {
    const size_t i = get_global_id(0);
    values[i] = FACTOR * values[i] + offset;
}

// A loop whose count is known to the compiler, so that arrays which it indexes stay in registers.

#define FOR_EACH(k, count) _Pragma("unroll") for (uint k = 0; k < (count); ++k)

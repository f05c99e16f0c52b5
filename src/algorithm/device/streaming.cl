// With STREAMING a CPU writes around its caches, which saves reading each line that is about to be replaced.

#if STREAMING && defined(__x86_64__) && defined(__clang__)
#define STREAM(values, target) __builtin_nontemporal_store(values, target)
#define finish_streaming() __builtin_ia32_sfence()
#else
#define STREAM(values, target) (*(target) = (values))
#define finish_streaming()
#endif

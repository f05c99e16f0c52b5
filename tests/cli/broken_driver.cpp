/// An OpenCL driver that prints a line and then, as soon as the loader asks it anything, hangs or crashes.
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

// NOLINTNEXTLINE(readability-identifier-naming): the loader looks for this name
extern "C" void* clGetExtensionFunctionAddress(const char* /*name*/) {
    std::fputs("no firmware\n", stderr);
    while (std::getenv("BROKEN_DRIVER_HANGS") != nullptr) pause();
    std::abort();
}

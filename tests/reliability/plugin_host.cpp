/// Knows nothing of yoke or OpenCL. Loads, uses and unloads a plug-in, on a thread that ends and then on the
/// main one.
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <thread>
#include <unistd.h>

namespace {

void use_plugin(const char* path) {
    void* const plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void* const work = plugin != nullptr ? dlsym(plugin, "plugin_work") : nullptr;
    if (work != nullptr && reinterpret_cast<bool (*)()>(work)() && dlclose(plugin) == 0 &&
        dlopen(path, RTLD_NOW | RTLD_NOLOAD) == nullptr)
        return;
    std::fprintf(stderr, "%s did not load, work and unload\n", path);
    std::_Exit(3);
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    alarm(300); // a hang ends the process
    std::thread(use_plugin, argv[1]).join();
    use_plugin(argv[1]);
}

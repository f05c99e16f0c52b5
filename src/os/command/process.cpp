#include "os/command/process.hpp"

#include "base/fail.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <filesystem>
#include <link.h>
#include <unistd.h>

namespace yoke::cli {
namespace {

std::string without_links(const std::string& path) {
    std::error_code problem;
    const std::string real = std::filesystem::canonical(path, problem);
    return problem ? path : real;
}

} // namespace

std::string program_beside_this(const std::string& name) {
    std::error_code unknown;
    return std::filesystem::read_symlink("/proc/self/exe", unknown).replace_filename(name);
}

void replace_process(const std::string& program, char** words) {
    execv(program.c_str(), words);
    if (errno != ENOENT) detail::fail<error>("cannot start {}: {}", program, std::strerror(errno));
}

void set_variable(const char* name, const std::string& value) {
    setenv(name, value.c_str(), 1);
}

void unset_variable(const char* name) {
    unsetenv(name);
}

bool errors_go_to_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

std::string load_library(const std::string& library) {
    void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    const link_map* loaded = nullptr;
    if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0)
        throw error(dlerror());
    return without_links(loaded->l_name);
}

std::string library_that_defines(const char* function) {
    Dl_info place{};
    return dladdr(dlsym(RTLD_DEFAULT, function), &place) == 0 ? "" : without_links(place.dli_fname);
}

} // namespace yoke::cli

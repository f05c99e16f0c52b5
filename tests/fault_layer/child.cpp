#include "fault_layer/faults.hpp"
#include "support/child_process.hpp"

#include <gtest/gtest.h>

#include <dlfcn.h>
#include <fstream>
#include <sstream>

namespace yoke::test {
namespace {

/// A loader ignores a layer that it cannot load without a word. Only its own text tells that fault from a
/// loader that has no layers at all.
bool loader_knows_layers() {
    Dl_info loader{};
    if (dladdr(dlsym(RTLD_DEFAULT, "clGetPlatformIDs"), &loader) == 0) return true;
    std::ostringstream bytes;
    bytes << std::ifstream(loader.dli_fname, std::ios::binary).rdbuf();
    return bytes.str().find("OPENCL_LAYERS") != std::string::npos;
}

void require_layer() {
    cl_uint count = 0;
    clGetPlatformIDs(0, nullptr, &count); // the loader reads OPENCL_LAYERS at its first call
    if (!faults::loaded() && !loader_knows_layers()) GTEST_SKIP() << "this OpenCL loader has no layers";
    ASSERT_TRUE(faults::loaded()) << "the loader did not load " YOKE_FAULT_LAYER;
    if (!faults::found_pocl()) GTEST_SKIP() << "the fault layer needs PoCL";
}

} // namespace

bool ran_with_faults(std::vector<std::string> settings) {
    settings.insert(settings.begin(),
                    {"OPENCL_LAYERS=" YOKE_FAULT_LAYER, "YOKE_DEVICES", "YOKE_SELF_TEST=off"});
    if (ran_in_child(std::move(settings))) return true;
    require_layer();
    return testing::Test::HasFailure() || testing::Test::IsSkipped();
}

} // namespace yoke::test

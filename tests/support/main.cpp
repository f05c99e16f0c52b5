#include <gtest/gtest.h>

#include <cstdlib>

/// Every test program sees three PoCL devices and keeps out of the user's caches, unless its caller says
/// otherwise.
int main(int argc, char** argv) {
    setenv("POCL_DEVICES", "pthread pthread pthread", 0);
    setenv("POCL_CACHE_DIR", YOKE_TEST_CACHE "/pocl", 0);
    setenv("YOKE_CACHE_DIR", YOKE_TEST_CACHE "/yoke", 0);
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}

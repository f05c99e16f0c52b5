#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

namespace {

/// Gives each skip one line with its reason, which `./dev test` collects.
class skip_printer : public testing::EmptyTestEventListener {
    void OnTestEnd(const testing::TestInfo& test) override {
        for (int i = 0; i < test.result()->total_part_count(); ++i) {
            const testing::TestPartResult& part = test.result()->GetTestPartResult(i);
            if (!part.skipped()) continue;
            std::string reason = part.message();
            std::ranges::replace(reason, '\n', ' ');
            std::cout << "skipped " << test.test_suite_name() << '.' << test.name() << ": " << reason << '\n';
        }
    }
};

} // namespace

/// Every test program sees three PoCL devices and keeps out of the user's caches, unless its caller says
/// otherwise.
int main(int argc, char** argv) {
    setenv("POCL_DEVICES", "pthread pthread pthread", 0);
    setenv("POCL_CACHE_DIR", YOKE_TEST_CACHE "/pocl", 0);
    setenv("YOKE_CACHE_DIR", YOKE_TEST_CACHE "/yoke", 0);
    testing::InitGoogleTest(&argc, argv);
    testing::UnitTest::GetInstance()->listeners().Append(new skip_printer);
    return RUN_ALL_TESTS();
}

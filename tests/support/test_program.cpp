#include "support/test_program.hpp"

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

void yoke::test::prepare_test_program(int& argc, char** argv) {
    setenv("POCL_DEVICES", "pthread pthread pthread", 0);
    setenv("POCL_CACHE_DIR", YOKE_TEST_CACHE "/pocl", 0);
    setenv("YOKE_CACHE_DIR", YOKE_TEST_CACHE "/yoke", 0);
    testing::InitGoogleTest(&argc, argv);
    testing::UnitTest::GetInstance()->listeners().Append(new skip_printer);
}

#include "support/test_program.hpp"

#include <gtest/gtest.h>

int main(int argc, char** argv) {
    yoke::test::prepare_test_program(argc, argv);
    return RUN_ALL_TESTS();
}

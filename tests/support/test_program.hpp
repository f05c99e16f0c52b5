#pragma once

namespace yoke::test {

/// What `main` does before it runs the tests. Every test program sees three PoCL devices and keeps out of the
/// user's caches, unless its caller says otherwise.
void prepare_test_program(int& argc, char** argv);

} // namespace yoke::test

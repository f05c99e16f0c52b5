/// Sanitizers make each step several times dearer, so under them long repetitions are sampled.
#pragma once

#include <algorithm>
#include <cstdlib>

namespace yoke::test {

/// One round or fault in this many is tried: 1, unless YOKE_TEST_SAMPLE says otherwise.
inline int sample_step() {
    const char* const step = std::getenv("YOKE_TEST_SAMPLE");
    return step == nullptr ? 1 : std::max(std::atoi(step), 1);
}

} // namespace yoke::test

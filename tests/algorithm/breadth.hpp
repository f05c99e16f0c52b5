/// What the tests of the standard algorithms share.
#pragma once

#include "support/expect.hpp"
#include "support/skips.hpp"
#include "support/teams.hpp"

#include <yoke/yoke.hpp>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>

namespace yoke::test {

using ints = std::vector<int>;

inline ints random_ints(std::size_t size, int limit, std::mt19937& random) {
    ints values(size);
    for (int& value : values) value = static_cast<int>(random() % limit);
    return values;
}

template <class Iterator>
std::size_t position(const ints& host, Iterator found) {
    return static_cast<std::size_t>(found - host.begin());
}

/// Calls `check(array, host, random)` on one and on three workers, with few and with many distinct values.
template <class Check>
void for_random_arrays(const Check& check) {
    std::mt19937 random(11);
    for (const team& workers : {weighted_workers({1}), weighted_workers({1, 2, 4})})
        for (const std::size_t size : {0, 1, 2, 5, 100, 1500})
            for (const int limit : {1, 3, 1000}) {
                SCOPED_TRACE(testing::Message() << size << " below " << limit << " on " << workers.size());
                const ints host = random_ints(size, limit, random);
                check(array<int>(workers, host), host, random);
            }
}

} // namespace yoke::test

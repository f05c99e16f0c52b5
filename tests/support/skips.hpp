/// Leaving out a part of a test without hiding it.
#pragma once

#include "yoke/team/team.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <string_view>
#include <type_traits>

namespace yoke::test {

/// Reports the test as skipped, and returns so that it can check the rest. A failure in the rest still
/// counts.
inline void skip_part(std::string_view reason) {
    GTEST_SKIP() << reason;
}

/// Whether one of the workers cannot compute with `T`, in which case a skip is reported:
///
///     if (!skips_type<double>()) check_sort<double>();
template <class T>
bool skips_type(const team& workers = team::all()) {
    const auto has_fp64 = [](const worker& member) { return member.properties().fp64; };
    if (!std::is_same_v<T, double> || std::ranges::all_of(workers, has_fp64)) return false;
    skip_part("double is left out, as a device has no fp64");
    return true;
}

} // namespace yoke::test

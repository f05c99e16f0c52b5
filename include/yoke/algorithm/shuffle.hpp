#pragma once

#include "yoke/algorithm/random.hpp"
#include "yoke/algorithm/sort.hpp"

namespace yoke {

/// Puts the elements in a random order, by sorting them on one draw of 64-bit keys. The same draw gives the
/// same order on any team. NaNs move like other values, and no elements still use up the draw.
template <class T>
void shuffle(array<T>& values, random_stream& random) {
    const expr<std::uint64_t> bits = random.bits(values.size());
    if (values.empty()) return;
    array<std::uint64_t> keys(values.team(), bits);
    yoke::sort_by_key(keys, values);
}

} // namespace yoke

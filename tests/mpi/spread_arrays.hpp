#pragma once

#include "mpi/clusters.hpp"
#include "support/expect.hpp"
#include "yoke/mpi.hpp"

#include <cstring>
#include <random>

namespace yoke::test {

/// Even shares, a first rank with no device, and a middle one with none.
inline std::vector<mpi::cluster> three_clusters() {
    return {full_cluster(), cluster_without(0), cluster_without(1)};
}

/// The same on every rank.
inline std::vector<int> random_ints(std::size_t size, int lowest, int highest) {
    std::mt19937 random(size);
    std::uniform_int_distribution pick(lowest, highest);
    std::vector<int> values(size);
    for (int& value : values) value = pick(random);
    return values;
}

/// Pieces that grow with the rank, and so are unlike the cluster's own.
template <class T>
mpi::array<T> in_uneven_pieces(const mpi::cluster& ranks, const std::vector<T>& all) {
    const auto start = [&](std::size_t rank) {
        return all.size() * rank * rank / ranks.size() / ranks.size();
    };
    const std::size_t first = start(ranks.rank());
    return mpi::array<T>::from_pieces(ranks, std::span(all).subspan(first, start(ranks.rank() + 1) - first));
}

/// Unlike `==`, these tell the zeros apart and let a NaN equal itself.
inline std::vector<std::uint32_t> bits_of(const std::vector<float>& values) {
    std::vector<std::uint32_t> bits(values.size());
    if (!values.empty()) std::memcpy(bits.data(), values.data(), values.size() * sizeof(float));
    return bits;
}

} // namespace yoke::test

#pragma once

#include <array>
#include <cstddef>

namespace yoke::ocl {

/// Up to three sizes or offsets: `{}`, `n`, `{w, h}` or `{w, h, d}`.
struct extent {
    constexpr extent() noexcept = default;
    constexpr extent(std::size_t x) noexcept : values{x, 0, 0}, rank(1) {}
    constexpr extent(std::size_t x, std::size_t y) noexcept : values{x, y, 0}, rank(2) {}
    constexpr extent(std::size_t x, std::size_t y, std::size_t z) noexcept : values{x, y, z}, rank(3) {}

    constexpr std::size_t operator[](std::size_t dimension) const { return values[dimension]; }
    friend constexpr bool operator==(const extent&, const extent&) = default;

    std::array<std::size_t, 3> values{}; ///< Zero from `rank` on.
    unsigned rank = 0;
};

/// The work-items of a launch. `local` and `offset` are empty or have the rank of `global`.
struct nd_range {
    extent global{};
    extent local{}; ///< If empty, the driver chooses.
    extent offset{};
};

} // namespace yoke::ocl

#pragma once

#include <cstddef>

namespace yoke::detail {

/// As `memcpy`, but a large copy goes round the caches. That spares reading the destination first, which is a
/// third of the memory traffic; `memcpy` does so only for copies larger than a staging block.
void streaming_copy(std::byte* to, const std::byte* from, std::size_t bytes) noexcept;

} // namespace yoke::detail

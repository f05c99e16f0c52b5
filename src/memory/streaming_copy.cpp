#include "memory/streaming_copy.hpp"

#include "base/sizes.hpp"

#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace yoke::detail {

void streaming_copy(std::byte* to, const std::byte* from, std::size_t bytes) noexcept {
    std::size_t done = 0;
#ifdef __SSE2__
    constexpr std::size_t cache_line = 64;
    if (bytes >= mib) {
        done = -reinterpret_cast<std::uintptr_t>(to) % cache_line;
        std::memcpy(to, from, done);
        for (; done + cache_line <= bytes; done += cache_line)
            for (std::size_t at = done; at < done + cache_line; at += sizeof(__m128i))
                _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                                 _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
        _mm_sfence();
    }
#endif
    std::memcpy(to + done, from + done, bytes - done);
}

} // namespace yoke::detail

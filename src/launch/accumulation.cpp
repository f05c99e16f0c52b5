#include "launch/accumulation.hpp"

#include "base/numbers.hpp"

namespace yoke::detail {

void add_numbers(const untyped_span& totals, const std::byte* addends) {
    auto* const sums = static_cast<std::byte*>(totals.data);
    const std::size_t bytes = totals.size * totals.type.size;
    with_number_type(totals.type.scalar, [&]<class T>(T) {
        using wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
        for (std::size_t at = 0; at < bytes; at += sizeof(T)) {
            const auto sum = static_cast<T>(static_cast<wrapping>(load_as<T>(sums + at)) +
                                            static_cast<wrapping>(load_as<T>(addends + at)));
            std::memcpy(sums + at, &sum, sizeof sum);
        }
    });
}

} // namespace yoke::detail

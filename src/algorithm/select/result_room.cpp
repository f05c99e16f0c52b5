#include "algorithm/select/result_room.hpp"

#include "algorithm/select/joining.hpp"
#include "data/storage_copies.hpp"

namespace yoke::detail {
namespace {

struct kept_fraction {
    const void* program = nullptr; ///< Only compared. A wrong guess costs no more than a copy.
    double fraction = 1;
};

kept_fraction& last_fraction_of(const shaped_program& shaped) {
    thread_local std::array<kept_fraction, 31> fractions;
    return fractions[reinterpret_cast<std::uintptr_t>(shaped.program.get()) % fractions.size()];
}

} // namespace

result_room::result_room(const worker_pin& worker, std::size_t element_size, std::size_t most,
                         std::size_t few)
    : element_size_(element_size), all_({worker, {0, most}}, element_size) {
    if (few != 0) few_.emplace(part_place{worker, {0, few}}, element_size);
}

array_part result_room::holding(std::size_t count) && {
    if (few_ && count <= few_->range.size()) return std::move(*few_);
    if (few_)
        all_.written = copy_bytes(bytes_at(*few_, 0, element_size_), bytes_at(all_, 0, element_size_),
                                  few_->range.size() * element_size_);
    return std::move(all_);
}

std::size_t likely_few(const shaped_program& shaped, const part_place& input, std::size_t element_size) {
    const std::size_t most = input.range.size();
    const kept_fraction& last = last_fraction_of(shaped);
    if (!shaped.is_tiled() || last.program != shaped.program.get() || last.fraction > 0.3 ||
        2 * most * element_size <= part_joiner::most_loose_block ||
        2 * most * element_size > input.worker->pool().current_usage().available())
        return 0;
    return static_cast<std::size_t>(1.5 * last.fraction * static_cast<double>(most)) + 64;
}

void note_result_size(const shaped_program& shaped, std::size_t most, std::size_t count) {
    last_fraction_of(shaped) = {shaped.program.get(), static_cast<double>(count) / static_cast<double>(most)};
}

} // namespace yoke::detail

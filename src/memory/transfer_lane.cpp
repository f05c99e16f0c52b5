#include "memory/transfer_lane.hpp"
#include <cassert>
#include <cstdint>

#include "memory/device_failure.hpp"
#include "memory/transfer_tuning.hpp"

#include <algorithm>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace yoke::detail {
namespace {

/// As `memcpy`, but a large copy goes round the caches. That spares reading the destination first, which is a
/// third of the memory traffic; `memcpy` does so only for copies larger than a staging block.
void streaming_copy(std::byte* to, const std::byte* from, std::size_t bytes) noexcept {
    std::size_t done = 0;
#ifdef __SSE2__
    constexpr std::size_t cache_line = 64;
    if (bytes >= transfer_tuning::least_streamed_copy) {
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

} // namespace

using transfer_tuning::staging_block;

transfer_lane::transfer_lane(ocl::queue queue, const device_facts& device)
    : queue_(std::move(queue)), queue_properties_(queue_.info<CL_QUEUE_PROPERTIES>()), device_(device) {}

void transfer_lane::upload(const ocl::buffer& to, std::size_t offset, const std::byte* from,
                           std::size_t bytes, transfer_route route) {
    if (bytes == 0) return;
    if (route == transfer_route::direct || bytes <= transfer_tuning::most_unstaged_upload)
        return watch(queue().write(to, offset, bytes, from));
    for (std::size_t done = 0; done < bytes; done += staging_block) {
        const std::size_t piece = std::min(staging_block, bytes - done);
        std::byte* const staging = staging_if_possible();
        if (staging == nullptr) return watch(queue().write(to, offset + done, bytes - done, from + done));
        std::memcpy(staging, from + done, piece);
        open_.push_back({queue().write(to, offset + done, piece, staging), staging});
        flush();
    }
}

void transfer_lane::download(const ocl::buffer& from, std::size_t offset, std::byte* to, std::size_t bytes,
                             transfer_route route) {
    if (bytes == 0) return;
    if (route == transfer_route::direct || bytes <= transfer_tuning::most_unstaged_download)
        return watch(queue().read(from, offset, bytes, to));
    for (std::size_t done = 0; done < bytes; done += staging_block) {
        const std::size_t piece = std::min(staging_block, bytes - done);
        std::byte* const staging = staging_if_possible();
        if (staging == nullptr) return watch(queue().read(from, offset + done, bytes - done, to + done));
        open_.push_back({queue().read(from, offset + done, piece, staging), staging, to + done, piece});
        flush();
    }
}

void transfer_lane::flush() noexcept {
    if (!open_.empty()) flush_through(queue(), open_.back().event);
}

/// The next staging block, once the last command to use it has ended.
std::byte* transfer_lane::free_staging_block() {
    next_staging_ = (next_staging_ + 1) % staging_.size();
    std::optional<pinned_block>& block = staging_[next_staging_];
    if (!block) block.emplace(queue_, staging_block);
    const auto user = std::ranges::find(open_, block->data(), &open_command::staging);
    if (user != open_.end()) settle(static_cast<std::size_t>(user - open_.begin()) + 1);
    assert(std::ranges::count(open_, block->data(), &open_command::staging) == 0);
    return block->data();
}

/// Null if no more memory can be pinned: staging is only a way to be faster.
std::byte* transfer_lane::staging_if_possible() {
    try {
        return free_staging_block();
    } catch (const ocl::error& refusal) {
        if (!refusal.is_out_of_memory()) throw;
        return nullptr;
    }
}

void transfer_lane::settle(std::size_t commands) noexcept {
    assert(commands <= open_.size());
    flush();
    for (std::size_t i = 0; i < commands; ++i) {
        const open_command& command = open_[i];
        const cl_int status = await_event(command.event, device_, need_);
        if (first_failure_ == CL_COMPLETE) first_failure_ = status;
        if (command.destination != nullptr && first_failure_ == CL_COMPLETE)
            streaming_copy(command.destination, command.staging, command.bytes);
    }
    open_.erase(open_.begin(), open_.begin() + static_cast<std::ptrdiff_t>(commands));
}

cl_int transfer_lane::drain() noexcept {
    if (!open_.empty()) settle(open_.size());
    next_staging_ = 0; // a run of small transfers then needs only one block
    need_ = urgency::eager;
    diversion_ = nullptr;
    return std::exchange(first_failure_, CL_COMPLETE);
}

void transfer_lane::finish() {
    if (const cl_int status = drain(); status < 0) fail_after_acceptance(device_, status);
}

} // namespace yoke::detail

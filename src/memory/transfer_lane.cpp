#include "memory/transfer_lane.hpp"

#include "memory/device_failure.hpp"
#include "memory/transfer_tuning.hpp"

#include <algorithm>
#include <cassert>

namespace yoke::detail {

using transfer_tuning::staging_block;

transfer_lane::transfer_lane(ocl::queue queue, const device_facts& device)
    : queue_(std::move(queue)), queue_properties_(queue_.info<CL_QUEUE_PROPERTIES>()), device_(device) {}

std::unique_lock<std::mutex> transfer_lane::take_turn() const {
    return diversion_ != nullptr ? std::unique_lock(diversion_->turn) : std::unique_lock<std::mutex>();
}

void transfer_lane::write(const ocl::buffer& to, std::size_t offset, const std::byte* from,
                          const copy_shape& shape) {
    const auto turn = take_turn();
    shape.for_each_command([&](const rectangle& rows) { watch(rows.write(queue(), from, to, offset)); });
}

void transfer_lane::read(const ocl::buffer& from, std::size_t offset, std::byte* to,
                         const copy_shape& shape) {
    shape.for_each_command([&](const rectangle& rows) { watch(rows.read(queue(), from, offset, to)); });
}

void transfer_lane::upload(const ocl::buffer& to, std::size_t offset, const std::byte* from,
                           const copy_shape& shape, transfer_route route) {
    if (shape.bytes() == 0) return;
    if (route == transfer_route::direct ||
        (shape.bytes() <= transfer_tuning::most_unstaged_upload && shape.is_plain()))
        return write(to, offset, from, shape);
    for (std::size_t done = 0; done < shape.bytes(); done += staging_block) {
        std::byte* const staging = staging_if_possible();
        if (staging == nullptr) return write(to, offset, from, shape.part(done, shape.bytes() - done));
        const copy_shape piece = shape.part(done, staging_block);
        copy_on_host(from, staging, piece.packing());
        write(to, offset, staging, piece.unpacking());
        open_.back().staging = staging;
        flush();
    }
}

void transfer_lane::download(const ocl::buffer& from, std::size_t offset, std::byte* to,
                             const copy_shape& shape, transfer_route route) {
    if (shape.bytes() == 0) return;
    if (route == transfer_route::direct || shape.bytes() <= transfer_tuning::most_unstaged_download)
        return read(from, offset, to, shape);
    const bool is_dense = shape.has_dense_source();
    for (index_range left = is_dense ? shape.source_hull() : index_range{0, shape.bytes()}; !left.empty();) {
        const index_range now{left.begin, std::min(left.end, left.begin + staging_block)};
        left.begin = now.end;
        copy_shape piece = is_dense ? shape.picked_from(now) : shape.part(now.begin, now.size());
        const std::size_t source = is_dense ? offset + now.begin : offset;
        if (piece.bytes() == 0) continue;
        std::byte* const staging = staging_if_possible();
        if (staging == nullptr) {
            read(from, source, to, piece);
            continue;
        }
        read(from, source, staging, is_dense ? copy_shape(now.size()) : piece.packing());
        open_command& last = open_.back();
        last.staging = staging;
        last.unpacking = is_dense ? std::move(piece) : piece.unpacking();
        last.destination = to;
        flush();
    }
}

void transfer_lane::flush() noexcept {
    const auto turn = take_turn();
    if (!open_.empty()) flush_through(queue(), open_.back().event);
}

/// The next staging block, once the last command to use it has ended.
std::byte* transfer_lane::free_staging_block() {
    next_staging_ = (next_staging_ + 1) % staging_.size();
    std::optional<pinned_block>& block = staging_[next_staging_];
    if (!block) {
        const auto turn = &queue() == &queue_ ? take_turn() : std::unique_lock<std::mutex>();
        block.emplace(queue_, staging_block);
    }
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
            copy_on_host(command.staging, command.destination, command.unpacking, next_reader::later);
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

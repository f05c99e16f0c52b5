#include "execute/transfer.hpp"

#include "memory/device_failure.hpp"
#include "memory/transfer_tuning.hpp"

#include <cstring>

namespace yoke::detail {
namespace {

/// Up to this size a download is one command on the stream, which saves waiting twice.
constexpr std::size_t most_download_on_stream = 256 * kib;
static_assert(most_download_on_stream <= transfer_tuning::staging_block);

/// The host memory that a copy between workers goes through.
constexpr std::size_t relay_block = 64 * mib;

void download_on_stream(const device_bytes& from, void* to, std::size_t bytes) {
    command_stream& stream = from.worker.stream();
    stream.wait(stream.submit(from.written, [&](const ocl::queue& queue) {
        return queue.read(from.buffer, from.offset, bytes, to);
    }));
}

} // namespace

void download(const device_bytes& from, void* to, std::size_t bytes) {
    host_link& link = from.worker.link();
    if (from.is_lent) {
        const pool_block open = from.worker.pool().acquire(bytes);
        download({from.worker, open.buffer(), 0, copy_bytes(from, {from.worker, open.buffer()}, bytes)}, to,
                 bytes);
    } else if (bytes > most_download_on_stream) {
        from.worker.stream().wait(from.written);
        link.download(from.buffer, from.offset, to, bytes);
    } else if (link.route_for(to, bytes) == transfer_route::direct) {
        download_on_stream(from, to, bytes);
    } else {
        try {
            const host_link::lane_lease lane = link.lease_lane();
            std::byte* const pinned = lane->free_staging_block();
            download_on_stream(from, pinned, bytes);
            std::memcpy(to, pinned, bytes);
        } catch (const ocl::error& refusal) {
            fail_refused(from.worker.facts(), refusal);
        }
    }
}

void upload(const device_bytes& to, const void* from, std::size_t bytes) {
    command_stream& stream = to.worker.stream();
    if (to.is_lent) {
        const pool_block open = to.worker.pool().acquire(bytes);
        upload({to.worker, open.buffer()}, from, bytes);
        return stream.wait(copy_bytes({to.worker, open.buffer()}, to, bytes));
    }
    if (bytes <= transfer_tuning::most_unstaged_upload) {
        stream.wait(stream.submit(to.written, [&](const ocl::queue& queue) {
            return queue.write(to.buffer, to.offset, bytes, from);
        }));
        return;
    }
    stream.drain(); // Queued commands may read the old values, or use the block's former life.
    stream.wait(to.written);
    to.worker.link().upload(to.buffer, to.offset, from, bytes);
}

ticket copy_bytes(const device_bytes& from, const device_bytes& to, std::size_t bytes) {
    const auto copy = [&](const ocl::queue& queue) {
        return queue.copy(from.buffer, from.offset, to.buffer, to.offset, bytes);
    };
    command_stream& stream = to.worker.stream();
    if (&from.worker == &to.worker) return stream.submit(std::array{from.written, to.written}, copy);
    if (from.worker.context() == to.worker.context()) {
        from.worker.stream().wait(from.written);
        stream.wait(stream.submit(to.written, copy));
        return to.written;
    }
    const auto relay = std::make_unique_for_overwrite<std::byte[]>(std::min(bytes, relay_block));
    for (std::size_t done = 0; done < bytes; done += relay_block) {
        const std::size_t now = std::min(bytes - done, relay_block);
        download(from + done, relay.get(), now);
        upload(to + done, relay.get(), now);
    }
    return to.written;
}

} // namespace yoke::detail

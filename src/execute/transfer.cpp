#include "execute/transfer.hpp"

#include "memory/device_failure.hpp"
#include "memory/interruptible_wait.hpp"
#include "memory/transfer_tuning.hpp"
#include "ocl/blocking_transfers.hpp"

namespace yoke::detail {
namespace {

/// Up to this size a download is one command on the stream, which saves waiting twice.
constexpr std::size_t most_download_on_stream = 256 * kib;
static_assert(most_download_on_stream <= transfer_tuning::staging_block);

/// The host memory that a copy between workers goes through.
constexpr std::size_t relay_block = 64 * mib;

bool is_idle(const command_stream& stream) {
    return stream.has_ended(stream.newest());
}

// A transfer that is left to the driver is the call that a program would make by itself: a lane's queue costs
// time at its first use, and so does a read of pageable memory that does not block. But nobody can submit
// during that call, so it blocks only if no command is ahead of it.

void download_by_driver(const device_bytes& from, std::byte* to, const copy_shape& shape) {
    command_stream& stream = from.worker.stream();
    host_link::prepare_target(to, shape);
    stream.wait(
        submit_shape(stream, {from.written}, shape, [&](const ocl::queue& queue, const rectangle& row) {
            if (!is_idle(stream)) return row.read(queue, from.buffer, from.offset, to);
            return read_blocking(queue, from.buffer, from.offset + row.from.offset, row.length,
                                 to + row.to.offset);
        }));
}

void upload_by_driver(const device_bytes& to, const std::byte* from, const copy_shape& shape) {
    command_stream& stream = to.worker.stream();
    stream.wait(submit_shape(stream, {to.written}, shape, [&](const ocl::queue& queue, const rectangle& row) {
        if (!is_idle(stream)) return row.write(queue, from, to.buffer, to.offset);
        return write_blocking(queue, to.buffer, to.offset + row.to.offset, row.length,
                              from + row.from.offset);
    }));
}

} // namespace

ticket queue_download(const device_bytes& from, std::byte* to, const copy_shape& shape) {
    return submit_shape(from.worker.stream(), {from.written}, shape,
                        [&](const ocl::queue& queue, const rectangle& rows) {
                            return rows.read(queue, from.buffer, from.offset, to);
                        });
}

void download(const device_bytes& from, void* to, const copy_shape& shape) {
    host_link& link = from.worker.link();
    command_stream& stream = from.worker.stream();
    await_backlog(stream);
    if (from.is_lent) {
        const pool_block open = from.worker.pool().acquire(shape.bytes());
        const ticket packed = copy_bytes(from, {from.worker, open.buffer()}, shape.packing());
        download({from.worker, open.buffer(), 0, packed}, to, shape.unpacking());
    } else if (shape.bytes() > most_download_on_stream) {
        stream.wait(from.written);
        if (is_idle(stream) && link.leaves_to_driver(to, shape))
            return download_by_driver(from, static_cast<std::byte*>(to), shape);
        link.download(from.buffer, from.offset, to, shape);
    } else if (link.leaves_to_driver(to, shape)) {
        download_by_driver(from, static_cast<std::byte*>(to), shape);
    } else if (link.route_for(to, shape.target_hull().end) == transfer_route::direct ||
               link.earn_lanes(shape) == 0) {
        stream.wait(queue_download(from, static_cast<std::byte*>(to), shape));
    } else {
        try {
            const host_link::lane_lease lane = link.lease_lane();
            std::byte* const pinned = lane->free_staging_block();
            stream.wait(queue_download(from, pinned, shape.packing()));
            copy_on_host(pinned, static_cast<std::byte*>(to), shape.unpacking());
        } catch (const ocl::error& refusal) {
            fail_refused(from.worker.facts(), refusal);
        }
    }
}

void upload(const device_bytes& to, const void* from, const copy_shape& shape) {
    command_stream& stream = to.worker.stream();
    await_backlog(stream);
    if (to.is_lent) {
        const pool_block open = to.worker.pool().acquire(shape.bytes());
        upload({to.worker, open.buffer()}, from, shape.packing());
        return stream.wait(copy_bytes({to.worker, open.buffer()}, to, shape.unpacking()));
    }
    if (shape.bytes() <= transfer_tuning::most_unstaged_upload) {
        stream.wait(
            submit_shape(stream, {to.written}, shape, [&](const ocl::queue& queue, const rectangle& rows) {
                return rows.write(queue, static_cast<const std::byte*>(from), to.buffer, to.offset);
            }));
        return;
    }
    stream.drain(); // Queued commands may read the old values, or use the block's former life.
    stream.wait(to.written);
    host_link& link = to.worker.link();
    if (link.leaves_to_driver(from, shape))
        return upload_by_driver(to, static_cast<const std::byte*>(from), shape);
    link.upload(to.buffer, to.offset, from, shape);
}

ticket copy_bytes(const device_bytes& from, const device_bytes& to, const copy_shape& shape) {
    const auto copy = [&](const ocl::queue& queue, const rectangle& rows) {
        return rows.copy(queue, from.buffer, from.offset, to.buffer, to.offset);
    };
    command_stream& stream = to.worker.stream();
    if (&from.worker == &to.worker) return submit_shape(stream, {from.written, to.written}, shape, copy);
    if (from.worker.context() == to.worker.context()) {
        from.worker.stream().wait(from.written);
        stream.wait(submit_shape(stream, {to.written}, shape, copy));
        return to.written;
    }
    const auto relay = std::make_unique_for_overwrite<std::byte[]>(std::min(shape.bytes(), relay_block));
    for (std::size_t done = 0; done < shape.bytes(); done += relay_block) {
        const copy_shape piece = shape.part(done, relay_block);
        download(from, relay.get(), piece.packing());
        upload(to, relay.get(), piece.unpacking());
    }
    return to.written;
}

} // namespace yoke::detail

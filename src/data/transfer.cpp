#include "data/transfer.hpp"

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
    if (bytes > most_download_on_stream) {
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
    if (&from.worker == &to.worker)
        return to.worker.stream().submit(std::array{from.written, to.written}, [&](const ocl::queue& queue) {
            return queue.copy(from.buffer, from.offset, to.buffer, to.offset, bytes);
        });
    const auto relay = std::make_unique_for_overwrite<std::byte[]>(std::min(bytes, relay_block));
    for (std::size_t done = 0; done < bytes; done += relay_block) {
        const std::size_t now = std::min(bytes - done, relay_block);
        download({from.worker, from.buffer, from.offset + done, from.written}, relay.get(), now);
        upload({to.worker, to.buffer, to.offset + done, to.written}, relay.get(), now);
    }
    return to.written;
}

void copy_elements(const storage& from, index_range range, array_part& to, std::size_t first) {
    const std::size_t size = from.element_size();
    for (const array_part& part : from.parts_in(range)) {
        const index_range here = intersection(part.range, range);
        to.written = copy_bytes(bytes_at(part, here.begin, size),
                                bytes_at(to, first + (here.begin - range.begin), size), here.size() * size);
    }
}

void download_elements(const storage& from, index_range range, void* to) {
    const std::size_t size = from.element_size();
    for (const array_part& part : from.parts_in(range)) {
        const index_range here = intersection(part.range, range);
        download(bytes_at(part, here.begin, size),
                 static_cast<std::byte*>(to) + (here.begin - range.begin) * size, here.size() * size);
    }
}

void upload_elements(storage& to, index_range range, const void* from) {
    const std::size_t size = to.element_size();
    for (array_part& part : to.parts_to_write(range)) {
        const index_range here = intersection(part.range, range);
        if (here == part.range) { // An earlier failure no longer matters.
            part.worker->stream().drain();
            part.written = {};
        }
        upload(bytes_at(part, here.begin, size),
               static_cast<const std::byte*>(from) + (here.begin - range.begin) * size, here.size() * size);
    }
}

} // namespace yoke::detail

// How bytes enter and leave a buffer, wherever its home is. buffer_home.cpp decides where that is.
#include "base/sizes.hpp"
#include "data/storage_copies.hpp"
#include "platform/buffer_home.hpp"

#include <cstring>

namespace yoke::detail::icd {
namespace {

using rectangle_end = rectangle::spacing rectangle::*;

/// Calls `visit(part, piece)` for pieces of `rows` that each lie in one part at that `end`.
template <class Visit>
void cut_at_parts(const storage& values, rectangle rows, rectangle_end end, const Visit& visit) {
    const auto part_at = [&](std::size_t byte) -> const array_part& {
        return values.parts_in({byte, byte + 1}).front();
    };
    while (rows.rows > 0) {
        const std::size_t first = (rows.*end).offset;
        const std::size_t room = part_at(first).range.end - first;
        std::size_t count = 1;
        if (room >= rows.length) {
            count = std::min(rows.rows, (room - rows.length) / (rows.*end).pitch + 1);
            visit(part_at(first), rows.some_rows(0, count));
        } else {
            for (const array_part& part : values.parts_in({first, first + rows.length})) {
                const index_range here = intersection(part.range, {first, first + rows.length});
                visit(part, one_row(here.size(), rows.from.offset + here.begin - first,
                                    rows.to.offset + here.begin - first));
            }
        }
        rows = rows.some_rows(count, rows.rows - count);
    }
}

copy_shape shape_of_rows(const rectangle& rows) {
    if (rows.rows == 1) return rows.length;
    return copy_shape(rectangle{rows.length, rows.rows, {0, rows.from.pitch}, {0, rows.to.pitch}});
}

using download_route = void (*)(const device_bytes& from, void* to, const copy_shape& shape);

/// Unlike `download`, it waits only for the last write of these bytes.
void download_aside(const device_bytes& from, void* to, const copy_shape& shape) {
    from.worker.stream().wait(from.written);
    from.worker.link().download(from.buffer, from.offset, to, shape);
}

void download_rows(const storage& values, const rectangle& rows, std::byte* host, download_route route) {
    cut_at_parts(values, rows, &rectangle::from, [&](const array_part& part, const rectangle& piece) {
        route(bytes_at(part, piece.from.offset, 1), host + piece.to.offset, shape_of_rows(piece));
    });
}

array_part& part_to_write(storage& values, const array_part& part) {
    return values.parts_to_write(part.range).front();
}

void queue_write(array_part& part, std::size_t first, std::string_view bytes) {
    if (bytes.empty()) return;
    const auto copy = std::make_shared<const std::string>(bytes);
    const auto write = [&](const ocl::queue& queue) {
        return queue.write(part.buffer(), part.offset_of(first), copy->size(), copy->data());
    };
    const bool is_all = bytes.size() == part.range.size(); // so an earlier failure does not matter
    part.written =
        part.worker->stream().submit(std::array{is_all ? ticket{} : part.written}, write, {.memory = copy});
}

/// A driver fills only from a multiple of the pattern's size in its own buffer, and a part may begin
/// anywhere.
void fill_part(array_part& part, index_range bytes, std::string_view pattern) {
    const std::size_t size = pattern.size();
    const std::string twice = std::string(pattern).append(pattern);
    const auto pattern_at = [&](std::size_t byte, std::size_t count) {
        return std::string_view(twice).substr(byte % size, count);
    };
    const std::size_t begin = std::min(bytes.end, bytes.begin + -part.offset_of(bytes.begin) % size);
    const std::size_t end = begin + round_down(bytes.end - begin, size);
    queue_write(part, bytes.begin, pattern_at(bytes.begin, begin - bytes.begin));
    queue_write(part, end, pattern_at(end, bytes.end - end));
    if (begin == end) return;
    part.written = part.worker->stream().submit(
        end - begin == part.range.size() ? ticket{} : part.written, [&](const ocl::queue& queue) {
            return queue.fill_bytes(part.buffer(), part.offset_of(begin), end - begin,
                                    pattern_at(begin, size).data(), size);
        });
}

} // namespace

void buffer_home::read(const rectangle& rows, std::byte* host) {
    if (const storage* const values = on_devices())
        download_rows(*values, rows, host, download);
    else if (is_on_host_ && host + rows.to.offset != host_bytes() + rows.from.offset)
        copy_on_host(host_bytes(), host, copy_shape(rows));
}

void buffer_home::write(const std::byte* host, const rectangle& rows) {
    find_first_home();
    storage* const values = on_devices();
    if (values == nullptr) {
        if (host + rows.from.offset != host_bytes() + rows.to.offset)
            copy_on_host(host, host_bytes(), copy_shape(rows));
    } else if (rows.rows == 1) {
        upload_elements(*values, {rows.to.offset, rows.to.offset + rows.length}, host + rows.from.offset);
    } else {
        cut_at_parts(*values, rows, &rectangle::to, [&](const array_part& part, const rectangle& piece) {
            upload(bytes_at(part_to_write(*values, part), piece.to.offset, 1), host + piece.from.offset,
                   shape_of_rows(piece));
        });
    }
}

void buffer_home::write_soon(const std::byte* host, index_range bytes) {
    find_first_home();
    storage* const values = on_devices();
    if (values == nullptr) return write(host, one_row(bytes.size(), 0, bytes.begin));
    for (array_part& part : values->parts_to_write(bytes)) {
        const index_range here = intersection(part.range, bytes);
        queue_write(part, here.begin,
                    {reinterpret_cast<const char*>(host) + (here.begin - bytes.begin), here.size()});
    }
}

void buffer_home::copy_to(buffer_home& target, const rectangle& rows) {
    find_first_home();
    target.find_first_home();
    const storage* const from = on_devices();
    storage* const to = target.on_devices();
    if (from == nullptr) return target.write(host_bytes(), rows);
    if (to == nullptr) return read(rows, target.host_bytes());
    if (from == to && rows.rows > 1 &&
        rows.from.pitch != rows.to.pitch) { // drivers refuse that in one buffer
        for (std::size_t row = 0; row < rows.rows; ++row) copy_to(target, rows.some_rows(row, 1));
        return;
    }
    cut_at_parts(*from, rows, &rectangle::from, [&](const array_part& source, const rectangle& some) {
        cut_at_parts(*to, some, &rectangle::to, [&](const array_part& part, const rectangle& piece) {
            part_to_write(*to, part).written =
                copy_bytes(bytes_at(source, piece.from.offset, 1), bytes_at(part, piece.to.offset, 1),
                           shape_of_rows(piece));
        });
    });
}

void buffer_home::fill(index_range bytes, std::string_view pattern) {
    if (bytes.empty()) return;
    find_first_home();
    if (storage* const values = on_devices()) {
        for (array_part& part : values->parts_to_write(bytes))
            fill_part(part, intersection(part.range, bytes), pattern);
        return;
    }
    std::byte* const first = host_bytes() + bytes.begin;
    std::memcpy(first, pattern.data(), pattern.size());
    for (std::size_t done = pattern.size(); done < bytes.size(); done *= 2)
        std::memcpy(first + done, first, std::min(done, bytes.size() - done));
}

/// A constant table or a mapped file has not changed, and is not stored to.
void buffer_home::refresh_host(index_range bytes, bool aside) {
    if (bytes.empty()) return;
    const download_route route = aside ? download_aside : download;
    const auto fetch = [&](index_range some, std::byte* to) {
        download_rows(**array_, one_row(some.size(), some.begin, 0), to, route);
    };
    if (!may_be_protected_) return fetch(bytes, host_bytes() + bytes.begin);
    std::vector<std::byte> piece(std::min(bytes.size(), 16 * mib));
    for (std::size_t first = bytes.begin; first < bytes.end; first += piece.size()) {
        const std::size_t count = std::min(piece.size(), bytes.end - first);
        fetch({first, first + count}, piece.data());
        if (std::memcmp(lent_ + first, piece.data(), count) != 0)
            std::memcpy(lent_ + first, piece.data(), count);
    }
}

void buffer_home::map(const mapping& bytes, cl_map_flags access) {
    if (!*array_) is_on_host_ = true;
    if (access != CL_MAP_WRITE_INVALIDATE_REGION && on_devices() != nullptr) refresh_host(*bytes);
    std::erase_if(open_writes_, [](const auto& each) { return each.expired(); });
    if (access != CL_MAP_READ) open_writes_.emplace_back(bytes);
}

void buffer_home::unmap(const mapping& bytes) {
    if (std::erase_if(open_writes_, [&](const auto& each) { return each.lock() == bytes; }) == 0)
        return; // the map has failed
    write(host_bytes(), one_row(bytes->size(), bytes->begin, bytes->begin));
}

} // namespace yoke::detail::icd

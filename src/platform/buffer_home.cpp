#include "platform/buffer_home.hpp"

#include "base/fail.hpp"
#include "base/log.hpp"
#include "base/sizes.hpp"
#include "data/storage_copies.hpp"
#include "platform/backlog.hpp"
#include "platform/team_device.hpp"
#include "schedule/shares.hpp"

#include <set>

namespace yoke::detail::icd {
namespace {

/// It is a multiple of every device's alignment.
constexpr std::size_t page_size = 4 * kib;

/// Transfers beside the team's mutex may lose a count, which does no harm.
std::atomic<std::uint64_t> buffer_uses = 0;

std::set<buffer_home*>& homes_on_devices() {
    static auto* const homes =
        new std::set<buffer_home*>; // never destroyed: buffers are released during exit
    return *homes;
}

array_layout layout_on_lead(std::size_t size) {
    const worker_pin& lead = team_device::get().lead;
    if (size > lead->facts().max_allocation)
        fail<out_of_memory>(
            "a buffer of {} is needed in one piece, but one allocation on '{}' holds at most {}",
            format_bytes(size), lead->facts().name, format_bytes(lead->facts().max_allocation));
    return {{lead, {0, size}}};
}

/// Without weights, only launches that have been timed spread a buffer.
array_layout first_layout(std::size_t size) {
    const team& workers = team_device::get().workers;
    if (workers.weights().empty()) return layout_on_lead(size);
    array_layout layout;
    const std::vector<index_range> shares = shares_by_weight(divide_up(size, page_size), workers.weights());
    for (std::size_t i = 0; i < shares.size(); ++i)
        add_places(layout, worker_pin(workers[i]),
                   intersection({shares[i].begin * page_size, shares[i].end * page_size}, {0, size}), 1);
    return layout;
}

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

void buffer_home::page_deleter::operator()(std::byte* first) const noexcept {
    ::operator delete(first, std::align_val_t{page_size});
}

buffer_home::buffer_home(std::size_t size, std::byte* lent, cl_mem_flags flags)
    : size_(size), lent_(lent), may_be_protected_(lent != nullptr && (flags & CL_MEM_READ_ONLY) != 0),
      is_on_host_(lent != nullptr) {}

buffer_home::~buffer_home() {
    const std::lock_guard lock(team_device::get().mutex);
    homes_on_devices().erase(this);
}

std::byte* buffer_home::host_bytes() {
    if (lent_ != nullptr) return lent_;
    const std::lock_guard lock(host_mutex_);
    if (!own_host_)
        own_host_.reset(static_cast<std::byte*>(::operator new(size_, std::align_val_t{page_size})));
    return own_host_.get();
}

std::byte* buffer_home::mapped_bytes() {
    std::unique_lock lock(host_mutex_);
    was_mapped_ = true;
    lock.unlock();
    return host_bytes();
}

/// Null if the home is the host, or none. It counts as a use.
storage* buffer_home::on_devices() {
    last_use_ = buffer_uses.load(std::memory_order_relaxed) + 1;
    buffer_uses.store(last_use_, std::memory_order_relaxed);
    return array_->get();
}

/// Only a launch pushes other buffers off the devices.
void buffer_home::find_first_home() {
    if (*array_ || is_on_host_) return;
    backlog::get().update();
    is_on_host_ = backlog::get().until_free(0) > 4 * time_to_move(size_); // its launch may go elsewhere
    if (is_on_host_) return;
    try {
        try_move_to(first_layout(size_));
    } catch (const out_of_memory&) {
        is_on_host_ = true;
    }
}

void buffer_home::try_move_to(const array_layout& layout) {
    const team& workers = team_device::get().workers;
    std::shared_ptr<storage> moved = *array_ ? copy_to_layout(**array_, workers, layout)
                                             : std::make_shared<storage>(workers, scalar_type::u8, layout);
    if (is_on_host_) upload_elements(*moved, {0, size_}, host_bytes());
    if (*array_) moved->set_balance((*array_)->balance());
    homes_on_devices().insert(this);
    windows_.clear();
    *array_ = std::move(moved);
    is_on_host_ = was_read_from_afar = false;
    const std::lock_guard lock(host_mutex_);
    if (!was_mapped_) own_host_.reset();
}

void buffer_home::move_to(const array_layout& layout, group needed) {
    while (true) {
        try {
            return try_move_to(layout);
        } catch (const out_of_memory&) {
            if (evict_one(needed)) continue;
            if (!*array_) throw;
        }
        move_to_host(); // there is no room for its old parts beside the new ones
    }
}

/// A constant table or a mapped file has not changed, and is not stored to.
void buffer_home::refresh_host(index_range bytes, bool aside) {
    const auto fetch = [&](index_range some, std::byte* to) {
        if (!aside) return download_elements(**array_, some, to);
        for (const array_part& part : (*array_)->parts_in(some)) {
            const index_range here = intersection(part.range, some);
            part.worker->stream().wait(part.written);
            part.worker->link().download(part.buffer(), part.offset_of(here.begin),
                                         to + (here.begin - some.begin), here.size());
        }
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

void buffer_home::move_to_host() {
    if (*array_) {
        log(log_topic::memory, "moving a buffer of {} to the host", format_bytes(size_));
        range_set wanted = index_range{0, size_};
        for (const auto& each : open_writes_)
            if (const mapping open = each.lock()) wanted = wanted - *open;
        for (const index_range bytes : wanted) refresh_host(bytes, true);
    }
    homes_on_devices().erase(this);
    windows_.clear();
    array_->reset();
    is_on_host_ = true;
}

/// One whose last write has failed stays, as its storage is what remembers that.
bool buffer_home::evict_one(group needed) {
    const auto is_spoilt = [](const array_part& part) {
        return part.worker->stream().is_known_to_be_spoilt(part.written);
    };
    for (buffer_home* const each : homes_on_devices()) each->gate.wait();
    buffer_home* oldest = nullptr;
    for (buffer_home* const each : homes_on_devices())
        if ((oldest == nullptr || each->last_use_ < oldest->last_use_) &&
            std::ranges::count(needed, each) == 0 &&
            std::ranges::none_of((*each->array_)->places(), is_spoilt))
            oldest = each;
    if (oldest != nullptr) oldest->move_to_host();
    return oldest != nullptr;
}

std::size_t buffer_home::bytes_in(group all) {
    std::size_t bytes = 0;
    for (const buffer_home* const each : all) bytes += each->size_;
    return bytes;
}

bool buffer_home::fit_on(const worker_state& worker, group all, std::size_t copies) {
    const device_facts& device = worker.facts();
    const std::size_t room = std::min(device.global_memory, team_device::get().memory_limit);
    return copies * bytes_in(all) <= room - room / 16 &&
           std::ranges::all_of(all,
                               [&](const buffer_home* each) { return each->size_ <= device.max_allocation; });
}

bool buffer_home::try_to_gather_on_lead(group all) {
    try {
        if (!fit_on(*team_device::get().lead, all, 1)) return false;
        gather_on_lead(all);
        return true;
    } catch (const out_of_memory&) {
        return false;
    }
}

void buffer_home::try_to_move_to(const worker_pin& worker, group needed) {
    if (on_devices() != nullptr && holder() == &*worker) return;
    if (*array_) move_to_host();
    try {
        move_to({{worker, {0, size_}}}, needed);
    } catch (const out_of_memory& lack) {
        log(log_topic::memory, "a buffer stays on the host: {}", lack.what());
    }
}

void buffer_home::gather_on_lead(group all) {
    const worker_pin& lead = team_device::get().lead;
    for (buffer_home* const each : all) {
        const storage* const values = each->on_devices();
        if (values == nullptr || values->parts().size() != 1 || each->part().worker != lead ||
            each->part().padding != 0)
            each->move_to(layout_on_lead(each->size_), all);
    }
}

void buffer_home::put_on_devices(group all, std::size_t room) {
    for (buffer_home* const each : all)
        if (each->on_devices() == nullptr) each->move_to(first_layout(each->size_), all);
    make_room(room, all);
}

void buffer_home::make_room(std::size_t room, group needed) {
    const auto lacks_room = [&](const worker& each) {
        return each.state()->has_started() && each.state()->pool().current_usage().available() < room;
    };
    while (room > 0 && std::ranges::any_of(team_device::get().workers, lacks_room))
        if (!evict_one(needed)) return;
}

void buffer_home::put_on_host(group all, std::size_t room) {
    for (buffer_home* const each : all) each->move_to_host();
    make_room(room, {});
}

const ocl::buffer& buffer_home::window(index_range bytes) {
    return bytes.size() == size_ ? part().buffer() : windows_.of(part().buffer(), bytes);
}

void buffer_home::make_way_for_window(index_range next) {
    if (next.size() != size_) windows_.make_way_for(next);
}

operand buffer_home::as_operand(index_range bytes) {
    assert(is_on_host_ != (*array_ != nullptr));
    windows_.clear(); // the launch may give it new parts
    constexpr element_type type{scalar_type::opaque, 1};
    if (is_on_host_) return {.elements = {host_bytes() + bytes.begin, bytes.size(), type}};
    if (bytes.size() == size_) return {.elements = {nullptr, size_, type}, .array = array_};
    const storage& values = **array_;
    const auto copy =
        std::make_shared<storage>(values.home(), scalar_type::u8,
                                  array_layout{{values.places_in(bytes).front().worker, {0, bytes.size()}}});
    copy_elements(values, bytes, copy->parts_to_write().front(), 0);
    return {.elements = {nullptr, bytes.size(), type},
            .array = std::make_shared<std::shared_ptr<storage>>(copy)};
}

void buffer_home::read(const rectangle& rows, std::byte* host) {
    if (const storage* const values = on_devices())
        cut_at_parts(*values, rows, &rectangle::from, [&](const array_part& part, const rectangle& piece) {
            download(bytes_at(part, piece.from.offset, 1), host + piece.to.offset, shape_of_rows(piece));
        });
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

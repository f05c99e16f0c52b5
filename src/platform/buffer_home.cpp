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

/// While the lead is busy, its launch may go elsewhere.
bool buffer_home::should_begin_on_host() const {
    backlog::get().update();
    return backlog::get().until_free(0) > 4 * time_to_move(size_);
}

/// Only a launch pushes other buffers off the devices.
void buffer_home::find_first_home() {
    if (*array_ || is_on_host_) return;
    is_on_host_ = should_begin_on_host();
    if (is_on_host_) return;
    try {
        try_move_to(first_layout(size_));
    } catch (const out_of_memory&) {
        is_on_host_ = true;
    }
}

bool buffer_home::begin_untried_on_lead() {
    const team_device& all = team_device::get();
    if (*array_ || is_on_host_ || !all.workers.weights().empty() || should_begin_on_host()) return false;
    std::vector<array_part> whole;
    try {
        whole.emplace_back(part_place{all.lead, {0, size_}}, all.lead->pool().acquire_untried(size_));
    } catch (const out_of_memory&) {
        return false;
    }
    const auto values = std::make_shared<storage>(all.workers, scalar_type::u8, std::move(whole));
    homes_on_devices().insert(this);
    *array_ = values;
    return true;
}

void buffer_home::leave_untried_home() {
    homes_on_devices().erase(this);
    windows_.clear();
    array_->reset();
    team_device::get().lead->pool().trim(); // or it would hand that block out again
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

} // namespace yoke::detail::icd

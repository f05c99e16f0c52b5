#include "memory/host_link.hpp"
#include <cassert>

#include "base/helper_threads.hpp"
#include "base/log.hpp"
#include "base/settings.hpp"
#include "memory/command_notes.hpp"
#include "memory/device_failure.hpp"
#include "memory/transfer_tuning.hpp"
#include "ocl/command_trace.hpp"
#include "ocl/workarounds/lasting_sub_device.hpp"
#include "os/machine.hpp"
#include "os/page_memory.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

/// A small transfer costs as much as a whole block.
std::size_t counted_bytes(const copy_shape& shape) {
    return std::max(shape.bytes(), transfer_tuning::staging_block);
}

/// A CPU's driver pins nothing, and a driver may take a command for each row of a shape with gaps.
bool is_staged_from_the_start(const device_facts& device, const copy_shape& shape) {
    return device.kind == device_kind::cpu || !shape.is_plain();
}

} // namespace

host_link::host_link(const ocl::context& context, const ocl::device& device, const device_facts& facts)
    : context_(context), device_(device), facts_(facts), mapped_(context, device, facts) {
    if (facts.kind != device_kind::cpu || !facts.unified_memory || switched_off("YOKE_ZERO_COPY")) return;
    for (const std::size_t alignment : {std::size_t{1}, facts.alignment})
        if (host_alignment_ == 0 && works_in_place_at(alignment)) host_alignment_ = alignment;
}

/// A driver may keep a copy of a CL_MEM_USE_HOST_PTR buffer. This looks whether a write shows through
/// unasked.
bool host_link::works_in_place_at(std::size_t alignment) const {
    std::vector<char> memory(4 * alignment);
    const auto start = reinterpret_cast<std::uintptr_t>(memory.data());
    char* const barely_aligned = memory.data() + (round_up(start, 2 * alignment) - start) + alignment;
    const ocl::buffer over_host(context_, 1, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, barely_aligned);
    transfer_lane lane(ocl::queue(context_, device_), facts_);
    lane.watch(lane.queue().fill(over_host, 0, 1, 'y'));
    return lane.drain() == CL_COMPLETE && *barely_aligned == 'y';
}

std::shared_ptr<const host_buffer> host_link::buffer_over(std::byte* first, std::size_t bytes,
                                                          host_access access) const {
    assert(shares_host_memory());
    // The buffer may begin a little before the bytes. Those are never touched.
    const std::size_t slack = reinterpret_cast<std::uintptr_t>(first) % host_alignment_;
    return lease_host_buffer(context_, {first - slack, bytes + slack}, access);
}

transfer_route host_link::route_for(const void* host, std::size_t bytes) const {
    const bool is_direct = shares_host_memory() || facts_.kind == device_kind::integrated_gpu ||
                           is_pinned_for(context_, host, bytes);
    return is_direct ? transfer_route::direct : transfer_route::staged;
}

std::size_t host_link::staging_lanes() {
    return std::clamp<std::size_t>(usable_cores() * 3 / 4, 2, transfer_tuning::most_staging_lanes);
}

std::size_t host_link::earn_lanes(const copy_shape& shape) {
    using namespace transfer_tuning;
    const std::size_t moved = moved_ += counted_bytes(shape);
    if (is_staged_from_the_start(facts_, shape)) return most_staging_lanes;
    return moved < least_moved_for_staging ? 0 : moved / moved_for_each_lane;
}

bool host_link::leaves_to_driver(const void* host, const copy_shape& shape) {
    if (is_staged_from_the_start(facts_, shape) || shape.bytes() == 0 ||
        moved_ + counted_bytes(shape) >= transfer_tuning::least_moved_for_staging ||
        route_for(host, shape.bytes()) == transfer_route::direct)
        return false;
    moved_ += counted_bytes(shape);
    return true;
}

/// A driver that fills fresh memory takes its page faults on one thread, and they cost more than the copy.
void host_link::prepare_target(void* to, const copy_shape& shape) {
    const std::size_t bytes = shape.bytes();
    if (bytes < transfer_tuning::least_prepared_download) return;
    std::byte* const first = static_cast<std::byte*>(to) + shape.target_hull().begin;
    const std::size_t threads = std::min(divide_up(bytes, transfer_tuning::staging_block), staging_lanes());
    const std::size_t each = divide_up(bytes, threads);
    run_side_by_side(threads, [&](std::size_t thread) {
        prepare_for_writing(first + thread * each, std::min(each, bytes - thread * each));
    });
}

std::size_t host_link::units_in_use(const device_facts& device, std::size_t spare_cores) {
    const std::size_t all = device.compute_units;
    return device.is_host_cpu ? all - std::min(spare_cores, all * 3 / 4) : all;
}

host_link::lane_lease host_link::lease_lane(std::size_t spare_cores) {
    const std::lock_guard lock(mutex_);
    lane_group& group = lanes_by_spare_cores_[spare_cores];
    if (!group.device) group.device = device_sparing(spare_cores);
    const cl_command_queue_properties mode = traced_queue_properties(device_);
    auto lane = std::find_if(group.idle.rbegin(), group.idle.rend(),
                             [&](const auto& each) { return each->queue_properties() == mode; });
    if (lane == group.idle.rend()) {
        group.idle.reserve(group.idle.capacity() + 1); // so that handing a lane back cannot throw
        group.idle.push_back(
            std::make_unique<transfer_lane>(ocl::queue(context_, group.device, mode), facts_));
        lane = group.idle.rbegin();
    }
    lane_lease lease(lane->release(), {this, spare_cores});
    group.idle.erase(std::next(lane).base());
    return lease;
}

void host_link::lane_return::operator()(transfer_lane* lane) const noexcept {
    lane->drain();
    const std::lock_guard lock(link->mutex_);
    assert(link->lanes_by_spare_cores_.contains(spare_cores));
    link->lanes_by_spare_cores_.find(spare_cores)->second.idle.emplace_back(lane);
}

void host_link::trim() {
    const std::lock_guard lock(mutex_);
    for (auto& [spare_cores, group] : lanes_by_spare_cores_) group.idle.clear();
}

/// A sub-device that leaves `cores` alone, if this context accepts a queue on one; else the whole device.
ocl::device host_link::device_sparing(std::size_t cores) const {
    const std::size_t kept = units_in_use(facts_, cores);
    if (kept == facts_.compute_units) return device_;
    try {
        if (device_.parent()) return device_; // the application has chosen its cores
        ocl::device sub_device = lasting_sub_device(device_, 0, kept);
        const ocl::queue accepted(context_, sub_device);
        return sub_device;
    } catch (const ocl::error& refusal) {
        log(log_topic::schedule, "'{}' cannot leave cores free: {}", facts_.name, refusal.what());
        return device_;
    }
}

/// Stripes that cover some bytes, of which each thread takes the next that is left.
class host_link::stripes {
public:
    stripes(const copy_shape& shape, transfer_route route, host_link& link)
        : shape_(shape),
          lanes_(route == transfer_route::staged ? std::min(link.earn_lanes(shape), staging_lanes())
                                                 : staging_lanes()),
          route_(lanes_ == 0 ? transfer_route::direct : route),
          stripe_(
              route_ == transfer_route::direct && !link.shares_host_memory()
                  ? shape.bytes()
                  : std::clamp(round_up(shape.bytes() / lanes_, mib), mib, transfer_tuning::staging_block)) {}

    transfer_route route() const { return route_; }
    bool is_too_early_to_stage() const { return lanes_ == 0; }
    std::size_t threads() const {
        return std::max<std::size_t>(1, std::min(divide_up(shape_.bytes(), stripe_), lanes_));
    }

    /// Calls `move(stripe)` until no stripe is left.
    template <class Move>
    void take(const Move& move) {
        for (std::size_t first = next_.fetch_add(stripe_); first < shape_.bytes();
             first = next_.fetch_add(stripe_))
            move(shape_.part(first, stripe_));
    }

private:
    const copy_shape& shape_;
    std::size_t lanes_;
    transfer_route route_;
    std::size_t stripe_;
    std::atomic<std::size_t> next_ = 0;
};

void host_link::upload(const ocl::buffer& to, std::size_t offset, const void* from,
                       const copy_shape& shape) try {
    if (shape.bytes() == 0) return;
    const noted_transfer noted;
    const auto* const source = static_cast<const std::byte*>(from);
    stripes all(shape, route_for(from, shape.source_hull().end), *this);
    // OpenCL does not define two queues changing one buffer at once. So the threads fill one mapping, or else
    // stage side by side for the first lane's queue.
    std::optional<shared_queue> shared; // it outlives the lanes, which flush when they are handed back
    const lane_lease first_lane = lease_lane();
    const ocl::queue& queue = shared.emplace(first_lane->queue()).queue;
    if (shares_host_memory() && all.threads() > 1) {
        const std::size_t reach = shape.target_hull().end;
        const ocl::mapping mapped = queue.map(
            to, reach == shape.bytes() ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_WRITE, offset, reach);
        first_lane->watch(mapped.ready);
        const cl_int status = first_lane->drain();
        if (status == CL_COMPLETE)
            run_side_by_side(all.threads(), [&](std::size_t /*thread*/) {
                all.take([&](const copy_shape& stripe) {
                    copy_on_host(source, static_cast<std::byte*>(mapped.data), stripe);
                });
            });
        first_lane->watch(queue.unmap(to, mapped.data));
        first_lane->finish();
        if (status < 0) fail_after_acceptance(facts_, status);
        return;
    }
    run_side_by_side(all.threads(), [&](std::size_t thread) {
        const lane_lease other_lane = thread == 0 ? nullptr : lease_lane();
        transfer_lane& lane = other_lane ? *other_lane : *first_lane;
        lane.divert_to(*shared);
        all.take([&](const copy_shape& stripe) { lane.upload(to, offset, source, stripe, all.route()); });
        lane.finish();
    });
} catch (const ocl::error& refusal) {
    fail_refused(facts_, refusal);
}

void host_link::download(const ocl::buffer& from, std::size_t offset, void* to, const copy_shape& shape) try {
    if (shape.bytes() == 0) return;
    const noted_transfer noted;
    stripes all(shape, route_for(to, shape.target_hull().end), *this);
    if (all.is_too_early_to_stage()) prepare_target(to, shape);
    run_side_by_side(all.threads(), [&](std::size_t /*thread*/) {
        const lane_lease lane = lease_lane();
        all.take([&](const copy_shape& stripe) {
            lane->download(from, offset, static_cast<std::byte*>(to), stripe, all.route());
        });
        lane->finish();
    });
} catch (const ocl::error& refusal) {
    fail_refused(facts_, refusal);
}

} // namespace yoke::detail

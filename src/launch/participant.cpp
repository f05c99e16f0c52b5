#include "launch/participant.hpp"

#include "base/fail.hpp"
#include "launch/declarations.hpp"
#include "launch/verification.hpp"
#include "memory/transfer_tuning.hpp"
#include "trace/spans.hpp"

namespace yoke::detail {

participant::participant(const launch_job& job, const launch_shape& shape, launch_mode mode,
                         std::size_t member, worker_state& worker, loaded_kernel& function,
                         planned_launch& on_devices)
    : job_(job), shape_(shape), mode_(mode), member_(member), worker_(worker),
      call_(job, shape, mode, worker, function), on_devices_(on_devices) {
    accesses_.reserve(job.arguments.size());
    argument_of_access_.reserve(job.arguments.size());
    for (std::size_t i = 0; i < job.arguments.size(); ++i) {
        if (!is_host_data(job[i]) || has_private_copies(job[i])) continue;
        accesses_.push_back({accesses_.size(), [this, i](index_range layers) {
                                 return footprint_of(job_, i, shape_, mode_, layers);
                             }});
        argument_of_access_.push_back(i);
    }
}

participant::timing participant::run(const chunk_order& order) {
    const trace_chunk traced(worker_.id(), shape_.in_grid(order.layers), shape_.all_layers());
    std::vector<buffer> buffers;
    const host_turns::claim contested = contested_bytes(order.layers);
    host_turns::turn turn(on_devices_.turns());
    host_link::lane_lease lane; // after the buffers and the turn, so that it is drained before they end
    timing took = timing::typical;
    bool has_reached_kernel = false;
    const auto launch = [&](const launch_step& step, std::span<const bound_buffer> of_accesses,
                            std::span<const ticket> /*inputs*/) {
        std::vector<bound_buffer> bound(job_.arguments.size());
        for (std::size_t access = 0; access < of_accesses.size(); ++access)
            bound[argument_of_access_[access]] = of_accesses[access];
        if (is_first_use()) took = timing::included_first_use;
        if (on_devices_.needs_streams() || !contested.empty()) lane->finish();
        turn.end();
        has_reached_kernel = true;
        on_devices_.needs_streams() ? run_on_stream(step.groups, bound)
                                    : void(call_.launch(step.groups, bound, {}, lane.get()));
        if (!contested.empty()) lane->finish();
        turn.begin(contested);
        return ticket{};
    };
    try {
        lane = worker_.link().lease_lane(order.spare_cores);
        lane->set_urgency(order.need);
        if (bring_whole_inputs(order, *lane)) took = timing::included_setup;
        buffers.reserve(accesses_.size());
        for (std::size_t access = 0; access < accesses_.size(); ++access)
            buffers.push_back(
                whole_inputs_.empty() || whole_inputs_[access].state.empty()
                    ? buffer_for(argument_of_access_[access], order.layers, order.most_layers, *lane)
                    : whole_inputs_[access]);
        turn.begin(contested);
        executor(job_.workers, buffers, *lane, copiers_for(order.layers))
            .queue(accesses_, std::array{share_of(order.layers)}, std::cref(launch));
        show_mapped_results(buffers, *lane);
        lane->finish();
    } catch (const ocl::error& refusal) {
        has_reached_kernel ? fail_refused(worker_.facts(), refusal) : refuse_work(worker_);
    } catch (const error&) {
        if (has_reached_kernel) throw;
        refuse_work(worker_);
    }
    return took;
}

void participant::show_mapped_results(std::span<const buffer> buffers, transfer_lane& lane) const {
    for (std::size_t access = 0; access < accesses_.size(); ++access) {
        const std::size_t index = argument_of_access_[access];
        if (placements().arguments[index].is_mapped && is_written(job_[index]) && !buffers[access].allocate)
            mapped_host_memory::show_to_host(*buffers[access].backings.front().memory, lane);
    }
}

host_turns::claim participant::contested_bytes(index_range layers) const {
    host_turns::claim bytes;
    for (const std::size_t index : argument_of_access_)
        if (reach_of(job_, index).reads_across && layers.size() < shape_.layers())
            bytes.emplace_back(index, footprint_of(job_, index, shape_, mode_, layers).hull());
    return bytes;
}

/// Many chunks overlap their copies, but a launch of few work-items on much data has only a few.
executor::host_threads participant::copiers_for(index_range layers) const {
    const auto is_large = [&](std::size_t index) {
        const slice_bytes bytes = reach_of(job_, index).typical(layers.size());
        return placements().arguments[index].moves_per_chunk() &&
               std::max(bytes.inward, bytes.outward) > 4 * transfer_tuning::staged_chunk;
    };
    const bool is_one_of_few = 4 * layers.size() >= shape_.layers();
    return mode_ == launch_mode::whole ||
                   (is_one_of_few && std::ranges::any_of(argument_of_access_, is_large))
               ? executor::host_threads::several
               : executor::host_threads::this_one;
}

/// Data that is used in place has been found to be aligned enough.
launch_share participant::share_of(index_range layers) const {
    launch_share share = call_.share_of(layers);
    if (share.least_alignment != SIZE_MAX) share.least_alignment = 1;
    return share;
}

/// Null if the chunk must have a copy after all.
std::shared_ptr<const host_buffer> participant::buffer_in_place(std::size_t index,
                                                                const footprint& touched) const {
    const index_range held = held_bytes(job_, index);
    const index_range hull = touched.hull();
    if (hull.empty() || !covers(held, hull)) return nullptr;
    const std::span<std::byte> bytes = on_host(job_, index, hull);
    const host_access access = is_written(job_[index]) ? host_access::write : host_access::read;
    if (!placements().arguments[index].is_mapped)
        return worker_.link().buffer_over(bytes.data(), bytes.size(), access);
    if (access == host_access::write && !owns_its_hull(touched)) return nullptr;
    return worker_.link().mapped().buffer_over(bytes, on_host(job_, index, held), access);
}

/// With zero copy the worker's memory is the home of the chunk's bytes, so that the planner moves none.
buffer participant::buffer_for(std::size_t index, index_range layers, std::size_t most_layers,
                               transfer_lane& lane) const {
    const argument_request& use = job_[index];
    const placed_argument& placed = placements().arguments[index];
    const index_range held = held_bytes(job_, index);
    const footprint touched = footprint_of(job_, index, shape_, mode_, layers);
    const index_range bytes = touched.hull();
    buffer made;
    if (const auto host = placed.is_in_place ? buffer_in_place(index, touched) : nullptr) {
        const auto before = static_cast<std::size_t>(on_host(job_, index, bytes).data() - host->bytes.data());
        made.add_home(bytes, bytes.begin - before, {&worker_, &host->buffer, host});
        return made;
    }
    made.state.reserve(2);
    made.backings.reserve(2);
    made.add_home(held, held.begin, {.address = host_bytes_of(use)});
    add_remote_bytes(job_, index, made);
    std::size_t room = placed.where == placement::whole_buffer ? bytes_of(use) : 0;
    if (placed.where == placement::slice_copies && !placed.is_constant && !placed.is_in_place)
        room = std::min(bytes_of(use),
                        reach_of(job_, index).typical(most_layers).held + worker_.facts().alignment);
    made.allocate = [this, index, room, &lane](std::size_t needed) {
        return allocate(index, std::max(needed, room), lane);
    };
    return made;
}

backing participant::allocate(std::size_t index, std::size_t bytes, transfer_lane& lane) const try {
    const placed_argument& placed = placements().arguments[index];
    backing made;
    if (placed.is_constant) { // A pooled block may be longer than a device allows a constant buffer to be.
        const auto exact = std::make_shared<ocl::buffer>(worker_.context(), bytes, CL_MEM_READ_ONLY);
        made = {&worker_, exact.get(), exact};
    } else {
        made = backing_of(worker_, worker_.pool().acquire_idle(bytes));
    }
    if (mode_ == launch_mode::poisoned && placed.where == placement::whole_buffer) {
        const scalar_type scalar = job_[index].data.elements.type.scalar;
        const std::uint64_t poison = poison_for(scalar, job_.poison);
        lane.watch(lane.queue().fill_bytes(*made.memory, 0, bytes, &poison, size_of(scalar)));
    }
    return made;
} catch (const out_of_memory& lack) {
    const built_kernel& built = call_.function().built;
    fail<out_of_memory>("{} does not fit: {}; {}", argument_label(job_, built.parameters, index), lack.what(),
                        way_to_fit(job_, index, mode_, built));
}

/// Brings the inputs that all chunks share, unless another chunk has. Returns whether that took long. A sole
/// chunk takes small ones along with its slices, which saves a wait.
bool participant::bring_whole_inputs(const chunk_order& order, transfer_lane& lane) {
    const std::lock_guard lock(bringing_);
    if (has_whole_inputs_ || mode_ == launch_mode::whole) return false;
    std::vector<buffer> buffers;
    std::vector<buffer_access> shared;
    std::size_t copied = 0;
    for (const buffer_access& access : accesses_) {
        const std::size_t index = argument_of_access_[access.buffer];
        const placed_argument& placed = placements().arguments[index];
        const bool is_small = placed.is_in_place || bytes_of(job_[index]) <= mib;
        if (placed.where != placement::whole_copy || (is_small && order.layers.size() == shape_.layers()))
            continue;
        buffers.resize(accesses_.size());
        buffers[access.buffer] = buffer_for(index, order.layers, 0, lane);
        if (buffers[access.buffer].allocate) copied += bytes_of(job_[index]);
        shared.push_back(access);
    }
    try {
        if (copied > 0)
            executor(job_.workers, buffers, lane, executor::host_threads::several)
                .queue(shared, std::array{share_of(order.layers)},
                       [](auto&&... /*step*/) { return ticket{}; });
        if (copied > 0) lane.finish();
    } catch (...) {
        lane.drain(); // before the buffers are freed
        throw;
    }
    lane.set_urgency(order.need);
    whole_inputs_ = std::move(buffers);
    has_whole_inputs_ = true;
    return copied > mib;
}

/// Whether this is the first launch with this local size, for which the driver may compile.
bool participant::is_first_use() {
    const std::lock_guard lock(call_.function().mutex);
    return call_.function().launched_local_sizes.insert(shape_.local).second;
}

void participant::run_on_stream(index_range layers, std::span<bound_buffer> buffers) {
    ticket end;
    try {
        end = on_devices_.queue_chunk({member_, layers, &call_}, buffers);
    } catch (...) {
        worker_.stream().drain();
        throw;
    }
    worker_.stream().wait(end);
}

} // namespace yoke::detail

#include "launch/participant.hpp"

#include "base/fail.hpp"
#include "launch/accumulation.hpp"
#include "launch/declarations.hpp"
#include "launch/stream_launch.hpp"
#include "memory/transfer_tuning.hpp"
#include "trace/spans.hpp"

#include <utility>

namespace yoke::detail {
namespace {

/// What a chunk finds outside its declared slice when it is verified: a NaN, or a number that is unlikely to
/// be right but does little harm as an index.
std::uint64_t poison_for(scalar_type type) {
    if (type == scalar_type::f16 || type == scalar_type::f32 || type == scalar_type::f64)
        return ~std::uint64_t{0};
    return 85;
}

} // namespace

participant::participant(const launch_job& job, const launch_shape& shape, launch_mode mode,
                         std::size_t member, worker_state& worker, loaded_kernel& function)
    : job_(job), shape_(shape), mode_(mode), member_(member), worker_(worker),
      call_(job, shape, mode, worker, function), wholes_(job.arguments.size()) {
    for (const argument& each : job.arguments) {
        uses_stream_ = uses_stream_ || each.request().data.array;
        has_private_sums_ = has_private_sums_ || (each.request().role == argument_role::accumulate &&
                                                  !each.request().data.on_device);
    }
}

participant::timing participant::run(const chunk_order& order) {
    const trace_chunk traced(worker_.id(), shape_.in_grid(order.layers), shape_.all_layers());
    std::vector<window> slices(job_.arguments.size());
    std::vector<bound_buffer> buffers(slices.size());
    host_link::lane_lease lane; // after the buffers, so that it is drained before they are freed
    timing took = timing::typical;
    index_range left = order.layers;
    try {
        lane = worker_.link().lease_lane(order.spare_cores);
        lane->set_urgency(order.need);
        if (prepare(*lane)) took = timing::included_setup;
        for (std::size_t i = 0; i < slices.size(); ++i) {
            slices[i] = bring_slice(*lane, i, order);
            const window& data = slices[i].buffer ? slices[i] : wholes_[i];
            buffers[i] = {data.buffer.get(), data.base};
        }
        if (is_first_use()) took = timing::included_first_use;
        uses_stream_ ? lane->finish() : launch_on_lane(*lane, left, buffers);
    } catch (const error&) {
        if (lane) lane->finish(); // other chunks may rely on an upload that failed here
        refuse_work(worker_.facts());
    }
    if (uses_stream_) run_on_stream(std::exchange(left, {}), buffers);
    try {
        while (!left.empty()) launch_on_lane(*lane, left, buffers);
        take_back_results(*lane, order.layers, slices);
    } catch (const ocl::error& refusal) {
        fail_refused(worker_.facts(), refusal);
    }
    return took;
}

participant::window participant::allocate(std::size_t index, std::size_t bytes) try {
    // A pooled block may be longer than a device allows a constant buffer to be.
    if (placements().arguments[index].is_constant)
        return {.buffer = ocl::buffer(worker_.context(), std::max<std::size_t>(bytes, 1), CL_MEM_READ_ONLY)};
    pool_block block = worker_.pool().acquire_idle(bytes);
    ocl::buffer buffer = block.buffer();
    return {.block = std::move(block), .buffer = std::move(buffer)};
} catch (const out_of_memory& lack) {
    fail<out_of_memory>("{} does not fit: {}; {}",
                        argument_label(job_, call_.function().built.parameters, index), lack.what(),
                        way_to_fit(index));
}

std::string participant::way_to_fit(std::size_t index) const {
    if (!call_.function().built.reason.empty())
        return "it cannot be streamed, as " + call_.function().built.reason;
    if (job_[index].role == argument_role::accumulate) return "each worker needs a whole copy to add to";
    if (job_[index].split == split_rule::none) return "declare a split to stream it";
    if (must_stay_whole(job_))
        return "it cannot be streamed, as " + why_whole(job_, call_.function().built.parameters);
    if (mode_ != launch_mode::split) return "verify needs all data on one device, so try it on less";
    return "use smaller work-groups or halos, so that a chunk can be smaller";
}

/// The window has no buffer if the bytes must be copied.
participant::window participant::in_place(std::size_t index, index_range bytes) const {
    if (!placements().arguments[index].is_in_place || bytes.empty()) return {};
    std::byte* const first = host_address(job_, index, bytes.begin);
    std::shared_ptr<const host_buffer> host = worker_.link().buffer_over(
        first, bytes.size(), is_written(job_[index]) ? host_access::write : host_access::read);
    if (!host) return {};
    // If the buffer begins before the array, its base wraps around.
    const std::size_t base = bytes.begin - static_cast<std::size_t>(first - host->bytes.data());
    return {.host = host, .buffer = host->buffer, .base = base};
}

/// Readies the buffers that last for the launch, unless another chunk has. Returns whether that took long.
bool participant::prepare(transfer_lane& lane) {
    const std::lock_guard lock(preparing_);
    if (is_prepared_) return false;
    if (!uses_stream_ &&
        std::ranges::count(placements().arguments, placement::on_device, &placed_argument::where) > 0)
        worker_.stream().wait_for_queue();
    std::size_t bytes = 0;
    try {
        for (std::size_t i = 0; i < wholes_.size(); ++i) {
            if (!placements().arguments[i].lasts_for_the_launch()) continue;
            if (!wholes_[i].buffer) wholes_[i] = in_place(i, {0, bytes_of(job_[i])});
            if (wholes_[i].host) continue;
            if (!wholes_[i].buffer) wholes_[i] = allocate(i, bytes_of(job_[i]));
            fill_whole(lane, i);
            bytes += bytes_of(job_[i]);
        }
        uses_stream_ ? lane.finish() : lane.flush();
        gate_ = lane.newest();
    } catch (const error&) {
        lane.finish(); // the next chunk begins again, and must not meet these commands
        throw;
    }
    is_prepared_ = true;
    return bytes > mib;
}

void participant::fill_whole(transfer_lane& lane, std::size_t index) {
    const argument_request& use = job_[index];
    const placed_argument& placed = placements().arguments[index];
    const ocl::buffer& buffer = wholes_[index].buffer;
    if (placed.where == placement::private_sum)
        lane.watch(lane.queue().fill(buffer, 0, bytes_of(use), std::byte{0}));
    const bool is_all_overwritten =
        use.overwritten && declared_bytes(use, shape_, {0, shape_.layers()}).size() == bytes_of(use);
    if (placed.where != placement::whole_copy || is_all_overwritten) return;
    if (bytes_of(use) > transfer_tuning::staging_block)
        worker_.link().upload(buffer, 0, host_bytes_of(use), bytes_of(use));
    else
        lane.upload(buffer, 0, host_bytes_of(use), bytes_of(use), placed.route);
}

/// Makes the chunk's slice of one argument reachable. Returns its buffer, unless it is one that lasts for the
/// launch.
participant::window participant::bring_slice(transfer_lane& lane, std::size_t index,
                                             const chunk_order& order) {
    const argument_request& use = job_[index];
    const placed_argument& placed = placements().arguments[index];
    const index_range bytes = call_.bytes_for(index, order.layers);
    const std::size_t alignment = worker_.facts().alignment;
    window slice;
    if (placed.where == placement::slice_copies) {
        if (slice = in_place(index, bytes); slice.host) return slice;
        // The base is rounded down, so that the kernel's pointer is as aligned as a whole buffer's would be.
        const std::size_t slack = bytes.begin % alignment;
        const std::size_t most = most_declared_bytes(use, shape_, order.most_layers);
        slice = allocate(index, placed.is_constant || placed.is_in_place
                                    ? bytes.size() + slack
                                    : std::min(most + alignment, bytes_of(use)));
        slice.base = bytes.begin - slack;
    } else if (placed.where == placement::whole_buffer && mode_ == launch_mode::poisoned) {
        const scalar_type scalar = use.data.elements.type.scalar;
        const std::uint64_t poison = poison_for(scalar);
        lane.watch(
            lane.queue().fill_bytes(wholes_[index].buffer, 0, bytes_of(use), &poison, size_of(scalar)));
    }
    if ((slice.buffer || placed.moves_per_chunk()) && !use.overwritten)
        lane.upload(slice.buffer ? slice.buffer : wholes_[index].buffer, bytes.begin - slice.base,
                    host_address(job_, index, bytes.begin), bytes.size(), placed.route);
    return slice;
}

/// Whether this is the first launch with this local size, for which the driver may compile.
bool participant::is_first_use() {
    const std::lock_guard lock(call_.function().mutex);
    return call_.function().launched_local_sizes.insert(shape_.local).second;
}

/// Enqueues as many of the layers that are `left` as one call takes, and removes them.
void participant::launch_on_lane(transfer_lane& lane, index_range& left,
                                 std::span<const bound_buffer> buffers) {
    loaded_kernel& function = call_.function();
    const index_range layers = shape_.first_call_of(left, function.built.form);
    const ocl::nd_range range = call_.range_of(layers);
    const std::lock_guard lock(function.mutex);
    call_.set_arguments(buffers);
    try {
        lane.watch(lane.queue().launch(function.handle, range, gate_));
    } catch (const ocl::error&) {
        call_.explain_refusal();
        throw;
    }
    left.begin = layers.end;
    has_run_ = true;
    if (has_private_sums_) {
        // OpenCL does not define two queues changing one buffer at once.
        lane.flush();
        gate_ = lane.newest();
    }
}

void participant::run_on_stream(index_range layers, std::span<const bound_buffer> buffers) {
    ticket end;
    try {
        stream_launch queued(job_, shape_, mode_, call_.function().built.parameters);
        queued.queue_in_one_piece({member_, layers, &call_}, buffers);
        end = queued.launched().back().end;
    } catch (const error&) {
        worker_.stream().drain();
        throw;
    }
    has_run_ = true;
    worker_.stream().wait(end);
}

void participant::take_back_results(transfer_lane& lane, index_range layers,
                                    const std::vector<window>& slices) {
    for (std::size_t i = 0; i < slices.size(); ++i) {
        const argument_request& use = job_[i];
        const placed_argument& placed = placements().arguments[i];
        const window& data = slices[i].buffer ? slices[i] : wholes_[i];
        if (!is_written(use) || !data.buffer || data.host || placed.where == placement::private_sum) continue;
        const index_range bytes = call_.bytes_for(i, layers);
        std::byte* const host = host_address(job_, i, bytes.begin);
        if (placed.where == placement::whole_copy && bytes.size() > transfer_tuning::staging_block) {
            lane.finish();
            worker_.link().download(data.buffer, 0, host, bytes.size());
        } else {
            lane.download(data.buffer, bytes.begin - data.base, host, bytes.size(), placed.route);
        }
    }
    lane.finish();
}

void participant::add_private_sums() {
    for (std::size_t i = 0; has_run_ && i < wholes_.size(); ++i) {
        if (placements().arguments[i].where != placement::private_sum) continue;
        std::vector<std::byte> sums(bytes_of(job_[i]));
        worker_.link().download(wholes_[i].buffer, 0, sums.data(), sums.size());
        add_numbers(job_[i].data.elements, sums.data());
    }
}

} // namespace yoke::detail

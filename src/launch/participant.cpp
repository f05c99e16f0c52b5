#include "launch/participant.hpp"

#include "base/fail.hpp"
#include "launch/accumulation.hpp"
#include "launch/argument_check.hpp"
#include "launch/declarations.hpp"
#include "launch/device_operand.hpp"
#include "memory/device_failure.hpp"
#include "memory/transfer_tuning.hpp"
#include "trace/spans.hpp"

namespace yoke::detail {
namespace {

/// What a chunk finds outside its declared slice when it is verified: a NaN, or a number that is unlikely to
/// be right but does little harm as an index.
std::uint64_t poison_for(scalar_type type) {
    if (type == scalar_type::f16 || type == scalar_type::f32 || type == scalar_type::f64)
        return ~std::uint64_t{0};
    return 85;
}

ocl::nd_range as_nd_range(const chunk_range& range) {
    const auto extent_of = [&](const std::array<std::size_t, 3>& sizes) {
        if (range.dimensions == 1) return ocl::extent(sizes[0]);
        return range.dimensions == 2 ? ocl::extent(sizes[0], sizes[1])
                                     : ocl::extent(sizes[0], sizes[1], sizes[2]);
    };
    return {extent_of(range.global), extent_of(range.local), extent_of(range.offset)};
}

/// For a catch block: throws the exception at hand as the refusal of a chunk.
[[noreturn]] void refuse_chunk(const device_facts& device) {
    try {
        try {
            throw;
        } catch (const ocl::error& refusal) {
            fail_refused(device, refusal);
        }
    } catch (const out_of_memory&) {
        throw chunk_refused{std::current_exception(), true};
    } catch (const error&) {
        throw chunk_refused{std::current_exception(), false};
    }
}

} // namespace

participant::participant(const launch_job& job, const launch_shape& shape, launch_mode mode,
                         worker_state& worker, loaded_kernel& function)
    : job_(job), shape_(shape), mode_(mode), worker_(worker), function_(function),
      values_(check_arguments(job, {function.built, worker.facts()})), wholes_(job.arguments.size()) {
    check_declarations(job, function.built.parameters);
    check_shape(job, shape, {function.built, worker.facts()});
    placements_ = place_arguments(job, shape, mode, worker, function.built);
    for (std::size_t i = 0; i < job.arguments.size(); ++i)
        if (is_written(job[i]) && (job[i].data.on_device || job[i].role == argument_role::accumulate))
            chunks_share_an_output_ = true;
}

participant::timing participant::run(const chunk_order& order) {
    const trace_chunk traced(worker_.id(), shape_.in_grid(order.layers), shape_.all_layers());
    std::vector<window> slices(job_.arguments.size());
    host_link::lane_lease lane; // after the buffers, so that it is drained before they are freed
    timing took = timing::typical;
    index_range left = order.layers;
    try {
        lane = worker_.link().lease_lane(order.spare_cores);
        lane->set_urgency(order.need);
        if (prepare(*lane)) took = timing::included_setup;
        for (std::size_t i = 0; i < slices.size(); ++i) slices[i] = bring_slice(*lane, i, order);
        if (enqueue_kernel(*lane, left, slices)) took = timing::included_first_use;
    } catch (const error&) {
        if (lane) lane->finish(); // other chunks may rely on an upload that failed here
        refuse_chunk(worker_.facts());
    }
    try {
        while (!left.empty()) enqueue_kernel(*lane, left, slices);
        take_back_results(*lane, order.layers, slices);
    } catch (const ocl::error& refusal) {
        fail_refused(worker_.facts(), refusal);
    }
    return took;
}

participant::window participant::allocate(std::size_t index, std::size_t bytes) try {
    // A pooled block may be longer than a device allows a constant buffer to be.
    if (placements_.arguments[index].is_constant)
        return {.buffer = ocl::buffer(worker_.context(), std::max<std::size_t>(bytes, 1), CL_MEM_READ_ONLY)};
    pool_block block = worker_.pool().acquire_idle(bytes);
    ocl::buffer buffer = block.buffer();
    return {.block = std::move(block), .buffer = std::move(buffer)};
} catch (const out_of_memory& lack) {
    fail<out_of_memory>("{} does not fit: {}; {}", argument_label(job_, function_.built.parameters, index),
                        lack.what(), way_to_fit(index));
}

std::string participant::way_to_fit(std::size_t index) const {
    if (!function_.built.reason.empty()) return "it cannot be streamed, as " + function_.built.reason;
    if (job_[index].role == argument_role::accumulate) return "each worker needs a whole copy to add to";
    if (job_[index].split == split_rule::none) return "declare a split to stream it";
    if (must_stay_whole(job_))
        return "it cannot be streamed, as " + why_whole(job_, function_.built.parameters);
    if (mode_ != launch_mode::split) return "verify needs all data on one device, so try it on less";
    return "use smaller work-groups or halos, so that a chunk can be smaller";
}

/// The window has no buffer if the bytes must be copied.
participant::window participant::in_place(std::size_t index, index_range bytes) const {
    if (!placements_.arguments[index].is_in_place || bytes.empty()) return {};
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
    if (std::ranges::count(placements_.arguments, placement::on_device, &placed_argument::where) > 0)
        worker_.stream().wait_for_queue();
    std::size_t bytes = 0;
    try {
        for (std::size_t i = 0; i < wholes_.size(); ++i) {
            if (!placements_.arguments[i].lasts_for_the_launch()) continue;
            if (!wholes_[i].buffer) wholes_[i] = in_place(i, {0, bytes_of(job_[i])});
            if (wholes_[i].host) continue;
            if (!wholes_[i].buffer) wholes_[i] = allocate(i, bytes_of(job_[i]));
            fill_whole(lane, i);
            bytes += bytes_of(job_[i]);
        }
        lane.flush();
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
    const placed_argument& placed = placements_.arguments[index];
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

index_range participant::bytes_for(std::size_t index, index_range layers) const {
    return mode_ == launch_mode::whole ? index_range{0, bytes_of(job_[index])}
                                       : declared_bytes(job_[index], shape_, layers);
}

/// Makes the chunk's slice of one argument reachable. Returns its buffer, unless it is one that lasts for the
/// launch.
participant::window participant::bring_slice(transfer_lane& lane, std::size_t index,
                                             const chunk_order& order) {
    const argument_request& use = job_[index];
    const placed_argument& placed = placements_.arguments[index];
    const index_range bytes = bytes_for(index, order.layers);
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

/// Enqueues as many of the layers that are `left` as one call takes, and removes them. Returns whether this
/// is the first launch with this local size, for which the driver may compile.
bool participant::enqueue_kernel(transfer_lane& lane, index_range& left, const std::vector<window>& slices) {
    const ocl::kernel& handle = function_.handle;
    const built_kernel& built = function_.built;
    const index_range layers = shape_.first_call_of(left, built.form);
    const ocl::nd_range range = as_nd_range(
        range_of_chunk(built.form, shape_.rank, shape_.global, shape_.local, shape_.in_grid(layers)));
    const std::lock_guard lock(function_.mutex);
    for (unsigned i = 0; i < slices.size(); ++i) {
        const argument_request& use = job_[i];
        const window& data = slices[i].buffer ? slices[i] : wholes_[i];
        std::size_t base = data.base;
        if (use.role == argument_role::value)
            handle.set_arg_bytes(i, values_[i].data(), values_[i].size());
        else if (use.role == argument_role::local)
            handle.set_arg(i, ocl::local_bytes{bytes_of(use)});
        else if (use.data.on_device)
            base = use.data.on_device->bind(worker_, handle, i, bytes_for(i, layers));
        else
            handle.set_arg(i, data.buffer);
        if (built.offset_arguments[i]) handle.set_arg(*built.offset_arguments[i], cl_ulong{base});
    }
    const bool is_first = function_.launched_local_sizes.insert(shape_.local).second;
    try {
        lane.watch(lane.queue().launch(handle, range, gate_));
    } catch (const ocl::error&) {
        check_group_size(job_, shape_, {built, worker_.facts()}); // the clearer reason, if it is the reason
        throw;
    }
    left.begin = layers.end;
    has_run_ = true;
    if (chunks_share_an_output_) {
        // OpenCL does not define two queues changing one buffer at once.
        lane.flush();
        gate_ = lane.newest();
    }
    return is_first;
}

void participant::take_back_results(transfer_lane& lane, index_range layers,
                                    const std::vector<window>& slices) {
    for (std::size_t i = 0; i < slices.size(); ++i) {
        const argument_request& use = job_[i];
        const placed_argument& placed = placements_.arguments[i];
        const window& data = slices[i].buffer ? slices[i] : wholes_[i];
        if (!is_written(use) || !data.buffer || data.host || placed.where == placement::private_sum) continue;
        const index_range bytes = bytes_for(i, layers);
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
        if (placements_.arguments[i].where != placement::private_sum) continue;
        std::vector<std::byte> sums(bytes_of(job_[i]));
        worker_.link().download(wholes_[i].buffer, 0, sums.data(), sums.size());
        add_numbers(job_[i].data.elements, sums.data());
    }
}

} // namespace yoke::detail

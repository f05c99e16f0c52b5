#include "launch/stream_launch.hpp"

#include "base/log.hpp"
#include "launch/declarations.hpp"
#include "trace/spans.hpp"

namespace yoke::detail {
namespace {

launch_share as_planned(const worker_share& share) {
    const built_kernel& built = share.call->function().built;
    if (built.form != kernel_form::sliced) return {share.member, share.layers, false, SIZE_MAX, SIZE_MAX};
    // A kernel's pointer is best as aligned as that of a whole buffer would be.
    const std::size_t best = share.call->worker().facts().alignment;
    return {share.member, share.layers, false, std::min(built.alignment, best), best};
}

/// Throws `work_refused` if the driver refuses, but not for an input that is spoilt.
ticket submit_kernel(const kernel_call& call, index_range layers, std::span<const bound_buffer> buffers,
                     std::span<const ticket> inputs) {
    bool has_reached_driver = false;
    try {
        const std::lock_guard lock(call.function().mutex);
        return call.worker().stream().launch(inputs, call.function().handle, call.range_of(layers), [&] {
            has_reached_driver = true;
            call.set_arguments(buffers);
        });
    } catch (const error&) {
        if (!has_reached_driver) throw;
        try {
            call.explain_refusal();
            throw;
        } catch (const error&) {
            refuse_work(call.worker().facts());
        }
    }
}

} // namespace

stream_launch::stream_launch(const launch_job& job, const launch_shape& shape, launch_mode mode,
                             std::span<const parameter> parameters)
    : job_(job), shape_(shape), mode_(mode), executor_(list_accesses(parameters)) {}

/// Returns the arrays that the accesses name.
std::vector<storage*> stream_launch::list_accesses(std::span<const parameter> parameters) {
    std::vector<storage*> arrays;
    for (std::size_t i = 0; i < job_.arguments.size(); ++i) {
        if (!job_[i].data.array || bytes_of(job_[i]) == 0) continue;
        storage* const values = job_[i].data.array->get();
        const auto buffer = static_cast<std::size_t>(std::ranges::find(arrays, values) - arrays.begin());
        if (buffer == arrays.size()) arrays.push_back(values);
        accesses_.push_back({buffer, [this, i](index_range layers) { return declared_footprint(i, layers); },
                             needs_scratch(job_[i], parameters[i])});
        argument_of_access_.push_back(i);
    }
    return arrays;
}

footprint stream_launch::declared_footprint(std::size_t index, index_range layers) const {
    const argument_request& use = job_[index];
    const index_range declared = declared_bytes(use, shape_, layers);
    const index_range touched = mode_ == launch_mode::whole ? index_range{0, bytes_of(use)} : declared;
    if (!is_written(use)) return {.may_read = touched};
    if (use.overwritten) return {.may_write = touched, .must_write = declared};
    return {.may_read = touched, .may_write = touched};
}

void stream_launch::queue(std::span<const worker_share> shares) {
    std::vector<launch_share> planned;
    planned.reserve(shares.size());
    for (const worker_share& share : shares)
        planned.emplace_back(as_planned(share)).can_be_cut = mode_ == launch_mode::split;
    execute(shares, planned, std::vector<bound_buffer>(job_.arguments.size()));
}

void stream_launch::queue_in_one_piece(const worker_share& chunk, std::span<const bound_buffer> buffers) {
    execute({&chunk, 1}, std::array{as_planned(chunk)}, {buffers.begin(), buffers.end()});
}

void stream_launch::execute(std::span<const worker_share> shares, std::span<const launch_share> planned,
                            std::vector<bound_buffer> buffers) {
    executor_.queue(accesses_, planned,
                    [&](const launch_step& step, std::span<const bound_buffer> of_arrays,
                        std::span<const ticket> inputs) {
                        for (std::size_t access = 0; access < of_arrays.size(); ++access)
                            buffers[argument_of_access_[access]] = of_arrays[access];
                        return launch(shares[step.share], step.groups, buffers, inputs);
                    });
}

ticket stream_launch::launch(const worker_share& share, index_range layers,
                             std::span<const bound_buffer> buffers, std::span<const ticket> inputs) {
    const kernel_call& call = *share.call;
    const trace_chunk traced(call.worker().id(), shape_.in_grid(layers), shape_.all_layers());
    ticket last;
    for (index_range left = layers; !left.empty();) {
        const index_range now = shape_.first_call_of(left, call.function().built.form);
        try {
            last = submit_kernel(call, now, buffers, left == layers ? inputs : std::span(&last, 1));
        } catch (const work_refused& refusal) {
            if (left != layers) std::rethrow_exception(refusal.cause); // the rest cannot go elsewhere
            throw work_refused{refusal.cause, refusal.is_lack_of_memory, share.member};
        }
        left.begin = now.end;
    }
    log(log_topic::schedule, "{}: worker {} queued layers {} to {} of {}", job_.code.name(),
        call.worker().id(), layers.begin, layers.end, shape_.layers());
    launched_.push_back({share.member, layers, last});
    return last;
}

} // namespace yoke::detail

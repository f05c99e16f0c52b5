#include "launch/kernel_call.hpp"

#include "base/fail.hpp"
#include "launch/argument_check.hpp"
#include "launch/declarations.hpp"
#include "launch/device_operand.hpp"

namespace yoke::detail {

void set_argument(loaded_kernel& function, unsigned index, const argument_request& use,
                  std::string_view value, bound_buffer data) {
    if (use.role == argument_role::local)
        return function.handle.set_arg(index, ocl::local_bytes{bytes_of(use)});
    loaded_kernel::last_argument& last = function.last_arguments[index];
    if (use.role == argument_role::value) {
        if (last.value == value) return;
        last.value.clear(); // in case the driver refuses
        function.handle.set_arg_bytes(index, value.data(), value.size());
        last.value = value;
        return;
    }
    if (data.block != 0 && data.block == last.block) return;
    last.block = 0;
    if (!use.data.on_device) function.handle.set_arg(index, data.buffer);
    if (const std::optional<unsigned> offset = function.built.offset_arguments[index])
        function.handle.set_arg(*offset, cl_ulong{data.base});
    last.block = data.block;
}

void refuse_work(const device_facts& device) {
    try {
        try {
            throw;
        } catch (const ocl::error& refusal) {
            fail_refused(device, refusal);
        }
    } catch (const out_of_memory&) {
        throw work_refused{std::current_exception(), true};
    } catch (const error&) {
        throw work_refused{std::current_exception(), false};
    }
}

kernel_call::kernel_call(const launch_job& job, const launch_shape& shape, launch_mode mode,
                         worker_state& worker, loaded_kernel& function)
    : job_(job), shape_(shape), mode_(mode), worker_(worker), function_(function) {
    const kernel_on_device target{function.built, worker.facts()};
    if (mode != launch_mode::whole && function.built.form == kernel_form::unsplittable)
        fail<argument_error>("{} cannot be split on '{}': {}", job.code.name(), target.device.name,
                             function.built.reason);
    values_ = check_arguments(job, target);
    check_declarations(job, function.built.parameters);
    check_shape(job, shape, target);
    placements_ = place_arguments(job, shape, mode, worker, function.built);
}

index_range kernel_call::bytes_for(std::size_t index, index_range layers) const {
    return mode_ == launch_mode::whole ? index_range{0, bytes_of(job_[index])}
                                       : declared_bytes(job_[index], shape_, layers);
}

ocl::nd_range kernel_call::range_of(index_range layers) const {
    layers = shape_.in_grid(layers);
    const chunk_range range =
        shape_.is_padded
            ? range_of_padded_chunk(shape_.rank, shape_.extents, shape_.global, shape_.local, layers)
            : range_of_chunk(function_.built.form, shape_.rank, shape_.global, shape_.local, layers);
    const auto extent_of = [&](const std::array<std::size_t, 3>& sizes) {
        if (range.dimensions == 1) return ocl::extent(sizes[0]);
        return range.dimensions == 2 ? ocl::extent(sizes[0], sizes[1])
                                     : ocl::extent(sizes[0], sizes[1], sizes[2]);
    };
    return {extent_of(range.global), extent_of(range.local), extent_of(range.offset)};
}

void kernel_call::set_arguments(std::span<const bound_buffer> buffers) const {
    for (unsigned i = 0; i < buffers.size(); ++i) {
        const argument_request& use = job_[i];
        set_argument(function_, i, use, values_[i], buffers[i]);
        if (use.data.on_device) use.data.on_device->bind(worker_, function_.handle, i);
    }
}

void kernel_call::explain_refusal() const {
    check_group_size(job_, shape_, {function_.built, worker_.facts()});
}

} // namespace yoke::detail

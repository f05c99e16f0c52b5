#include "platform/lead_launch.hpp"

#include "platform/team_device.hpp"
#include "trace/spans.hpp"

namespace yoke::detail::icd {
namespace {

bool may_be_written(const ocl::arg_info& parameter, const memory_object& memory) {
    if (memory.image) return parameter.access != CL_KERNEL_ARG_ACCESS_READ_ONLY;
    return parameter.address != CL_KERNEL_ARG_ADDRESS_CONSTANT &&
           ((parameter.qualifiers & CL_KERNEL_ARG_TYPE_CONST) == 0 || (memory.flags & CL_MEM_READ_ONLY) == 0);
}

/// Setting an argument costs a driver more than comparing it does.
bool is_set_already(const driver_argument& last, const launch_value& value, std::uint64_t block) {
    const auto is_last = [&](const auto& object) {
        return !last.object.owner_before(object) && !object.owner_before(last.object);
    };
    if (!last.is_known) return false;
    if (value.memory) return value.memory->image ? is_last(value.memory) : block != 0 && block == last.block;
    if (value.sampler) return is_last(value.sampler);
    return !last.is_object && value.local_bytes == last.local_bytes && value.bytes == last.bytes;
}

void set_on_lead(kernel_code& code, unsigned index, const launch_value& value) {
    driver_argument& last = code.last_arguments[index];
    const memory_object* const memory = value.memory.get();
    const bool is_whole_buffer = memory != nullptr && !memory->image && memory->size == memory->home->size();
    const std::uint64_t block = is_whole_buffer ? memory->home->part().block.id() : 0;
    if (is_set_already(last, value, block)) return;
    last.is_known = false; // in case the driver refuses
    last.object.reset();
    if (!value.bytes.empty()) {
        code.on_lead.set_arg_bytes(index, value.bytes.data(), value.bytes.size());
    } else if (value.local_bytes > 0) {
        code.on_lead.set_arg(index, ocl::local_bytes{value.local_bytes});
    } else if (value.sampler) {
        code.on_lead.set_arg(index, value.sampler->on_lead);
        last.object = value.sampler;
    } else if (memory == nullptr) {
        code.on_lead.set_arg(index, cl_mem{});
    } else if (memory->image) {
        code.on_lead.set_arg(index, memory->image->on_lead.get());
        last.object = value.memory;
    } else {
        code.on_lead.set_arg(index, memory->home->window(memory->all_bytes()).get());
    }
    last.bytes = value.bytes;
    last.local_bytes = value.local_bytes;
    last.block = block;
    last.is_object = memory != nullptr || value.sampler;
    last.is_known = true;
}

} // namespace

void launch_on_lead(const launch_order& order, buffer_home::group homes) {
    kernel_code& code = *order.code;
    worker_state& lead = *team_device::get().lead;
    const trace_span traced(activity::run, code.name);
    static auto& inputs = *new std::vector<ticket>; // under the team's mutex, and never destroyed
    inputs.clear();
    for (buffer_home* const each : homes) inputs.push_back(each->part().written);
    for (const launch_value& each : order.values)
        if (each.memory && !each.memory->image)
            each.memory->home->make_way_for_window(each.memory->all_bytes());
    for (unsigned i = 0; i < order.values.size(); ++i) {
        if (const auto& memory = order.values[i].memory; memory && memory->image) memory->load_pixels();
        set_on_lead(code, i, order.values[i]);
    }
    const ticket end =
        lead.stream().launch(inputs, code.on_lead, order.range, [] {}, next_step::flush_or_wait);
    for (std::size_t i = 0; i < order.values.size(); ++i) {
        const memory_object* const memory = order.values[i].memory.get();
        if (memory == nullptr || !may_be_written(code.parameters[i], *memory)) continue;
        memory->image ? memory->store_pixels() : memory->home->note_write(end);
    }
}

} // namespace yoke::detail::icd

#include "coherence/buffer_state.hpp"

#include <cassert>

namespace yoke::detail {
namespace {

void record_kind(const allocate_step& step, std::span<buffer_state> buffers) {
    buffers[step.buffer].push_back(step.made);
}

void record_kind(const copy_step& step, std::span<buffer_state> buffers) {
    allocation& to = buffers[step.buffer][step.to];
    assert(covers(to.held, step.bytes));
    if (step.stage != copy_stage::send && !to.is_scratch) to.valid = to.valid | step.bytes;
}

void record_kind(const launch_step& step, std::span<buffer_state> buffers) {
    for (const allocation_use& use : step.uses) {
        if (use.written.empty()) continue;
        for (allocation& each : buffers[use.buffer]) each.valid = each.valid - use.written;
        allocation& writer = buffers[use.buffer][*use.allocation];
        writer.valid = writer.valid | use.written;
    }
}

} // namespace

void record_step(const plan_step& step, std::span<buffer_state> buffers) {
    std::visit([&](const auto& kind) { record_kind(kind, buffers); }, step);
}

} // namespace yoke::detail

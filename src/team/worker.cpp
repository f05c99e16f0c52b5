#include "yoke/team/worker.hpp"

#include "base/interruption.hpp"
#include "os/process_exit.hpp"
#include "team/worker_state.hpp"

namespace yoke {

std::uint64_t worker::id() const noexcept {
    return state_->id();
}

const std::string& worker::name() const noexcept {
    return state_->facts().name;
}

void worker::wait() const {
    if (detail::exiting())
        return; // the queues have been drained, and a static destructor must be able to ask
    const detail::worker_pin pin(*this);
    if (!pin->has_started()) return;
    const detail::interruptible_waits scope;
    pin->stream().wait_for_all();
}

worker_properties worker::properties() const {
    const detail::worker_pin pin(*this);
    const detail::device_facts& facts = pin->facts();
    return {.name = facts.name,
            .vendor = facts.vendor,
            .platform = facts.platform,
            .driver_version = facts.driver_version,
            .kind = facts.kind,
            .compute_units = facts.compute_units,
            .memory_bytes = facts.global_memory,
            .max_allocation = facts.max_allocation,
            .max_work_group = facts.max_work_group,
            .fp64 = facts.fp64,
            .svm = facts.svm,
            .unified_memory = facts.unified_memory,
            .adopted = pin->is_lent()};
}

memory_usage worker::memory() const {
    const detail::memory_pool::usage usage = detail::worker_pin(*this)->pool().current_usage();
    return {usage.in_use, usage.idle, usage.limit};
}

void worker::trim() const {
    const detail::worker_pin pin(*this);
    pin->pool().trim();
    pin->link().trim();
}

void worker::limit_memory(std::size_t bytes) const {
    detail::worker_pin(*this)->pool().set_limit(bytes);
}

void worker::use_allocator(std::shared_ptr<device_allocator> allocator) const {
    detail::worker_pin(*this)->pool().use_allocator(std::move(allocator));
}

ocl::device worker::device() const {
    return detail::worker_pin(*this)->device();
}

ocl::context worker::context() const {
    return detail::worker_pin(*this)->context();
}

ocl::queue worker::queue() const {
    return detail::worker_pin(*this)->stream().queue();
}

} // namespace yoke

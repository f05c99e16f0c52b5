#include "memory/mailbox.hpp"

#include "base/log.hpp"
#include "base/settings.hpp"
#include "ocl/host_resident.hpp"

#include <bit>

namespace yoke::detail {

mailbox::mailbox(const ocl::context& context, const ocl::device& device, const device_facts& facts,
                 const host_link& link)
    : context_(context), device_(device), facts_(facts), link_(link) {}

void mailbox::open() try {
    constexpr std::size_t bytes = first_slot + slots * slot_bytes;
    if (facts_.kind == device_kind::cpu && link_.shares_host_memory()) {
        pages_.grow_to(bytes);
        buffer_ = ocl::buffer(context_, bytes, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, pages_.data());
        data_ = reinterpret_cast<const std::byte*>(pages_.data());
        return;
    }
    // In a context of several cards the driver might move the buffer.
    if (!switched_off("YOKE_ZERO_COPY") && context_.devices().size() == 1)
        buffer_ = host_resident_buffer(context_, device_, bytes);
    if (!buffer_) return;
    // OpenCL does not say what a mapping shows of later writes, so this looks.
    const ocl::queue queue(context_, device_);
    std::byte* const mapped = mapping_.emplace(queue, buffer_).data();
    *mapped = std::byte{0};
    queue.fill(buffer_, 0, sizeof(cl_uint), ~cl_uint{0}).wait();
    if (*mapped == std::byte{0}) return;
    data_ = mapped;
    cl_uint none = 0;
    bell_ = {ocl::buffer(context_, sizeof none, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, &none), buffer_,
             new (mapped) std::uint64_t(0)};
} catch (const ocl::error& refusal) {
    log(log_topic::memory, "small results are downloaded from '{}': {}", facts_.name, refusal.what());
}

void mailbox::open_once() {
    if (was_opened_) return;
    const std::lock_guard lock(opening_);
    if (!was_opened_) open();
    was_opened_ = true;
}

const bell* mailbox::offered_bell() {
    constexpr unsigned too_few = 16;
    if (facts_.nvidia_compute_capability == 0 || (!was_opened_ && ++kernels_without_bell_ <= too_few))
        return nullptr;
    open_once();
    return bell_.heard != nullptr ? &bell_ : nullptr;
}

std::optional<std::size_t> mailbox::take() {
    open_once();
    for (unsigned taken = taken_; data_ != nullptr && taken != (1U << slots) - 1;) {
        const auto slot = static_cast<unsigned>(std::countr_one(taken));
        if (taken_.compare_exchange_weak(taken, taken | 1U << slot)) return first_slot + slot * slot_bytes;
    }
    return std::nullopt;
}

} // namespace yoke::detail

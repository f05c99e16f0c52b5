#pragma once

#include "execute/transfer.hpp"
#include "memory/interruptible_wait.hpp"

#include <cstring>

namespace yoke::detail {

/// Room for a kernel's few results on their way to the host: in the worker's mailbox, or else on the device.
/// The kernel takes it as `__global uchar* mail, uint mail_offset`, and the default one is null.
class mail {
public:
    mail() = default;
    mail(worker_state& worker, std::size_t bytes) : worker_(&worker), box_(&worker.small_results()) {
        if (bytes <= mailbox::slot_bytes) slot_ = box_->take();
        if (!slot_) block_ = worker.pool().acquire(bytes);
    }
    mail(mail&& other) noexcept { *this = std::move(other); }
    mail& operator=(mail&& other) noexcept {
        std::swap(worker_, other.worker_);
        std::swap(box_, other.box_);
        std::swap(slot_, other.slot_);
        std::swap(block_, other.block_);
        return *this;
    }
    ~mail() {
        if (slot_) box_->give_back(*slot_);
    }

    const ocl::buffer& buffer() const { return slot_ ? box_->buffer() : block_.buffer(); }
    cl_uint offset() const { return static_cast<cl_uint>(slot_.value_or(0)); }

    /// Waits for the kernel, and throws if it failed.
    void read(ticket written, void* to, std::size_t bytes) const {
        if (!slot_) return download({*worker_, block_.buffer(), 0, written}, to, bytes);
        const interruptible_waits scope;
        worker_->stream().wait(written);
        std::memcpy(to, box_->data() + *slot_, bytes);
    }

private:
    worker_state* worker_ = nullptr;
    mailbox* box_ = nullptr;
    std::optional<std::size_t> slot_;
    pool_block block_;
};

} // namespace yoke::detail

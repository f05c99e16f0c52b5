#pragma once

#include "base/sizes.hpp"
#include "memory/command_stream.hpp"
#include "memory/host_link.hpp"
#include "memory/pinned_memory.hpp"
#include "os/page_memory.hpp"

#include <optional>

namespace yoke::detail {

/// Host memory that a stream's kernels write to, so that their few results need no command to fetch them. It
/// is made on first use. For any thread.
///
/// Only kernels write to it. So a slot may be given back while its kernel is queued: the next holder reads
/// only after a later one.
class mailbox {
public:
    static constexpr std::size_t slot_bytes = 64 * kib;

    mailbox(const ocl::context& context, const ocl::device& device, const device_facts& facts,
            const host_link& link);

    /// The offset of a free slot. Nothing if all are taken, or the device cannot write to the host's memory.
    std::optional<std::size_t> take();
    void give_back(std::size_t offset) noexcept { taken_ &= ~(1U << offset / slot_bytes); }

    /// Null if the device has none, and for the first few kernels, which would not repay making it.
    const bell* offered_bell();

    const ocl::buffer& buffer() const { return buffer_; }
    const std::byte* data() const { return data_; }

private:
    static constexpr unsigned slots = 8;

    static constexpr std::size_t first_slot = 128; ///< The bell comes before it.

    void open();
    void open_once();

    const ocl::context& context_;
    const ocl::device& device_;
    const device_facts& facts_;
    const host_link& link_;
    std::mutex opening_;
    std::atomic<bool> was_opened_ = false;
    std::atomic<unsigned> taken_ = 0; ///< a bit for each slot
    page_memory pages_;               ///< of a CPU device
    ocl::buffer buffer_;
    std::optional<pinned_block> mapping_; ///< of a card
    const std::byte* data_ = nullptr;
    bell bell_;
    std::atomic<unsigned> kernels_without_bell_ = 0;
};

} // namespace yoke::detail

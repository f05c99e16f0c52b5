#include "data/relay.hpp"

#include "base/thread_context.hpp"
#include "ocl/workarounds/driver_lock.hpp"

#include <thread>

namespace yoke::detail {
namespace {

/// What the helper thread does. It waits only for commands that were queued before it was, and so for no
/// later job.
struct relay_job {
    worker_state& from;
    worker_state& to;
    std::size_t bytes;
    std::shared_ptr<pool_block> outbox;
    ticket packed;
    ocl::buffer inbox;
    ticket inbox_is_free;
    ocl::event has_landed;
    std::promise<void> outcome;
    thread_context trace_context = scoped_thread_context::current();

    /// Once the outcome is set, the receiver may be removed and expects to have all its objects back.
    void run() noexcept {
        const scoped_thread_context traced(trace_context);
        std::exception_ptr failure;
        try {
            carry();
        } catch (...) {
            failure = std::current_exception();
        }
        outbox.reset();
        inbox = {};
        let_receiver_go();
        has_landed = {};
        failure ? outcome.set_exception(std::move(failure)) : outcome.set_value();
    }

    void carry() const {
        const auto host = std::make_unique_for_overwrite<std::byte[]>(bytes);
        from.stream().wait(packed);
        from.link().download(outbox->buffer(), 0, host.get(), bytes);
        to.stream().wait(inbox_is_free);
        to.link().upload(inbox, 0, host.get(), bytes);
    }

    /// Drivers differ in what a failed user event does to a queue, so it always completes. The queue would
    /// stand still for ever without that, so a refusal is not taken as final.
    void let_receiver_go() const noexcept {
        for (int attempt = 0; attempt < 1000; ++attempt) {
            try {
                return has_landed.complete();
            } catch (const ocl::error&) {
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
            }
        }
    }
};

} // namespace

bool relay::can_carry(const worker_state& from, const worker_state& to, std::size_t bytes) {
    return bytes <= transfer_tuning::most_relayed && !takes_one_call_at_a_time(from.facts().platform) &&
           !takes_one_call_at_a_time(to.facts().platform);
}

relay::relay(const device_bytes& from, worker_state& to, std::size_t bytes)
    : bytes_(bytes), outbox_(std::make_shared<pool_block>(from.worker.pool().acquire_untried(bytes))),
      inbox_(to.pool().acquire_untried(bytes)) {
    try {
        has_landed_ = ocl::event::user(to.context());
    } catch (const ocl::error& refusal) {
        fail_refused(to.facts(), refusal);
    }
    const ticket packed = copy_bytes(from, {from.worker, outbox_->buffer()}, bytes);
    const auto job = std::make_shared<relay_job>(relay_job{
        from.worker, to, bytes, outbox_, packed, inbox_.buffer(), to.stream().fence(), has_landed_});
    outcome_ = job->outcome.get_future();
    from.worker.send_in_background([job] { job->run(); }, bytes);
}

relay::~relay() {
    if (!is_received_) outcome_.wait();
}

ticket relay::receive(const device_bytes& to) {
    const auto unpack = [&](const ocl::queue& queue) {
        return queue.copy(inbox_.buffer(), 0, to.buffer, to.offset, bytes_, has_landed_);
    };
    const ticket arrived = to.worker.stream().submit(std::span(&to.written, 1), unpack, outcome_);
    is_received_ = true;
    return arrived;
}

} // namespace yoke::detail

#include "execute/relay.hpp"

#include "base/thread_context.hpp"
#include "ocl/workarounds/driver_lock.hpp"

#include <thread>

namespace yoke::detail {

/// Bytes that a worker's stream copies to a block of their own, which any queue may then read.
struct outbox {
    outbox(const device_bytes& from, std::size_t bytes)
        : worker(from.worker), block(worker.pool().acquire_untried(bytes)),
          packed(copy_bytes(from, {worker, block.buffer()}, bytes)) {}

    const ocl::buffer& await() const {
        worker.stream().wait(packed);
        return block.buffer();
    }

    worker_state& worker;
    pool_block block;
    ticket packed;
};

namespace {

/// Has a helper thread call `task` after the worker's earlier ones. So a task may wait only for what was
/// queued before it. The result keeps the task, which must let go of its OpenCL objects as it ends: the
/// worker may then be removed.
template <class Task>
std::shared_future<void> run_in_line(worker_state& runner, std::size_t bytes, Task task) {
    const auto whole = std::make_shared<std::packaged_task<void()>>(
        [task = std::move(task), context = scoped_thread_context::current()]() mutable {
            const scoped_thread_context traced(context);
            task();
        });
    std::shared_future<void> outcome = whole->get_future();
    runner.send_in_background([whole] { (*whole)(); }, bytes);
    return outcome;
}

/// Drivers differ in what a failed user event does to a queue, so it always completes. The queue would stand
/// still for ever without that, so a refusal is not taken as final.
void let_receiver_go(const ocl::event& gate) noexcept {
    for (int attempt = 0; attempt < 1000; ++attempt) {
        try {
            return gate.complete();
        } catch (const ocl::error&) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }
}

} // namespace

struct relay::job {
    std::unique_ptr<outbox> from_worker;
    host_source from_host;

    std::size_t bytes = 0;
    worker_state* to = nullptr;
    ocl::buffer inbox;
    ticket inbox_is_free;
    std::unique_ptr<std::byte[]>
        on_host; ///< where the receiver's stream takes the bytes if there is no inbox
    ocl::event has_landed;

    void operator()() {
        try {
            carry();
        } catch (...) {
            end();
            throw;
        }
        end();
    }

    void carry() {
        if (!inbox)
            return void(std::copy_n(bring_to_host(on_host.get()), from_host ? bytes : 0, on_host.get()));
        if (from_worker && from_worker->worker.context() == to->context()) return copy_within_context();
        const auto room = std::make_unique_for_overwrite<std::byte[]>(from_worker ? bytes : 0);
        const std::byte* const source = bring_to_host(room.get());
        to->stream().wait(inbox_is_free);
        to->link().upload(inbox, 0, source, bytes);
    }

    const std::byte* bring_to_host(std::byte* room) const {
        if (from_host) return from_host();
        from_worker->worker.link().download(from_worker->await(), 0, room, bytes);
        return room;
    }

    void copy_within_context() const try {
        to->stream().wait(inbox_is_free);
        const host_link::lane_lease lane = to->link().lease_lane();
        lane->watch(lane->queue().copy(from_worker->await(), 0, inbox, 0, bytes));
        lane->finish();
    } catch (const ocl::error& refusal) {
        fail_refused(to->facts(), refusal);
    }

    void end() noexcept {
        from_worker.reset();
        from_host = nullptr;
        inbox = {};
        let_receiver_go(has_landed);
        has_landed = {};
    }
};

bool relay::can_serve(worker_state& worker, std::size_t bytes) {
    return bytes <= transfer_tuning::most_relayed && !takes_one_call_at_a_time(worker.facts().platform) &&
           bytes <= worker.pool().current_usage().available() / 8;
}

relay::relay(const device_bytes& from, const device_bytes& to, std::size_t bytes) : bytes_(bytes) {
    begin({std::make_unique<outbox>(from, bytes)}, to, from.worker);
}

relay::relay(host_source from, const device_bytes& to, std::size_t bytes) : bytes_(bytes) {
    begin({nullptr, std::move(from)}, to, to.worker);
}

void relay::begin(job carrier, const device_bytes& to, worker_state& runner) {
    carrier.bytes = bytes_;
    carrier.to = &to.worker;
    // NVIDIA's driver reads a write's source only when its turn comes, and puts a small one into the command.
    // That saves a command on another queue, and with it a turn of the card between contexts.
    if (to.worker.facts().nvidia_compute_capability != 0 && bytes_ <= transfer_tuning::most_unstaged_upload &&
        !to.is_lent) {
        carrier.on_host = std::make_unique<std::byte[]>(bytes_);
        on_host_ = carrier.on_host.get();
    } else {
        inbox_ = to.worker.pool().acquire_untried(bytes_);
        carrier.inbox_is_free = to.worker.stream().fence();
    }
    try {
        carrier.inbox = inbox_.buffer();
        carrier.has_landed = has_landed_ = ocl::event::user(to.worker.context());
    } catch (const ocl::error& refusal) {
        fail_refused(to.worker.facts(), refusal);
    }
    outcome_ = run_in_line(runner, bytes_, std::move(carrier));
}

relay::~relay() {
    if (!is_received_) outcome_.wait();
}

ticket relay::receive(const device_bytes& to) {
    const auto unpack = [&](const ocl::queue& queue) {
        return on_host_ != nullptr
                   ? queue.write(to.buffer, to.offset, bytes_, on_host_, has_landed_)
                   : queue.copy(inbox_.buffer(), 0, to.buffer, to.offset, bytes_, has_landed_);
    };
    const ticket arrived = to.worker.stream().submit(std::span(&to.written, 1), unpack, outcome_);
    is_received_ = true;
    return arrived;
}

std::shared_future<void> download_in_background(const device_bytes& from, std::shared_ptr<std::byte[]> to,
                                                std::size_t bytes) {
    if (!relay::can_serve(from.worker, bytes)) {
        download(from, to.get(), bytes);
        std::promise<void> done;
        done.set_value();
        return done.get_future();
    }
    return run_in_line(from.worker, bytes,
                       [packed = std::make_unique<outbox>(from, bytes), to = std::move(to), bytes]() mutable {
                           const std::unique_ptr<outbox> source = std::move(packed);
                           source->worker.link().download(source->await(), 0, to.get(), bytes);
                       });
}

} // namespace yoke::detail

#include "launch/queued_launch.hpp"

#include <utility>

namespace yoke::detail {

queued_launch::queued_launch(const launch_job& job, const launch_shape& shape, launch_mode mode,
                             const fixed_shares& shares, team_builds& workers, planned_launch& data)
    : job_(job), shape_(shape), mode_(mode), workers_(workers), data_(data), members_(workers.size()) {
    for (std::size_t worker = 0; worker < members_.size(); ++worker)
        if (workers.is_waiting(worker)) admit(worker);
    for (std::size_t worker = 0; worker < shares.size(); ++worker)
        for (const index_range layers : shares[worker]) left_.push_back({worker, layers});
    // Even an empty launch has its arguments checked by one worker.
    if (left_.empty()) left_.push_back({first_able(), {0, shape.layers()}});
}

bool queued_launch::admit(std::size_t worker) {
    member& joiner = members_[worker];
    if (std::exchange(joiner.was_tried, true)) return joiner.is_able;
    try {
        workers_.begin_on(worker, build_thread::this_one);
        if (loaded_kernel* const function = workers_.take(worker))
            joiner.call.emplace(job_, shape_, mode_, workers_.worker(worker), *function);
    } catch (const error&) {
        workers_.leave_out(worker, team_builds::stage::checking, std::current_exception());
    }
    return joiner.is_able = joiner.call.has_value();
}

std::size_t queued_launch::first_able() {
    for (const std::size_t worker : order_of_preference(job_))
        if (admit(worker)) return worker;
    workers_.fail_for_all();
}

void queued_launch::queue() {
    try {
        queue_until_accepted();
    } catch (...) {
        for (const member& each : members_)
            if (each.call) each.call->worker().stream().drain();
        throw;
    }
}

void queued_launch::queue_until_accepted() {
    const std::uint64_t heard = last_failure_of_this_thread();
    while (true) {
        for (worker_share& share : left_) {
            if (!admit(share.member)) share.member = first_able();
            share.call = &*members_[share.member].call;
        }
        std::erase_if(left_, [](const worker_share& share) { return share.layers.empty(); });
        try {
            return data_.queue(left_);
        } catch (const work_refused& refusal) {
            restore_last_failure_of_this_thread(heard);
            const auto refuser = static_cast<std::size_t>(
                std::ranges::find(job_.workers, refusal.worker, &worker::id) - job_.workers.begin());
            members_[refuser].is_able = false;
            workers_.leave_out(refuser, team_builds::stage::running, refusal.cause);
            drop_launched();
        }
    }
}

void queued_launch::drop_launched() {
    range_set done;
    for (const planned_launch::launched_layers& each : data_.launched()) done = done | each.layers;
    for (const worker_share& share : std::exchange(left_, {}))
        for (const index_range layers : range_set(share.layers) - done)
            left_.push_back({share.member, layers});
}

std::vector<run_report::share> queued_launch::shares_taken() const {
    std::vector<run_report::share> shares;
    shares.reserve(members_.size());
    const bool could_be_shared =
        mode_ != launch_mode::whole || state_of(job_.code).variant == kernel_variant::as_written;
    for (std::size_t worker = 0; worker < members_.size(); ++worker) {
        std::size_t items = 0;
        std::size_t chunks = 0;
        for (const planned_launch::launched_layers& each : data_.launched()) {
            if (each.member != worker) continue;
            items += shape_.items_in(each.layers);
            ++chunks;
        }
        std::string note;
        if (chunks > 0) note = members_[worker].call->placements().note;
        if (chunks == 0 && shape_.layers() > 0 && could_be_shared) note = empty_share_note(job_.workers);
        shares.push_back(workers_.share_of(worker, items, chunks, std::move(note)));
    }
    return shares;
}

const kernel_call* queued_launch::only_call() const {
    const auto is_left_out = [](const member& each) { return each.was_tried && !each.is_able; };
    if (data_.launched().size() != 1 || std::ranges::any_of(members_, is_left_out)) return nullptr;
    const kernel_call& call = *members_[data_.launched().front().member].call;
    const index_range layers = data_.launched().front().layers;
    return shape_.first_call_of(layers, call.function().built.form) == layers ? &call : nullptr;
}

} // namespace yoke::detail

#include "launch/dispatcher.hpp"

#include "base/fail.hpp"
#include "base/helper_threads.hpp"
#include "base/interruption.hpp"
#include "base/log.hpp"
#include "schedule/shares.hpp"

namespace yoke::detail {

fixed_shares shares_for(const team& workers, const launch_shape& shape) {
    fixed_shares shares;
    if (workers.weights().empty()) return shares;
    for (const index_range share : shares_by_weight(shape.layers(), workers.weights()))
        shares.push_back({share});
    return shares;
}

dispatcher::dispatcher(const launch_job& job, const launch_shape& shape, launch_mode mode,
                       const fixed_shares& shares, team_builds& workers, planned_launch& on_devices)
    : job_(job), shape_(shape), mode_(mode), has_fixed_shares_(!shares.empty()), workers_(workers),
      on_devices_(on_devices), plan_(shape.layers(), workers.size()), cuts_(*job.touches, shape),
      members_(workers.size()) {
    for (std::size_t worker = 0; worker < shares.size(); ++worker)
        for (const index_range layers : shares[worker])
            members_[worker].has_a_share |= !cuts_.around(layers).empty();
    if (has_fixed_shares_) plan_.fix_shares(shares);
}

std::vector<run_report::share> dispatcher::run() {
    std::unique_lock lock(mutex_);
    if (is_shared_by_speed() && shape_.layers() > 0) begin_builds();
    // Even an empty launch has its arguments checked by one worker.
    while (std::ranges::none_of(members_, &member::is_active))
        if (!admit_another()) workers_.fail_for_all();
    if (is_shared_by_speed()) choose_lineup();
    while (!plan_.is_done() && !failure_) {
        job_.items.on_progress ? report_while_helpers_work(lock) : work_from(std::nullopt, lock);
        wait_for_helpers(lock);
        const bool has_nobody = std::ranges::none_of(members_, &member::is_active);
        if (has_nobody && !plan_.is_done() && !failure_ && !admit_another()) workers_.fail_for_all();
    }
    if (failure_) std::rethrow_exception(failure_);
    if (is_shared_by_speed()) remember_rates();
    return shares_done();
}

/// After an interruption they end their chunks and take no more.
void dispatcher::wait_for_helpers(std::unique_lock<std::mutex>& lock) {
    const auto are_done = [&] { return busy_helpers_ == 0; };
    while (can_be_interrupted() && !failure_ &&
           !helper_ended_.wait_for(lock, interruption_interval, are_done)) {
        lock.unlock();
        const std::exception_ptr interruption = failure_of(throw_if_interrupted);
        lock.lock();
        if (!failure_) failure_ = interruption;
    }
    helper_ended_.wait(lock, are_done);
}

void dispatcher::begin_builds() {
    reserves_.emplace(job_, shape_, workers_);
    for (std::size_t worker = 0; worker < members_.size(); ++worker)
        if (!reserves_->holds(worker))
            workers_.begin_on(worker,
                              members_.size() == 1 ? build_thread::this_one : build_thread::background);
}

/// A reserve's trial must be due both when its build begins and when it joins.
void dispatcher::admit_those_ready() {
    for (std::size_t worker = 0; worker < members_.size(); ++worker) {
        if (is_held_back(worker)) {
            if (const seconds elapsed = now(); !reserves_->is_due(worker, elapsed, plan_.time_left(elapsed)))
                continue;
            workers_.begin_on(worker, build_thread::background);
        }
        if (workers_.is_waiting(worker)) admit(worker);
    }
}

/// Lets a worker whose build has been begun join, or else leaves it out.
void dispatcher::admit(std::size_t worker) {
    member& joiner = members_[worker];
    joiner.was_tried = true;
    try {
        if (loaded_kernel* const function = workers_.take(worker)) {
            joiner.chunk_runner = std::make_unique<participant>(
                job_, shape_, mode_, worker, workers_.worker(worker), *function, on_devices_);
            const std::size_t absent = reserves_ && !reserves_->holds(worker) ? reserves_->count() : 0;
            activate(worker, members_.size() - absent > 1 ? company::with_others : company::alone);
        }
    } catch (const error&) {
        workers_.leave_out(worker, team_builds::stage::checking, std::current_exception());
    }
    if (!joiner.is_active) plan_.retire(worker);
}

void dispatcher::activate(std::size_t worker, company setting) {
    member& joiner = members_[worker];
    if (shape_.layers() > 0)
        joiner.settings = settings_for(job_, shape_, mode_, workers_.worker(worker),
                                       joiner.chunk_runner->placements().arguments, setting);
    cuts_.prefer_multiples_of(joiner.settings.cut_multiple);
    plan_.join(worker, joiner.settings.profile);
    joiner.is_active = true;
    joiner.stands_aside = false;
}

/// Has all workers but one stand aside, if that one is faster alone or is due a trial.
void dispatcher::choose_lineup() {
    if (shape_.layers() < 2 || std::ranges::count_if(members_, &member::is_active) < 2 ||
        static_cast<std::size_t>(std::ranges::count(members_, false, &member::was_tried)) >
            reserves_->count())
        return;
    lineup_.emplace(shape_);
    lineup_start_ = now();
    std::vector<std::size_t> active;
    for (std::size_t worker = 0; worker < members_.size(); ++worker) {
        if (!members_[worker].is_active) continue;
        lineup_->add(workers_.worker(worker), members_[worker].settings, cores_to_spare(worker));
        active.push_back(worker);
    }
    const lineup sole_worker = lineup_->choose();
    if (!sole_worker) return;
    for (const std::size_t worker : active) {
        members_[worker].is_active = false;
        members_[worker].stands_aside = true;
        plan_.retire(worker);
    }
    activate(active[*sole_worker], company::alone);
}

/// The host's cores that the worker should leave to those that feed other devices.
std::size_t dispatcher::cores_to_spare(std::size_t worker) const {
    std::size_t cores = 0;
    for (const member& other : members_)
        if (other.is_active) cores += other.settings.feeding_cores;
    return members_[worker].settings.feeding_cores > 0 ? 0 : cores;
}

/// Waits for one more worker and tries it. Returns false if all have been tried.
bool dispatcher::admit_another() {
    if (mode_ != launch_mode::whole) {
        // A launch on arrays begins with only the workers that hold them.
        if (!workers_.wait_for_any()) workers_.begin_all();
        if (!workers_.wait_for_any()) return false;
        for (std::size_t worker = 0; worker < members_.size(); ++worker)
            if (workers_.is_waiting(worker)) admit(worker);
        return true;
    }
    std::vector<std::size_t> order = order_of_preference(job_);
    std::ranges::stable_partition(order, [&](std::size_t worker) { return members_[worker].has_a_share; });
    const auto next =
        std::ranges::find_if(order, [&](std::size_t worker) { return !members_[worker].was_tried; });
    if (next == order.end()) return false;
    workers_.begin_on(*next, build_thread::this_one);
    admit(*next);
    return true;
}

std::optional<dispatcher::task> dispatcher::next_task(std::size_t worker) {
    member& taker = members_[worker];
    if (!taker.is_active) return std::nullopt;
    const seconds elapsed = now();
    const std::optional<index_range> layers = plan_.next_chunk(worker, elapsed);
    if (!layers) return std::nullopt;
    if (!taker.first_start) taker.first_start = elapsed;
    const bool is_all = layers->size() == shape_.layers();
    task made{worker, *layers, {cuts_.around(*layers), std::max(layers->size(), plan_.most_chunk(worker))}};
    made.order.need = is_all || plan_.is_near_the_end() ? urgency::eager : urgency::relaxed;
    if (!is_all) made.order.spare_cores = cores_to_spare(worker);
    return made;
}

/// Gives out all the chunks that the scheduler will part with. One is returned for this thread to run.
std::optional<dispatcher::task> dispatcher::hand_out_chunks(std::size_t preferred_worker) {
    std::optional<task> kept;
    if (plan_.is_done()) return kept;
    if (mode_ != launch_mode::whole) admit_those_ready();
    for (bool any_taken = !failure_ && unreported_.empty(); any_taken;) {
        any_taken = false;
        for (std::size_t turn = 0; turn < members_.size(); ++turn) {
            const std::optional<task> next = next_task((preferred_worker + turn) % members_.size());
            if (!next) continue;
            any_taken = true;
            if (kept)
                post(*next);
            else
                kept = next;
        }
    }
    return kept;
}

void dispatcher::post(const task& job) {
    run_in_background([this, job] {
        std::unique_lock lock(mutex_);
        work_from(job, lock);
        --busy_helpers_;
        helper_ended_.notify_one();
    });
    ++busy_helpers_;
}

/// Runs chunks on this thread, beginning with `next` if it is given, for as long as there is one for it.
void dispatcher::work_from(std::optional<task> next, std::unique_lock<std::mutex>& lock) noexcept {
    try {
        if (!next) next = hand_out_chunks(0);
        for (; next && !failure_; next = hand_out_chunks(next->worker)) run_task(*next, lock);
    } catch (...) {
        if (!lock.owns_lock()) lock.lock();
        if (!failure_) failure_ = std::current_exception();
    }
}

/// Only this thread calls the user's function, and unlocked. If that never returns, as when it ends the
/// process, the helpers finish their chunks and take no more.
void dispatcher::report_while_helpers_work(std::unique_lock<std::mutex>& lock) noexcept {
    try {
        do {
            if (const std::optional<task> next = hand_out_chunks(0)) post(*next);
            helper_ended_.wait(lock, [&] { return busy_helpers_ == 0 || !unreported_.empty(); });
            for (; !unreported_.empty() && !failure_; unreported_.pop_front()) {
                const double done = unreported_.front();
                lock.unlock();
                job_.items.on_progress(done);
                lock.lock();
            }
        } while (busy_helpers_ > 0 && !failure_);
    } catch (...) {
        if (!lock.owns_lock()) lock.lock();
        if (!failure_) failure_ = std::current_exception();
    }
}

void dispatcher::run_task(const task& job, std::unique_lock<std::mutex>& lock) {
    member& runner = members_[job.worker];
    participant::timing timing{};
    const std::uint64_t heard = last_failure_of_this_thread();
    lock.unlock();
    throw_if_interrupted();
    try {
        if (!job.order.layers.empty()) timing = runner.chunk_runner->run(job.order);
    } catch (const work_refused& refusal) {
        restore_last_failure_of_this_thread(heard);
        lock.lock();
        return take_refusal(job, refusal);
    }
    lock.lock();
    if (timing != participant::timing::typical || job.order.layers != job.scheduled)
        plan_.disregard_chunks_in_flight(job.worker);
    if (timing == participant::timing::included_first_use || !runner.settings.profile.remembered)
        is_typical_ = false;
    runner.last_end = now();
    plan_.finish(job.worker, job.scheduled, runner.last_end);
    if (!job.order.layers.empty()) {
        runner.items_done += shape_.items_in(job.order.layers);
        ++runner.chunks_done;
    }
    log(log_topic::schedule, "{}: worker {} finished layers {} to {} of {} at {:.3f} ms", job_.code.name(),
        workers_.worker(job.worker).id(), job.order.layers.begin, job.order.layers.end, shape_.layers(),
        runner.last_end * 1e3);
    if (job_.items.on_progress)
        unreported_.push_back(static_cast<double>(plan_.groups_done()) /
                              static_cast<double>(shape_.layers()));
}

void dispatcher::take_refusal(const task& job, const work_refused& refusal) {
    is_typical_ = false;
    if (refusal.is_lack_of_memory) workers_.worker(job.worker).pool().trim();
    const bool may_retry =
        refusal.is_lack_of_memory && mode_ != launch_mode::whole && plan_.shrink(job.worker, job.scheduled);
    if (!may_retry) {
        members_[job.worker].is_active = false;
        plan_.retire(job.worker);
        workers_.leave_out(job.worker, team_builds::stage::running, refusal.cause);
        for (std::size_t worker = 0; worker < members_.size(); ++worker)
            if (members_[worker].stands_aside) activate(worker, company::with_others);
    }
    plan_.give_back(job.worker, job.scheduled, now());
}

void dispatcher::remember_rates() const {
    for (std::size_t worker = 0; worker < members_.size(); ++worker) {
        const member& each = members_[worker];
        if (each.chunks_done > 0) reserves_->record(worker, now());
        std::optional<pace> measured = plan_.measured(worker);
        if (measured) measured = measured->scaled(static_cast<double>(shape_.items_per_layer()));
        if ((!each.is_active && !each.stands_aside) || (!measured && each.chunks_done > 0)) continue;
        workers_.worker(worker).rates().change([&](rate_book& book) {
            measured ? book.record(each.settings.rate_key, *measured)
                     : book.record_idle(each.settings.rate_key);
        });
    }
    if (!lineup_) return;
    // A team that ran one chunk leaves a sole worker nothing to gain.
    std::size_t chunks = 0;
    for (const member& each : members_) chunks += each.chunks_done;
    if (chunks > 1 || std::ranges::any_of(members_, &member::stands_aside))
        lineup_->record(is_typical_ ? std::optional(now() - lineup_start_) : std::nullopt);
}

std::vector<run_report::share> dispatcher::shares_done() const {
    std::vector<run_report::share> shares;
    shares.reserve(members_.size());
    for (std::size_t worker = 0; worker < members_.size(); ++worker) {
        const member& each = members_[worker];
        std::string note;
        if (each.chunks_done > 0)
            note = each.chunk_runner->placements().note;
        else if (each.stands_aside)
            note = "stood aside, as another worker may be faster alone";
        else if (is_held_back(worker))
            note = "is probably far slower than the best, and too little work has come to repay trying it";
        else if (shape_.layers() > 0 && mode_ != launch_mode::whole)
            note =
                has_fixed_shares_ ? empty_share_note(job_.workers) : "the others were done sooner without it";
        shares.push_back(workers_.share_of(worker, each.items_done, each.chunks_done, std::move(note)));
        if (each.chunks_done > 0) shares.back().seconds = each.last_end - *each.first_start;
    }
    return shares;
}

seconds dispatcher::now() const {
    return std::chrono::duration<seconds>(std::chrono::steady_clock::now() - start_).count();
}

} // namespace yoke::detail

#include "launch/team_builds.hpp"

#include "base/fail.hpp"
#include "base/log.hpp"
#include "data/lent_data.hpp"
#include "discover/speed.hpp"
#include "schedule/trial.hpp"

#include <functional>
#include <numeric>

namespace yoke::detail {

std::size_t lent_at_hand(const launch_job& job, worker_state& worker) {
    return static_cast<std::size_t>(std::ranges::count_if(job.arguments, [&](const argument& each) {
        const auto& lent = each.request().data.lent;
        return lent && worker.is_on(lent->context);
    }));
}

std::vector<std::size_t> order_of_preference(const launch_job& job) {
    std::vector<std::size_t> order(job.workers.size());
    std::iota(order.begin(), order.end(), 0);
    if (order.size() == 1) return order;
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t member) {
        return std::pair(lent_at_hand(job, *worker_pin(job.workers[member])),
                         job.workers.weights().empty() ? 0 : job.workers.weights()[member]);
    });
    return order;
}

const device_facts& likely_best(const team& workers) {
    const auto speed = [](const worker& each) { return expected_speed(each.state()->facts()); };
    return std::ranges::max_element(workers, {}, speed)->state()->facts();
}

bool is_far_slower(const device_facts& device, const device_facts& best) {
    return expected_speed(device) < least_comparable_speed * expected_speed(best);
}

team_builds::team_builds(const team& workers, const kernel& code, grid_cut cut)
    : has_weights_(!workers.weights().empty()), code_(code), cut_(cut) {
    members_.reserve(workers.size());
    const device_facts& best = likely_best(workers);
    for (const yoke::worker& member : workers) {
        const bool has_weight = has_weights_ && workers.weights()[size()] > 0;
        members_.push_back({worker_pin(member), !has_weight && is_far_slower(member.state()->facts(), best)});
    }
}

void team_builds::begin_on(std::size_t index, build_thread where) {
    member_build& each = members_[index];
    if (!each.build.slot) each.build = each.pin->user_kernel(code_, cut_, where);
}

void team_builds::begin_all() {
    for (std::size_t i = 0; i < size(); ++i)
        begin_on(i, size() == 1 ? build_thread::this_one : build_thread::background);
}

void team_builds::build_on_any() {
    build_without_reserves(&team_builds::wait_for_a_success);
}

void team_builds::build_for_a_split() {
    build_without_reserves(has_weights_ ? &team_builds::wait_for_all : &team_builds::wait_for_a_success);
}

void team_builds::build_without_reserves(void (team_builds::*wait)() const) {
    const bool is_one = std::ranges::count(members_, false, &member_build::is_reserve) == 1;
    for (std::size_t i = 0; i < size(); ++i)
        if (!is_reserve(i)) begin_on(i, is_one ? build_thread::this_one : build_thread::background);
    (this->*wait)();
    if (std::ranges::any_of(members_, &member_build::has_kernel)) return;
    begin_all();
    (this->*wait)();
}

bool team_builds::is_waiting(std::size_t index) const {
    const member_build& each = members_[index];
    return !each.is_taken && each.build.slot && each.build.slot->has_ended();
}

bool team_builds::wait_for_any() const {
    const auto is_to_come = [](const member_build& each) { return !each.is_taken && each.build.slot; };
    if (std::ranges::none_of(members_, is_to_come)) return false;
    wait_for_builds([&] {
        return std::ranges::any_of(members_, [&](const member_build& each) {
            return is_to_come(each) && each.build.slot->has_ended();
        });
    });
    return true;
}

bool team_builds::have_all_ended() const {
    return std::ranges::all_of(
        members_, [](const member_build& each) { return !each.build.slot || each.build.slot->has_ended(); });
}

void team_builds::wait_for_all() const {
    wait_for_builds([&] { return have_all_ended(); });
}

void team_builds::wait_for_a_success() const {
    wait_for_builds(
        [&] { return have_all_ended() || std::ranges::any_of(members_, &member_build::has_kernel); });
}

loaded_kernel* team_builds::take(std::size_t index) {
    members_[index].is_taken = true;
    try {
        return &members_[index].build.slot->get();
    } catch (const no_device&) {
        leave_out(index, stage::starting, std::current_exception());
    } catch (const error&) {
        leave_out(index, stage::building, std::current_exception());
    }
    return nullptr;
}

std::vector<kernel_on_device> team_builds::ready() const {
    std::vector<kernel_on_device> builds;
    for (const member_build& each : members_)
        if (each.has_kernel()) builds.push_back({each.build.slot->get().built, each.pin->facts()});
    return builds;
}

std::vector<kernel_on_device> team_builds::ready(std::span<const std::size_t> order) const {
    std::vector<kernel_on_device> builds;
    for (const std::size_t index : order)
        if (const member_build& each = members_[index]; each.has_kernel())
            builds.push_back({each.build.slot->get().built, each.pin->facts()});
    return builds;
}

std::vector<kernel_on_device> team_builds::ready_or_fail() {
    std::vector<kernel_on_device> builds = ready();
    if (!builds.empty()) return builds;
    for (std::size_t i = 0; i < size(); ++i) take(i);
    fail_for_all();
}

void team_builds::leave_out(std::size_t index, stage reached, std::exception_ptr reason) {
    member_build& each = members_[index];
    if (each.reason) return;
    if (logs(log_topic::schedule))
        log(log_topic::schedule, "{} goes on without '{}': {}", code_.name(), each.pin->facts().name,
            message_of(reason));
    each.reached = reached;
    each.reason = std::move(reason);
}

void team_builds::fail_for_all() const {
    const auto weight = [](const member_build& each) {
        return std::pair(each.reason != nullptr, each.reached);
    };
    std::rethrow_exception(std::ranges::max_element(members_, {}, weight)->reason);
}

run_report::share team_builds::share_of(std::size_t index, std::size_t items, std::size_t chunks,
                                        std::string note) const {
    const member_build& each = members_[index];
    if (each.reason)
        note =
            fmt::format("{}: {}", each.reached == stage::running ? "left its work to the others" : "left out",
                        message_of(each.reason));
    else if (each.build.slot && !each.is_taken)
        note = "was still starting or building";
    return {each.pin->id(), each.pin->facts().name, items, chunks, 0, std::move(note)};
}

run_report::build_counts team_builds::build_counts() const {
    run_report::build_counts counts;
    for (const member_build& each : members_) {
        if (!each.has_kernel()) continue;
        const bool is_own = each.build.is_new || each.build.slot->takes_credit();
        const bool was_compiled = is_own && !each.build.slot->get().built.from_cache;
        ++(was_compiled ? counts.compiled : counts.cached);
    }
    return counts;
}

void team_builds::pass_on_build_counts() const {
    for (const member_build& each : members_)
        if (each.build.is_new) each.build.slot->await_credit();
}

} // namespace yoke::detail

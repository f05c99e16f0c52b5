#include "launch/muster.hpp"

#include "base/fail.hpp"
#include "base/log.hpp"

#include <functional>
#include <numeric>

namespace yoke::detail {

std::vector<std::size_t> order_of_preference(const team& workers) {
    std::vector<std::size_t> order(workers.size());
    std::iota(order.begin(), order.end(), 0);
    if (!workers.weights().empty())
        std::ranges::stable_sort(order, std::greater(),
                                 [&](std::size_t worker) { return workers.weights()[worker]; });
    return order;
}

muster::muster(const team& workers, const kernel& code, unsigned rank) : code_(code), rank_(rank) {
    recruits_.reserve(workers.size());
    for (const yoke::worker& member : workers) recruits_.push_back({worker_pin(member)});
}

void muster::call_up(std::size_t index, build_thread where) {
    recruit& each = recruits_[index];
    if (!each.build.slot) each.build = each.pin->user_kernel(code_, rank_, where);
}

void muster::call_up_all() {
    for (std::size_t i = 0; i < size(); ++i)
        call_up(i, size() == 1 ? build_thread::this_one : build_thread::background);
}

void muster::call_up_for_a_split(bool has_fixed_shares) {
    call_up_all();
    if (has_fixed_shares)
        wait_for_all();
    else
        wait_for_a_success();
}

bool muster::is_waiting(std::size_t index) const {
    const recruit& each = recruits_[index];
    return !each.is_taken && each.build.slot && each.build.slot->has_ended();
}

bool muster::wait_for_any() const {
    const auto is_to_come = [](const recruit& each) { return !each.is_taken && each.build.slot; };
    if (std::ranges::none_of(recruits_, is_to_come)) return false;
    wait_for_builds([&] {
        return std::ranges::any_of(
            recruits_, [&](const recruit& each) { return is_to_come(each) && each.build.slot->has_ended(); });
    });
    return true;
}

bool muster::have_all_ended() const {
    return std::ranges::all_of(
        recruits_, [](const recruit& each) { return !each.build.slot || each.build.slot->has_ended(); });
}

void muster::wait_for_all() const {
    wait_for_builds([&] { return have_all_ended(); });
}

void muster::wait_for_a_success() const {
    wait_for_builds([&] { return have_all_ended() || std::ranges::any_of(recruits_, &recruit::has_kernel); });
}

loaded_kernel* muster::take(std::size_t index) {
    recruits_[index].is_taken = true;
    try {
        return &recruits_[index].build.slot->get();
    } catch (const no_device&) {
        leave_out(index, stage::starting, std::current_exception());
    } catch (const error&) {
        leave_out(index, stage::building, std::current_exception());
    }
    return nullptr;
}

std::vector<kernel_on_device> muster::ready() const {
    std::vector<kernel_on_device> builds;
    for (const recruit& each : recruits_)
        if (each.has_kernel()) builds.push_back({each.build.slot->get().built, each.pin->facts()});
    return builds;
}

std::vector<kernel_on_device> muster::ready_or_fail() {
    std::vector<kernel_on_device> builds = ready();
    if (!builds.empty()) return builds;
    for (std::size_t i = 0; i < size(); ++i) take(i);
    fail_for_all();
}

void muster::leave_out(std::size_t index, stage reached, std::exception_ptr reason) {
    recruit& each = recruits_[index];
    if (each.reason) return;
    if (logs(log_topic::schedule))
        log(log_topic::schedule, "{} goes on without '{}': {}", code_.name(), each.pin->facts().name,
            message_of(reason));
    each.reached = reached;
    each.reason = std::move(reason);
}

void muster::fail_for_all() const {
    const auto weight = [](const recruit& each) { return std::pair(each.reason != nullptr, each.reached); };
    std::rethrow_exception(std::ranges::max_element(recruits_, {}, weight)->reason);
}

run_report::share muster::share_of(std::size_t index, std::size_t items, std::size_t chunks,
                                   std::string note) const {
    const recruit& each = recruits_[index];
    if (each.reason)
        note =
            fmt::format("{}: {}", each.reached == stage::running ? "left its work to the others" : "left out",
                        message_of(each.reason));
    else if (each.build.slot && !each.is_taken)
        note = "was still starting or building";
    return {each.pin->id(), each.pin->facts().name, items, chunks, 0, std::move(note)};
}

run_report::build_counts muster::build_counts() const {
    run_report::build_counts counts;
    for (const recruit& each : recruits_) {
        if (!each.has_kernel()) continue;
        const bool is_own = each.build.is_new || each.build.slot->takes_credit();
        const bool was_compiled = is_own && !each.build.slot->get().built.from_cache;
        ++(was_compiled ? counts.compiled : counts.cached);
    }
    return counts;
}

void muster::pass_on_build_counts() const {
    for (const recruit& each : recruits_)
        if (each.build.is_new) each.build.slot->await_credit();
}

} // namespace yoke::detail

#include "schedule/balancer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

namespace yoke::detail {
namespace {

constexpr std::size_t launches_without_a_wait = 16;
constexpr std::size_t most_kinds = 64;

/// A rest lasts this long at least, and this many launches.
constexpr seconds shortest_pause = 0.25;
constexpr std::size_t least_launches_at_rest = 8;

/// As parts of the loop's time: the promise that begins a search, the one that keeps it going, and one so
/// large that a single launch is believed.
constexpr double gain_to_begin = 0.05;
constexpr double gain_to_go_on = 0.02;
constexpr double evident_gain = 0.05;

/// A search has gained if it is this much faster than where it began. It stays where it ends, unless an
/// earlier place was the second part faster.
constexpr double gain_to_stay = 0.03;
constexpr double gain_to_turn_back = 0.06;
constexpr int most_moves = 8;

/// A share under this part of the largest costs more in launches and halos than it brings. A worker that has
/// one may only have met the hardest work, so it keeps a smaller one still.
constexpr double least_share_to_join = 0.04;
constexpr double least_share_to_stay = 0.004;

/// What a launch costs more on several workers than on one.
constexpr seconds cost_of_company = 100e-6;

/// What a driver may take to compile at a worker's first launch, and the launches that may repay it at least.
constexpr seconds cost_of_joining = 0.05;
constexpr std::size_t least_launches_to_come = 128;

/// Bytes a second between workers, and how many times over a move must repay them: it may be corrected and
/// undone.
constexpr double moving_rate = 2e9;
constexpr double margin_for_moving = 8;

double sum_of(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
}

std::size_t count_above_zero(const std::vector<double>& values) {
    return static_cast<std::size_t>(std::ranges::count_if(values, [](double value) { return value > 0; }));
}

} // namespace

balancer::balancer(std::vector<double> expected, std::function<void(const std::string&)> tell)
    : expected_(std::move(expected)), speeds_(expected_), tell_(std::move(tell)) {}

std::optional<std::uint64_t> balancer::begin_launch(std::uint64_t kind, seconds now) {
    const bool is_new = kinds_.size() < most_kinds && std::ranges::count(kinds_, kind) == 0;
    if (is_new) kinds_.push_back(kind);
    if (launches_++ == 0) return std::nullopt; // it may be no loop
    if (phase_ == phase::resting &&
        (is_new || (in_round_ >= least_launches_at_rest && now >= rests_until_))) {
        enter(phase::watching);
        is_urgent_ = is_new;
    }
    const bool is_wanted = in_round_++ < loop_timing::most_launches || phase_ == phase::preparing;
    return is_wanted && phase_ != phase::resting ? std::optional(round_) : std::nullopt;
}

void balancer::record(std::uint64_t round, const launch_timing& launch) {
    if (round != round_ || phase_ == phase::preparing) return;
    if (launch.shares.empty()) return enter(phase_);
    assert(launch.shares.size() == expected_.size());
    timing_.add(launch);
    if (timing_.is_empty()) {
        if (timing_.is_complete()) rest(launch.end);
    } else if (phase_ == phase::searching) {
        go_on_searching(launch.end);
    } else if (timing_.is_complete()) {
        consider(launch.end);
    }
}

bool balancer::should_wait(std::size_t outstanding) const {
    if (launches_ < launches_without_a_wait || phase_ == phase::resting) return false;
    // Just after a move one timing may call for the next. At other times the devices keep a launch in hand.
    if (phase_ == phase::searching) return outstanding > (timing_.is_empty() ? 0 : 1);
    return outstanding > 1 &&
           (phase_ == phase::preparing || (is_urgent_ && in_round_ >= loop_timing::most_launches));
}

void balancer::go_ahead(seconds now) {
    assert(phase_ == phase::preparing);
    const std::optional<outlook> move = worthwhile_move(gain_to_begin); // some may have been excluded
    if (!move) return rest(now);
    search_ = {.start = now, .moves_left = move->is_retreat ? 1 : most_moves, .best = timing_};
    move_toward(move->shares);
}

void balancer::exclude(std::size_t worker) {
    expected_[worker] = speeds_[worker] = 0;
    if (weights_.empty() || weights_[worker] == 0) return;
    weights_[worker] = 0;
    if (sum_of(weights_) == 0) weights_.clear();
    enter(phase::watching);
}

void balancer::give_up(seconds now) {
    weights_.clear();
    last_pause_ = 4 * std::max(last_pause_, shortest_pause);
    rest(now + last_pause_);
}

void balancer::enter(phase next) {
    phase_ = next;
    ++round_;
    in_round_ = 0;
    proposal_.clear();
    if (next != phase::preparing) timing_ = {};
}

void balancer::rest(seconds from) {
    rests_until_ = from + shortest_pause;
    enter(phase::resting);
}

void balancer::consider(seconds now) {
    learn_speeds();
    const double noise = timing_.period_over(timing_, loop_timing::figure::fastest) - 1;
    if (std::optional<outlook> move = worthwhile_move(gain_to_begin + std::min(2 * noise, 0.1))) {
        report("worth trying", move->shares);
        enter(phase::preparing);
        proposal_ = std::move(move->shares);
        return;
    }
    report("no move would pay", {});
    // What made a worker too slow may pass.
    for (std::size_t worker = 0; worker < speeds_.size(); ++worker)
        if (timing_.shares()[worker] == 0)
            speeds_[worker] = std::min(expected_[worker], 1.25 * speeds_[worker]);
    rest(now);
}

void balancer::go_on_searching(seconds now) {
    using enum loop_timing::figure;
    const bool is_complete = timing_.is_complete();
    if (!is_complete && !timing_.covers(search_.best)) return;
    learn_speeds();

    if (is_complete && (search_.has_gained ? timing_.period_over(search_.best, median) < 1
                                           : timing_.period_over(search_.best, fastest) < 1 - gain_to_stay)) {
        search_.best = timing_;
        search_.has_gained = true;
    }
    const std::optional<outlook> move = worthwhile_move(is_complete ? gain_to_go_on : evident_gain);
    const bool promises_a_best =
        move && !move->is_retreat && search_.moves_left > 0 &&
        timing_.period_over(search_.best, median) * (1 - move->gain / timing_.period()) <
            1 - gain_to_go_on / 2;
    if (promises_a_best)
        move_toward(move->shares);
    else if (is_complete)
        end_search(now);
}

void balancer::end_search(seconds now) {
    has_gone_back_ = !search_.has_gained;
    const seconds spent = std::abs(now - search_.start);
    last_pause_ = has_gone_back_ ? std::clamp(4 * last_pause_, 8 * spent, 512 * spent) : 0;
    if (has_gone_back_ ||
        timing_.period_over(search_.best, loop_timing::figure::median) > 1 + gain_to_turn_back) {
        std::vector<double> earlier = search_.best.shares();
        for (std::size_t worker = 0; worker < earlier.size(); ++worker)
            if (expected_[worker] == 0) earlier[worker] = 0;
        if (sum_of(earlier) > 0) weights_ = std::move(earlier);
        report("no faster, so back to", weights_);
    } else {
        report("settled", {});
    }
    rest(now + last_pause_);
}

/// Corrects the speeds of the workers that have a share. The one that did best is taken to have done as
/// expected.
void balancer::learn_speeds() {
    const std::vector<double>& shares = timing_.shares();
    std::vector<double> rates(shares.size());
    double unit = 0;
    for (std::size_t worker = 0; worker < shares.size(); ++worker) {
        if (shares[worker] == 0 || expected_[worker] == 0) continue;
        rates[worker] = shares[worker] / std::max(timing_.busy(worker), 1e-9);
        unit = std::max(unit, rates[worker] / expected_[worker]);
    }
    for (std::size_t worker = 0; worker < shares.size(); ++worker)
        if (rates[worker] > 0) speeds_[worker] = rates[worker] / unit;
}

/// Shares that promise to save that part of the loop's time, and to repay the move.
std::optional<balancer::outlook> balancer::worthwhile_move(double least_gain) const {
    const std::vector<double>& shares = timing_.shares();
    seconds longest = 0;
    double work = 0; // of a launch: a speed times a time
    for (std::size_t worker = 0; worker < shares.size(); ++worker) {
        if (shares[worker] == 0) continue;
        longest = std::max(longest, timing_.busy(worker));
        work = std::max(work, speeds_[worker] * timing_.busy(worker) / shares[worker]);
    }
    if (work == 0) return std::nullopt;

    const double fastest = std::ranges::max(speeds_);
    outlook balanced{speeds_};
    for (std::size_t worker = 0; worker < shares.size(); ++worker)
        if (speeds_[worker] < fastest * (shares[worker] > 0 ? least_share_to_stay : least_share_to_join))
            balanced.shares[worker] = 0;
    const double total = sum_of(balanced.shares);
    for (double& share : balanced.shares) share /= total;
    const bool is_alone = count_above_zero(shares) == 1;
    balanced.gain = longest - work / total - (is_alone ? cost_of_company : 0);

    // Company may cost more in waiting than it saves in work.
    outlook alone{std::vector<double>(shares.size()), timing_.period() - work / fastest, true};
    alone.shares[static_cast<std::size_t>(std::ranges::find(speeds_, fastest) - speeds_.begin())] = 1;
    if (is_alone) alone.gain = 0;

    for (const outlook* const move : {&balanced, &alone})
        if (move->gain >= least_gain * std::max(longest, timing_.period()) && pays(*move)) return *move;
    return std::nullopt;
}

/// A loop is taken to go on for as many launches again as it has had.
bool balancer::pays(const outlook& move) const {
    const std::vector<double>& shares = timing_.shares();
    double moved = 0;
    bool has_newcomer = false;
    for (std::size_t worker = 0; worker < shares.size(); ++worker) {
        moved += std::max(move.shares[worker] - shares[worker], 0.0);
        has_newcomer = has_newcomer || (shares[worker] == 0 && move.shares[worker] > 0);
    }
    const auto saved_in = [&](std::size_t least) {
        return move.gain * static_cast<double>(std::max(launches_, least));
    };
    return saved_in(launches_without_a_wait) >
               margin_for_moving * moved * static_cast<double>(timing_.bytes()) / moving_rate &&
           saved_in(least_launches_to_come) > (has_newcomer ? cost_of_joining : cost_of_joining / 10);
}

/// Where work is uneven, going all the way overshoots or falls short. How the advice changed over the last
/// move tells by how much, as in the secant method.
void balancer::move_toward(const std::vector<double>& shares) {
    const std::vector<double> from = timing_.shares();
    std::vector<double> advice(shares.size());
    double moved = 0;
    double answered = 0;
    for (std::size_t worker = 0; worker < shares.size(); ++worker) {
        advice[worker] = shares[worker] - from[worker];
        if (search_.last_shares.empty()) continue;
        const double step = from[worker] - search_.last_shares[worker];
        moved += step * step;
        answered += step * (search_.last_advice[worker] - advice[worker]);
    }
    const double stride = answered > 0 ? std::clamp(moved / answered, 0.15, 1.0) : 1;
    weights_ = shares;
    for (std::size_t worker = 0; worker < shares.size(); ++worker)
        if (shares[worker] > 0) weights_[worker] = from[worker] + stride * advice[worker];
    // The first advice rests on what was expected, and not on what was measured.
    if (phase_ == phase::searching) search_.last_shares = from;
    search_.last_advice = std::move(advice);
    --search_.moves_left;
    report("moving to", weights_);
    enter(phase::searching);
}

void balancer::report(const char* decision, const std::vector<double>& shares) const {
    if (!tell_) return;
    std::string line =
        fmt::format("by launch {}, one takes {:.3f} ms, with", launches_, timing_.period() * 1e3);
    for (std::size_t worker = 0; worker < expected_.size(); ++worker)
        line +=
            fmt::format(" {:.1f}% in {:.3f} ms,", 100 * timing_.shares()[worker], timing_.busy(worker) * 1e3);
    line.back() = ':';
    line += fmt::format(" {}", decision);
    for (const double share : shares) line += fmt::format(" {:.1f}%", 100 * share / sum_of(shares));
    tell_(line);
}

} // namespace yoke::detail

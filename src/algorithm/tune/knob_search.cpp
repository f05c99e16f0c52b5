#include "algorithm/tune/knob_search.hpp"

#include "algorithm/device/kept_tuning.hpp"
#include "algorithm/tune/paired_times.hpp"
#include "base/fail.hpp"
#include "base/helper_threads.hpp"
#include "os/machine.hpp"

#include <atomic>
#include <set>

namespace yoke::detail {
namespace {

constexpr int search_rounds = 5;
constexpr int confirming_rounds = 17;
constexpr double least_gain = 0.02; ///< Beyond the noise, to be kept.
constexpr double usual_loss = 0.02; ///< That is borne elsewhere for it; or the noise, up to the next number.
constexpr double greatest_loss = 0.05;
constexpr double hopeless_loss = 0.5; ///< After two rounds, it ends a candidate's timing.

/// Less than a group takes, and a few groups with ragged ends.
constexpr std::size_t awkward_sizes[] = {3, 1001, 5003, 70'001};

struct out_of_time {};

class knob_search {
public:
    knob_search(const knob_group& group, const knob_search_setting& setting)
        : group_(group), setting_(setting), start_(setting.form.numbers), result_{group.name} {}

    tuned_group run() {
        try {
            const tuning_trial as_before(&start_);
            add_calls(group_.searched);
            walk();
            confirm_best();
        } catch (const out_of_time&) {
            result_.ran_out_of_time = true;
        } catch (const error& failure) {
            result_.failure = failure.what();
            settle();
        }
        return result_;
    }

private:
    static bool has_passed(std::chrono::steady_clock::time_point time) {
        return std::chrono::steady_clock::now() >= time;
    }

    /// Takes the news of failed commands, so that they spoil nothing later.
    void settle() const {
        (void)failure_of([&] { setting_.small.alone[0].wait(); });
    }

    double seconds_with(const tuning& numbers, const timed_call& call) const {
        if (has_passed(setting_.end)) throw out_of_time{};
        const tuning_trial tried(&numbers);
        return call.run();
    }

    void check(const tuning& numbers, const timed_call& call) const {
        seconds_with(numbers, call);
        if (!call.is_right()) fail<error>("{} of {} elements gives a wrong result", call.name, call.elements);
    }

    void add_calls(const std::vector<workload>& kinds) {
        for (const workload make : kinds)
            for (const workload_input* const input : {&setting_.small, &setting_.large})
                check(start_, calls_.emplace_back(make(*input)));
    }

    /// Returns whether `step` did, and else notes why the candidate is dropped.
    template <class Step>
    bool survives(const tuning& candidate, const Step& step) {
        try {
            step();
            return true;
        } catch (const error& failure) {
            result_.dropped.push_back({changes_between(start_, candidate), failure.what()});
            settle();
            return false;
        }
    }

    /// Failures count only later, where one candidate's cannot spoil another's commands.
    void build_side_by_side(const std::vector<tuning>& candidates) const {
        std::atomic<std::size_t> next = 0;
        run_side_by_side(std::min(candidates.size(), usable_cores()), [&](std::size_t /*thread*/) {
            for (std::size_t i = next++; i < candidates.size(); i = next++)
                for (const workload make : group_.searched)
                    (void)failure_of([&] { seconds_with(candidates[i], make(setting_.small)); });
        });
        settle();
    }

    /// The median of as many runs as take a millisecond.
    double typical_seconds(const tuning& numbers, const timed_call& call) const {
        std::vector<double> runs;
        double total = 0;
        while (total < 1e-3 && runs.size() < 15) total += runs.emplace_back(seconds_with(numbers, call));
        std::ranges::sort(runs);
        return runs[runs.size() / 2];
    }

    paired_times compare(const tuning& old, const tuning& candidate, const timed_call& call,
                         int rounds) const {
        paired_times times;
        for (int round = 0; round < rounds && (round < 2 || times.gain() > -hopeless_loss); ++round) {
            const bool is_old_first = round % 2 == 0;
            const double first = typical_seconds(is_old_first ? old : candidate, call);
            const double second = typical_seconds(is_old_first ? candidate : old, call);
            is_old_first ? times.add(first, second) : times.add(second, first);
        }
        return times;
    }

    /// The mean gain, in which a loss counts three times, since it would not be kept.
    double score(const tuning& old, const tuning& candidate) const {
        double total = 0;
        for (const timed_call& call : calls_) {
            check(candidate, call);
            const double gain = compare(old, candidate, call, search_rounds).gain();
            total += gain < 0 ? 3 * gain : gain;
        }
        return total / static_cast<double>(calls_.size());
    }

    /// Goes on to the best neighbour, if one is better.
    bool take_step(int length) {
        const tuning here = path_.empty() ? start_ : path_.back();
        std::vector<tuning> candidates = neighbours_of(here, group_, length, setting_.form, setting_.device);
        std::erase_if(candidates, [&](const tuning& each) {
            return !seen_.insert(changes_between(start_, each)).second;
        });
        if (!candidates.empty()) build_side_by_side(candidates);
        const tuning* best = nullptr;
        double best_score = least_gain / 2;
        for (const tuning& candidate : candidates) {
            double own = 0;
            const bool is_sound = survives(candidate, [&] { own = score(here, candidate); });
            ++result_.tried;
            if (!is_sound || own <= best_score) continue;
            best = &candidate;
            best_score = own;
        }
        if (best != nullptr) path_.push_back(*best);
        return best != nullptr;
    }

    void walk() {
        for (int length = 1; length <= 2;) {
            length = take_step(length) ? 1 : length + 1;
            if (has_passed(setting_.last_step)) return;
        }
    }

    enum class verdict { wins, is_level, loses };

    static bool is_loss(const paired_times& times) {
        return times.gain() < -std::clamp(times.noise(), usual_loss, greatest_loss);
    }

    /// Only the calls that were searched for can make a candidate win, but any can make it lose.
    verdict judge(const tuning& candidate, std::vector<tuning_gain>& gains) const {
        gains.clear();
        bool wins = false;
        double total = 0;
        for (const timed_call& call : calls_) {
            check(candidate, call);
            paired_times times = compare(start_, candidate, call, confirming_rounds);
            // Among so many calls, one may well seem to lose by chance.
            if (is_loss(times)) times = compare(start_, candidate, call, 2 * confirming_rounds + 1);
            if (is_loss(times)) return verdict::loses;
            if (gains.size() < 2 * group_.searched.size()) {
                wins = wins || times.gain() - times.noise() > least_gain;
                total += times.gain();
            }
            gains.push_back({call.name, call.elements, times.old_seconds(), times.new_seconds()});
        }
        return wins && total > least_gain ? verdict::wins : verdict::is_level;
    }

    /// It must win twice, since a busy machine's noise comes in bursts.
    verdict confirm(const tuning& candidate) {
        std::vector<tuning_gain> gains;
        for (int attempt = 0; attempt < 2; ++attempt)
            if (const verdict found = judge(candidate, gains); found != verdict::wins) return found;
        for (const std::size_t size : awkward_sizes) {
            const workload_input input(setting_.small.alone, size);
            for (const std::vector<workload>* const kinds : {&group_.searched, &group_.guarded})
                for (const workload make : *kinds) check(candidate, make(input));
        }
        result_.numbers = changes_between(start_, candidate);
        result_.gains = std::move(gains);
        return verdict::wins;
    }

    /// A later step may have gone too far for a guarded call, and then the earlier ones get their turn.
    void confirm_best() {
        if (!path_.empty()) add_calls(group_.guarded);
        for (verdict found = verdict::loses; found == verdict::loses && !path_.empty(); path_.pop_back())
            survives(path_.back(), [&] { found = confirm(path_.back()); });
    }

    const knob_group& group_;
    const knob_search_setting& setting_;
    const tuning start_;
    tuned_group result_;
    std::vector<timed_call> calls_;
    std::vector<tuning> path_; ///< Each was faster than the one before it.
    std::set<std::string> seen_{""};
};

} // namespace

tuned_group search_knobs(const knob_group& group, const knob_search_setting& setting) {
    return knob_search(group, setting).run();
}

} // namespace yoke::detail

#include "schedule/scheduler.hpp"

#include <cmath>

namespace yoke::detail {
namespace {

/// A worker with rivals takes on work for this part of the time that the launch has left, so chunks shrink
/// toward the end, and one that is several times slower than expected still ends in time.
constexpr double part_of_time_left = 1.0 / 6;

/// A chunk that another worker would finish sooner must fit this many times before the others are done.
constexpr double safety_factor = 3;

/// A worker with less than this part of the others' rate needs a wider margin still.
constexpr double small_share = 0.1;

/// For that, the others count as at most this many of the fastest.
constexpr double most_rivals_counted = 4;

/// Workers that together add less than this part to the fastest one's rate cost more than they bring.
constexpr double negligible_share = 0.02;

/// A chunk should last this many latencies, or else too much of its time is overhead.
constexpr double latencies_per_chunk = 4;

/// Longer chunks would keep progress reports, failures and workers that join late waiting.
constexpr seconds longest_chunk = 0.25;

double count_of(const std::vector<index_range>& ranges) {
    double groups = 0;
    for (const index_range& range : ranges) groups += static_cast<double>(range.size());
    return groups;
}

} // namespace

scheduler::scheduler(std::size_t groups, std::size_t workers) : groups_(groups), workers_(workers) {
    if (groups > 0) open_.push_back({0, groups});
}

void scheduler::fix_shares(const std::vector<std::vector<index_range>>& shares) {
    open_.clear();
    for (std::size_t worker = 0; worker < shares.size(); ++worker) {
        workers_[worker].fixed_share.assign(shares[worker].rbegin(), shares[worker].rend());
        std::erase_if(workers_[worker].fixed_share, [](index_range range) { return range.empty(); });
    }
}

void scheduler::reopen(std::size_t groups) {
    const std::size_t first = open_.empty() ? groups_ : open_.back().begin;
    groups_ = first + groups;
    open_.assign(groups > 0 ? 1 : 0, {first, groups_});
}

void scheduler::join(std::size_t worker, const worker_profile& profile) {
    member& joiner = workers_[worker];
    joiner.profile = profile;
    joiner.meter = worker_meter(profile.remembered, profile.latency);
    joiner.active = true;
}

void scheduler::retire(std::size_t worker) {
    member& leaver = workers_[worker];
    leaver.active = false;
    open_.insert(open_.end(), leaver.fixed_share.begin(), leaver.fixed_share.end());
    leaver.fixed_share.clear();
}

std::optional<index_range> scheduler::next_chunk(std::size_t worker, seconds now) {
    member& taker = workers_[worker];
    const bool has_share = !taker.fixed_share.empty();
    backlog& from = has_share ? taker.fixed_share : open_;
    if (!taker.active || from.empty() || taker.meter.chunks_in_flight() >= taker.profile.depth)
        return std::nullopt;

    std::size_t size = std::min(from.back().size(), taker.profile.most_chunk);
    if (!has_share) {
        const double wanted = groups_for(taker, count_of(open_), now);
        if (wanted < 1) return std::nullopt;
        if (wanted < static_cast<double>(size)) size = static_cast<std::size_t>(wanted);
    }
    const index_range chunk{from.back().begin, from.back().begin + size};
    from.back().begin = chunk.end;
    if (from.back().empty()) from.pop_back();
    taker.meter.start(chunk, now);
    taker.has_started = true;
    ++in_flight_;
    return chunk;
}

void scheduler::finish(std::size_t worker, index_range chunk, seconds now) {
    member& finisher = workers_[worker];
    finisher.meter.finish(chunk, now);
    finisher.largest_done = std::max(finisher.largest_done, chunk.size());
    finisher.groups_done += chunk.size();
    done_ += chunk.size();
    --in_flight_;
}

void scheduler::give_back(std::size_t worker, index_range chunk, seconds now) {
    workers_[worker].meter.drop(chunk, now);
    (workers_[worker].active ? workers_[worker].fixed_share : open_).push_back(chunk);
    --in_flight_;
}

bool scheduler::shrink(std::size_t worker, index_range chunk) {
    member& taker = workers_[worker];
    worker_profile& profile = taker.profile;
    if (chunk.size() > 1) {
        profile.most_chunk = std::min(profile.most_chunk, chunk.size() / 2);
        return true;
    }
    const bool had_company = profile.depth > 1 || taker.meter.chunks_in_flight() > 1;
    profile.depth = 1;
    return had_company;
}

seconds scheduler::time_left(seconds now) const {
    const seconds left = time_for_all(count_of(open_), nullptr, now);
    return std::isfinite(left) ? left : 0;
}

std::optional<pace> scheduler::measured(std::size_t worker) const {
    std::optional<pace> result = workers_[worker].meter.measured();
    if (!result ||
        static_cast<double>(workers_[worker].groups_done) > small_share * static_cast<double>(groups_))
        return result;
    // It may have run only easy regions, and would meet the hard ones as the others did.
    for (const member& each : workers_)
        result->slowest = std::min(result->slowest, workers_[worker].meter.fastest() / each.meter.spread());
    return result;
}

/// How many of the `open` groups `taker` should take now; 0 for none.
double scheduler::groups_for(const member& taker, double open, seconds now) const {
    const auto most = static_cast<double>(taker.profile.most_chunk);
    const double least = std::min({static_cast<double>(taker.profile.least_chunk), most, open});
    // The rate of a new worker is learned from real work, in the smallest piece that shows it.
    if (!taker.meter.has_rate()) return taker.meter.chunks_in_flight() == 0 ? least : 0;

    const double size = std::clamp(preferred_size(taker, open, now), least, std::min(most, open));
    // The second condition holds for someone whenever all are idle, so the launch cannot stall.
    if (is_first_to_finish(taker, size, now) || (is_idle() && is_first_to_finish(taker, open, now)))
        return size;

    if (!taker.meter.is_still_probing() && dwarfs_the_rest(fastest())) return 0;
    const double safe = std::min(size, safe_size(taker, open, now));
    const double outweighs_latency = taker.meter.cautious_rate() * taker.profile.latency;
    return safe >= std::max(least, std::min(size, outweighs_latency)) ? safe : 0;
}

/// The most that `taker` can add to its chunks and still, with bad luck, end before the others have done the
/// rest.
double scheduler::safe_size(const member& taker, double open, seconds now) const {
    // The less a worker can add, the less risk it is worth. But in a crowd of equals, each adds little.
    const double rivals = std::min(rate_of_rivals(taker), most_rivals_counted * fastest().meter.rate());
    double boldness = std::min(1.0, taker.meter.rate() / rivals / small_share);
    if (taker.meter.is_still_probing()) boldness = std::max(boldness, least_working_part);
    const double rate = taker.meter.cautious_rate() * boldness / safety_factor;
    return rate * (time_for_all(open, &taker, now) - taker.delay()) - taker.meter.groups_in_flight();
}

double scheduler::preferred_size(const member& taker, double open, seconds now) const {
    const auto is_rival = [&](const member& other) { return &other != &taker && other.active; };
    const bool has_rivals = std::ranges::any_of(workers_, is_rival) && !dwarfs_the_rest(taker);
    const double rate = has_rivals ? taker.meter.typical_rate() : taker.meter.rate();
    const auto depth = static_cast<double>(taker.profile.depth);
    double size = open / depth;
    if (has_rivals) {
        const seconds time_left = time_for_all(open, nullptr, now);
        // A worker that does most of the work cannot be left far behind, whatever its chunk turns out to
        // cost.
        const double lead = (rate - rate_of_rivals(taker)) / (rate + rate_of_rivals(taker));
        size = std::max(taker.meter.cautious_rate() * time_left * part_of_time_left, open * lead / 3) / depth;
    }
    size = std::min(size, rate * longest_chunk);
    // A rate may be out of date, or come from an easy region, so sizes earn their growth.
    if (has_rivals || !taker.profile.remembered)
        size = std::min(size, 2 * static_cast<double>(taker.largest_done));
    const double worthwhile = rate * taker.profile.latency * latencies_per_chunk;
    size = std::max(size, worthwhile);
    return std::ceil(open - size < worthwhile / 2 ? open : size);
}

double scheduler::rate_of_rivals(const member& taker) const {
    double rate = 0;
    for (const member& other : workers_)
        if (other.is_measured_rival_of(taker)) rate += other.meter.rate();
    return rate;
}

const scheduler::member& scheduler::fastest() const {
    return *std::ranges::max_element(workers_, {}, [](const member& each) {
        return each.active && each.meter.has_rate() ? each.meter.rate() : 0;
    });
}

bool scheduler::dwarfs_the_rest(const member& leader) const {
    const auto is_unmeasured = [](const member& each) { return each.active && !each.meter.has_rate(); };
    return leader.active && std::ranges::none_of(workers_, is_unmeasured) &&
           rate_of_rivals(leader) < negligible_share * leader.meter.typical_rate();
}

/// How long the measured workers, less `without`, would take to finish their chunks and the `open` groups.
seconds scheduler::time_for_all(double open, const member* without, seconds now) const {
    // Workers that are busy until after the others have finished add nothing. Each round leaves those out.
    seconds end = std::numeric_limits<seconds>::infinity();
    for (std::size_t round = 0; round < workers_.size(); ++round) {
        double groups = open;
        double rate = 0;
        for (const member& each : workers_) {
            if (&each == without || !each.active || !each.meter.has_rate()) continue;
            const seconds free_at = each.time_until_free(now);
            if (free_at >= end) continue;
            groups += free_at * each.meter.rate();
            rate += each.meter.rate();
        }
        if (rate == 0 || groups / rate >= end) break;
        end = groups / rate;
    }
    return end;
}

bool scheduler::is_first_to_finish(const member& taker, double groups, seconds now) const {
    const seconds own = taker.time_to_finish(groups, now);
    return std::ranges::none_of(workers_, [&](const member& other) {
        return other.is_measured_rival_of(taker) && other.time_to_finish(groups, now) < own;
    });
}

seconds scheduler::member::time_until_free(seconds now) const {
    return delay() + (meter.backlog(now) + count_of(fixed_share)) / meter.rate();
}

/// Recent rates come from different regions of the launch, so workers are compared by their cautious ones.
seconds scheduler::member::time_to_finish(double groups, seconds now) const {
    return time_until_free(now) + groups / meter.cautious_rate();
}

} // namespace yoke::detail

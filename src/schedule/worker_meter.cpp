#include "schedule/worker_meter.hpp"

namespace yoke::detail {
namespace {

/// What is left of earlier chunks' weight in the recent rate when one more finishes.
constexpr double fading = 0.6;

} // namespace

worker_meter::worker_meter(std::optional<pace> remembered, seconds latency)
    : remembered_(remembered), latency_(latency) {}

void worker_meter::start(index_range chunk, seconds now) {
    charge_until(now);
    in_flight_.push_back({chunk});
}

void worker_meter::finish(index_range chunk, seconds now) {
    const auto sharers = static_cast<double>(in_flight_.size());
    const running_chunk done = take_out(chunk, now);
    if (!done.counts || done.charged <= 0) return;
    const seconds working = std::max(done.charged - latency_ / sharers, done.charged * least_working_part);
    const auto groups = static_cast<double>(chunk.size());
    total_ = {total_.groups + groups, total_.time + working};
    recent_ = {recent_.groups * fading + groups, recent_.time * fading + working};
    if (recent_.time < 4 * latency_) return;
    slowest_ = std::min(slowest_.value_or(rate()), rate());
    fastest_ = std::max(fastest_, rate());
}

void worker_meter::drop(index_range chunk, seconds now) {
    take_out(chunk, now);
}

void worker_meter::disregard_chunks_in_flight() {
    for (running_chunk& chunk : in_flight_) chunk.counts = false;
}

double worker_meter::groups_in_flight() const {
    double groups = 0;
    for (const running_chunk& chunk : in_flight_) groups += static_cast<double>(chunk.groups.size());
    return groups;
}

double worker_meter::rate() const {
    return recent_.time > 0 ? recent_.groups / recent_.time : remembered_->mean;
}

double worker_meter::cautious_rate() const {
    return remembered_ ? std::min(rate(), remembered_->slowest) : rate();
}

double worker_meter::backlog(seconds now) const {
    double groups = 0;
    for (const running_chunk& chunk : in_flight_) {
        const seconds charged =
            chunk.charged + (now - charged_until_) / static_cast<double>(in_flight_.size());
        const auto size = static_cast<double>(chunk.groups.size());
        // A chunk that is overdue is taken to need a little longer yet.
        groups += std::max(size - charged * rate(), charged * rate() / 8);
    }
    return groups;
}

std::optional<pace> worker_meter::measured() const {
    if (total_.time <= 0) return std::nullopt;
    const double mean = total_.groups / total_.time;
    return pace{mean, std::min(mean, slowest_.value_or(mean))};
}

void worker_meter::charge_until(seconds now) {
    for (running_chunk& chunk : in_flight_)
        chunk.charged += (now - charged_until_) / static_cast<double>(in_flight_.size());
    charged_until_ = now;
}

worker_meter::running_chunk worker_meter::take_out(index_range chunk, seconds now) {
    charge_until(now);
    const auto found = std::ranges::find(in_flight_, chunk, &running_chunk::groups);
    const running_chunk taken = *found;
    in_flight_.erase(found);
    return taken;
}

} // namespace yoke::detail

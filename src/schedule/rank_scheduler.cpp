#include "schedule/rank_scheduler.hpp"

#include "base/sizes.hpp"
#include "schedule/shares.hpp"

#include <functional>

namespace yoke::detail {
namespace {

/// An order, its answer, and the start and end of a launch on the rank's team, on a machine whose cores are
/// all busy. There a chunk was measured to cost 1.6 ms, against 0.1 ms on an idle one.
constexpr seconds rank_chunk_latency = 2e-3;

/// What rank 0 spends on one chunk. All ranks wait their turn, so the latency grows by this for each.
constexpr seconds dealing_time = 20e-6;

constexpr std::size_t most_ranks_in_a_section = 32;

/// Besides the one that has finished a chunk.
constexpr std::size_t idle_ranks_asked_per_event = 4;

/// The chunks under way reach far beyond the region that their sizes were measured on. So none is more than
/// one of this many parts of an equal share, or of half as many between two ranks.
constexpr std::size_t most_parts_of_a_share = 16;

/// A rank's cores all wait for the last group of a chunk, so chunks come in whole fills if there are enough.
std::size_t grain_for(std::size_t layers, std::span<const std::optional<rank_profile>> ranks) {
    std::size_t grain = layers / ranks.size() / most_parts_of_a_share;
    for (const std::optional<rank_profile>& rank : ranks)
        if (rank) grain = std::min({grain, rank->fill, rank->most_chunk});
    return std::max<std::size_t>(grain, 1);
}

} // namespace

rank_scheduler::rank_scheduler(std::size_t layers, std::span<const std::optional<rank_profile>> ranks,
                               std::span<const double> weights)
    : layers_(layers), has_fixed_shares_(!weights.empty()),
      grain_(has_fixed_shares_ ? 1 : grain_for(layers, ranks)), ranks_(ranks.size()) {
    form_sections(ranks);
    if (has_fixed_shares_) fix_shares(weights);

    std::size_t count = 0;
    for (const section& each : sections_) count += each.idle.size();
    const seconds latency = rank_chunk_latency + static_cast<double>(count) * dealing_time;
    const std::size_t parts = std::min(8 * (count - 1), most_parts_of_a_share) * count;
    const std::size_t ample = has_fixed_shares_ || parts == 0 ? layers : divide_up(layers, parts);
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        if (!ranks[rank]) continue;
        const rank_profile& given = *ranks[rank];
        worker_profile profile{
            .latency = latency + static_cast<double>(given.whole_bytes) / assumed_upload_rate,
            .depth = chunks_per_rank,
            .least_chunk = divide_up(given.fill, grain_),
            .most_chunk = std::min(given.most_chunk, std::max(ample, given.fill)) / grain_};
        if (given.remembered) profile.remembered = given.remembered->scaled(1 / static_cast<double>(grain_));
        sections_[*ranks_[rank].section].plan.join(ranks_[rank].place, profile);
        ranks_[rank].is_cold = !given.remembered;
    }
}

void rank_scheduler::form_sections(std::span<const std::optional<rank_profile>> ranks) {
    std::vector<std::size_t> strongest_first;
    for (std::size_t rank = 0; rank < ranks.size(); ++rank)
        if (ranks[rank]) strongest_first.push_back(rank);
    std::ranges::stable_sort(strongest_first, std::greater(),
                             [&](std::size_t rank) { return ranks[rank]->fill; });
    const std::size_t count = divide_up(strongest_first.size(), most_ranks_in_a_section);
    sections_.assign(count,
                     {scheduler(has_fixed_shares_ ? layers_ : 0, divide_up(strongest_first.size(), count))});
    for (std::size_t i = 0; i < strongest_first.size(); ++i) {
        ranks_[strongest_first[i]] = {i % count, i / count};
        sections_[i % count].idle.push_back(strongest_first[i]);
    }
}

void rank_scheduler::fix_shares(std::span<const double> weights) {
    const std::vector<index_range> shares = shares_by_weight(layers_, weights);
    for (section& each : sections_) {
        std::vector<std::vector<index_range>> by_place;
        by_place.reserve(each.idle.size());
        for (const std::size_t rank : each.idle) by_place.push_back({shares[rank]});
        each.plan.fix_shares(by_place);
    }
}

std::vector<rank_chunk> rank_scheduler::begin(seconds now) {
    std::vector<rank_chunk> chunks;
    for (section& each : sections_) offer_to_idle(each, each.idle.size(), now, chunks);
    return chunks;
}

std::vector<rank_chunk> rank_scheduler::finish(const rank_chunk& chunk, seconds now) {
    rank_state& finisher = ranks_[chunk.rank];
    section& own = sections_[*finisher.section];
    if (finisher.is_cold) own.plan.disregard_chunks_in_flight(finisher.place);
    finisher.is_cold = false;
    const auto dealt = std::ranges::find(finisher.chunks, chunk.layers, &dealt_chunk::layers);
    own.plan.finish(finisher.place, dealt->groups, now);
    finisher.chunks.erase(dealt);
    layers_done_ += chunk.layers.size();

    std::vector<rank_chunk> chunks;
    offer_to_idle(own, idle_ranks_asked_per_event, now, chunks);
    offer(chunk.rank, now, chunks);
    if (own.plan.is_idle()) offer_to_idle(own, own.idle.size(), now, chunks);
    return chunks;
}

std::optional<pace> rank_scheduler::measured(std::size_t rank) const {
    if (!ranks_[rank].section) return std::nullopt;
    const std::optional<pace> groups = sections_[*ranks_[rank].section].plan.measured(ranks_[rank].place);
    return groups ? std::optional(groups->scaled(static_cast<double>(grain_))) : std::nullopt;
}

void rank_scheduler::offer(std::size_t rank, seconds now, std::vector<rank_chunk>& chunks) {
    rank_state& taker = ranks_[rank];
    section& own = sections_[*taker.section];
    for (;;) {
        if (!has_fixed_shares_)
            own.plan.reopen(divide_up(layers_ - layers_dealt_, grain_ * sections_.size()));
        const std::optional<index_range> groups = own.plan.next_chunk(taker.place, now);
        if (!groups) break;
        const index_range next{layers_dealt_, std::min(layers_dealt_ + groups->size() * grain_, layers_)};
        const index_range layers = has_fixed_shares_ ? *groups : next;
        layers_dealt_ += layers.size();
        taker.chunks.push_back({layers, *groups});
        chunks.push_back({rank, layers});
    }
    if (taker.chunks.empty()) own.idle.push_back(rank);
}

void rank_scheduler::offer_to_idle(section& among, std::size_t how_many, seconds now,
                                   std::vector<rank_chunk>& chunks) {
    for (how_many = std::min(how_many, among.idle.size()); how_many > 0; --how_many) {
        const std::size_t rank = among.idle.front();
        among.idle.pop_front();
        offer(rank, now, chunks);
    }
}

} // namespace yoke::detail

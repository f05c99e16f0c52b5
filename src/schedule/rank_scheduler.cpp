#include "schedule/rank_scheduler.hpp"

#include "schedule/shares.hpp"

namespace yoke::detail {
namespace {

/// An order, its answer, and the start of a launch on the rank's team.
constexpr seconds rank_chunk_latency = 500e-6;

/// What rank 0 spends on one chunk. The others wait their turn, so chunks must be longer by this for each.
constexpr seconds dealing_time = 20e-6;

/// A modest rate for uploading whole inputs, in bytes per second.
constexpr double whole_upload_rate = 10e9;

/// Besides the one that has finished a chunk. A rank that declined is asked again when its turn comes.
constexpr std::size_t ranks_asked_per_event = 4;

} // namespace

rank_scheduler::rank_scheduler(std::size_t layers, std::span<const std::optional<rank_profile>> ranks,
                               std::span<const double> weights)
    : layers_(layers), plan_(layers, ranks.size()), is_cold_(ranks.size()) {
    if (!weights.empty()) {
        std::vector<std::vector<index_range>> shares;
        for (const index_range share : shares_by_weight(layers, weights)) shares.push_back({share});
        plan_.fix_shares(shares);
    }
    const seconds latency = rank_chunk_latency + dealing_time * static_cast<double>(ranks.size());
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        if (!ranks[rank]) continue;
        const rank_profile& given = *ranks[rank];
        plan_.join(rank, {.remembered = given.remembered,
                          .latency = latency + static_cast<double>(given.whole_bytes) / whole_upload_rate,
                          .depth = chunks_per_rank,
                          .least_chunk = given.fill,
                          .most_chunk = given.most_chunk});
        is_cold_[rank] = !given.remembered;
    }
}

std::vector<rank_chunk> rank_scheduler::begin(seconds now) {
    std::vector<rank_chunk> chunks;
    offer_to_all(now, chunks);
    return chunks;
}

std::vector<rank_chunk> rank_scheduler::finish(const rank_chunk& chunk, seconds now) {
    if (is_cold_[chunk.rank]) plan_.disregard_chunks_in_flight(chunk.rank);
    is_cold_[chunk.rank] = false;
    plan_.finish(chunk.rank, chunk.layers, now);
    std::vector<rank_chunk> chunks;
    while (offer(chunk.rank, now, chunks)) {
    }
    for (std::size_t asked = 0; asked < std::min(ranks_asked_per_event, is_cold_.size()); ++asked)
        offer(next_asked_++ % is_cold_.size(), now, chunks);
    if (plan_.is_idle()) offer_to_all(now, chunks);
    return chunks;
}

bool rank_scheduler::offer(std::size_t rank, seconds now, std::vector<rank_chunk>& chunks) {
    const std::optional<index_range> layers = plan_.next_chunk(rank, now);
    if (layers) chunks.push_back({rank, *layers});
    return layers.has_value();
}

void rank_scheduler::offer_to_all(seconds now, std::vector<rank_chunk>& chunks) {
    for (std::size_t round = 0; round < chunks_per_rank; ++round)
        for (std::size_t rank = 0; rank < is_cold_.size(); ++rank) offer(rank, now, chunks);
}

} // namespace yoke::detail

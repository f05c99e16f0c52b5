#include "schedule/lineup.hpp"

namespace yoke::detail {
namespace {

/// How much faster a worker may be with the host to itself. It also bounds what a trial can cost.
constexpr double most_gain_from_solitude = 1.5;

std::uint64_t key_of(std::uint64_t team_key, lineup which) {
    return which ? team_key + 1 + *which : team_key;
}

} // namespace

double hoped_rate_alone(const worker_profile& in_company, std::size_t groups, double part_in_use) {
    if (!in_company.remembered) return 0;
    const auto work = static_cast<double>(groups);
    const double rate = in_company.remembered->mean / part_in_use * most_gain_from_solitude;
    return work / (in_company.latency + in_company.setup + work / rate);
}

lineup choose_lineup(const rate_book& book, std::uint64_t key, std::span<const double> hoped) {
    const std::optional<pace> together = book.recall(key);
    if (!together) return std::nullopt;
    lineup best;
    double best_rate = together->mean;
    for (std::size_t worker = 0; worker < hoped.size(); ++worker) {
        const std::optional<pace> alone = book.recall(key_of(key, worker));
        const double rate = alone ? alone->mean : hoped[worker];
        if (rate <= best_rate) continue;
        best = worker;
        best_rate = rate;
    }
    return best;
}

void record_lineup(rate_book& book, std::uint64_t key, std::size_t workers, lineup ran,
                   std::optional<double> rate) {
    if (ran) book.record_idle(key);
    for (std::size_t worker = 0; worker < workers; ++worker)
        if (worker != ran) book.record_idle(key_of(key, worker));
    if (rate) book.record(key_of(key, ran), {*rate, *rate});
}

} // namespace yoke::detail

/// Views, axes, matrix products, FFTs and sparse products, beside whichever peers are found here. The
/// arguments are the longest side, by default 8192 on a GPU and else 2048, and the tables to print, by
/// default all.
#include "shapes/table.hpp"

#include <fmt/core.h>

#include <map>

namespace yoke::bench {
namespace {

void require_close(const std::string& job, const outcome& ours, const outcome& other, double tolerance) {
    double error = ours.samples.size() == other.samples.size() ? 0 : NAN;
    double norm = 0;
    for (std::size_t i = 0; i < ours.samples.size() && i < other.samples.size(); ++i) {
        error += std::norm(ours.samples[i] - other.samples[i]);
        norm += std::norm(other.samples[i]);
    }
    if (!(error <= tolerance * tolerance * norm))
        throw std::runtime_error(
            fmt::format("{}: yoke differs from {} by {:.1e}", job, other.who, std::sqrt(error / norm)));
}

} // namespace

double print_job(const std::string& name, const std::function<outcome()>& ours, const outcomes& peers,
                 double tolerance) {
    const outcome alone = ours();
    std::string together;
    if (team::all().size() > 1) {
        const scoped_team all(team::all());
        const outcome shared = ours();
        require_close(name + " on all devices", shared, alone, tolerance);
        together = fmt::format("{:.2f}", alone.seconds / shared.seconds);
    }
    std::string beside = peers.empty() ? "none was found, so the result is unchecked" : "";
    double fastest = NAN;
    for (const outcome& peer : peers) {
        require_close(name, alone, peer, tolerance);
        beside +=
            fmt::format("{} {:.3f} ms: {:.2f}. ", peer.who, 1e3 * peer.seconds, peer.seconds / alone.seconds);
        fastest = std::fmin(fastest, peer.seconds);
    }
    fmt::print("| {} | {:.3f} | {} | {}|\n", name, 1e3 * alone.seconds, together, beside);
    std::fflush(stdout);
    return fastest / alone.seconds;
}

} // namespace yoke::bench

int main(int count, char** words) try {
    using namespace yoke::bench;
    const std::map<std::string, void (*)(std::size_t)> tables{
        {"views", time_views}, {"matmul", time_products}, {"fft", time_transforms}, {"sparse", time_sparse}};
    const yoke::team best = yoke::team::matching("best");
    const yoke::scoped_team alone(best);
    const std::size_t usual_side = best[0].properties().kind == yoke::device_kind::cpu ? 2048 : 8192;
    const std::size_t side = count > 1 ? std::stoul(words[1]) : usual_side;
    std::vector<std::string> wanted(words + std::min(count, 2), words + count);
    if (wanted.empty()) wanted = {"views", "matmul", "fft", "sparse"};
    fmt::print("| on {} | yoke, ms | speed on all devices | the peer's time, and that over ours "
               "|\n|---|---|---|---|\n",
               best[0].name());
    for (const std::string& name : wanted) {
        if (!tables.contains(name))
            throw std::runtime_error("the tables are views, matmul, fft and sparse, not " + name);
        tables.at(name)(side);
    }
} catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return 1;
}

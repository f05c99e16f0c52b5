#include "base/fail.hpp"
#include "mpi/agreement.hpp"
#include "mpi/cluster_state.hpp"
#include "mpi/messages.hpp"
#include "mpi/own_devices.hpp"
#include "schedule/shares.hpp"

#include <array>
#include <cmath>
#include <utility>

namespace yoke {
namespace detail {
namespace {

std::string name_of_this_host() {
    std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
    int length = 0;
    MPI_Get_processor_name(name.data(), &length);
    return {name.data(), static_cast<std::size_t>(length)};
}

/// Collective. It starts no thread.
std::shared_ptr<cluster_state> new_cluster_state(MPI_Comm ranks) {
    auto state = std::make_shared<cluster_state>(ranks);
    together(state->ranks, "making a cluster", require_leave_for_threads);
    return state;
}

/// Collective.
void introduce_ranks(cluster_state& state) {
    for (const int count : gather_on_all(state.ranks, state.workers ? 1 : 0))
        state.has_device.push_back(count > 0);
    if (std::ranges::count(state.has_device, true) == 0)
        fail<no_device>("none of the cluster's {} ranks has a device", state.ranks.size());
    state.hosts = gather_texts_on_all(state.ranks, name_of_this_host());
    if (state.ranks.rank() == 0) state.rates.resize(state.hosts.size());
}

std::shared_ptr<cluster_state> sharing_out(MPI_Comm ranks, std::optional<std::string_view> selector) {
    auto state = new_cluster_state(ranks);
    state->workers = take_own_devices(state->ranks, selector);
    state->owns_adopted_workers = true;
    introduce_ranks(*state);
    return state;
}

} // namespace

cluster_state::~cluster_state() {
    if (!owns_adopted_workers || !workers) return;
    // A worker that an array still uses stays for the life of the process.
    for (const worker& member : *workers)
        failure_of([&] {
            if (member.properties().adopted) remove(member);
        });
}

std::vector<double> weights_or_equal(const mpi::cluster& ranks) {
    if (!ranks.weights().empty()) return ranks.weights();
    return {ranks.state().has_device.begin(), ranks.state().has_device.end()};
}

} // namespace detail

namespace mpi {

using detail::fail;

cluster::cluster(MPI_Comm ranks) : state_(detail::sharing_out(ranks, std::nullopt)) {}

cluster::cluster(MPI_Comm ranks, std::string_view selector) : state_(detail::sharing_out(ranks, selector)) {}

cluster::cluster(MPI_Comm ranks, std::optional<yoke::team> own) {
    auto state = detail::new_cluster_state(ranks);
    detail::agree(state->ranks, "making a cluster of the ranks' own teams");
    state->workers = std::move(own);
    detail::introduce_ranks(*state);
    state_ = std::move(state);
}

int cluster::rank() const noexcept {
    return state_->ranks.rank();
}

int cluster::size() const noexcept {
    return state_->ranks.size();
}

const std::optional<team>& cluster::team() const noexcept {
    return state_->workers;
}

cluster cluster::with_weights(std::vector<double> weights) const {
    if (weights.size() != state_->has_device.size())
        fail<argument_error>("a cluster of {} takes one weight for each rank, but got {} weights", size(),
                             weights.size());
    for (std::size_t of = 0; of < weights.size(); ++of) {
        if (!std::isfinite(weights[of]) || weights[of] < 0)
            fail<argument_error>("a weight must be finite and not negative, but one is {}", weights[of]);
        if (weights[of] > 0 && !state_->has_device[of])
            fail<argument_error>("rank {} has no device, so its weight must be 0, not {}", of, weights[of]);
    }
    if (std::ranges::max(weights) == 0) fail<argument_error>("at least one weight must be above 0");
    cluster weighted = *this;
    weighted.weights_ = std::move(weights);
    return weighted;
}

const std::vector<double>& cluster::weights() const noexcept {
    return weights_;
}

slice cluster::share(std::size_t count, int of) const {
    if (of < 0 || of >= size()) fail<argument_error>("a cluster of {} has no rank {}", size(), of);
    const detail::index_range part = detail::shares_by_weight(count, detail::weights_or_equal(*this))[of];
    return {part.begin, part.end};
}

void cluster::together(const std::function<void()>& step) const {
    const detail::communicator& ranks = state_->ranks;
    const bool was_in_step = std::exchange(ranks.is_in_step, true);
    const std::exception_ptr failure = detail::failure_of(step);
    ranks.is_in_step = was_in_step;
    detail::agree(ranks, "a step of the application's own", failure);
}

} // namespace mpi
} // namespace yoke

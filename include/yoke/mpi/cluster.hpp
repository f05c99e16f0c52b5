#pragma once

#include "yoke/base/export.hpp"
#include "yoke/team/team.hpp"

#include <cstddef>
#include <functional>
#include <memory>
#include <mpi.h>
#include <optional>
#include <string_view>
#include <vector>

namespace yoke {
namespace detail {
struct cluster_state;
} // namespace detail

namespace mpi {

/// The indices [begin, end) of something that is spread over the ranks.
struct slice {
    std::size_t begin = 0;
    std::size_t end = 0;

    std::size_t size() const noexcept { return end - begin; }
    friend bool operator==(const slice&, const slice&) = default;
};

/// The processes of an MPI communicator, each with a team of its own or with none. This is a handle that is
/// cheap to copy. It works on a duplicate of the communicator, and never initialises or finalises MPI.
///
/// A *collective* call must be made by every rank, in the same order, and by one thread at a time. It returns
/// on all ranks or throws the same error on all. yoke calls MPI only on the calling thread, so
/// `MPI_THREAD_FUNNELED` is enough if that is the main one. It has threads of its own, so making a cluster
/// under `MPI_THREAD_SINGLE` throws `argument_error`.
class YOKE_API cluster {
public:
    /// Collective. The ranks on one machine share out the devices of `team::all()`: each GPU goes to one
    /// rank, and the CPU is divided by cores. A rank may get nothing; if all do, this throws `no_device`.
    explicit cluster(MPI_Comm ranks);

    /// Collective. The ranks on one machine share out the devices that `selector` names, as they do without
    /// one.
    cluster(MPI_Comm ranks, std::string_view selector);

    /// Collective. Each rank brings its own team, or none. Nothing is shared out.
    cluster(MPI_Comm ranks, std::optional<yoke::team> own);

    // No move operations: a handle is never left empty.
    cluster(const cluster&) = default;
    cluster& operator=(const cluster&) = default;

    int rank() const noexcept;
    int size() const noexcept;

    /// This rank's workers; nothing if it has no device. A part of a CPU is an adopted worker, which the last
    /// copy of the cluster removes unless an array still uses it.
    const std::optional<yoke::team>& team() const noexcept;

    /// A cluster of these ranks with fixed shares of every launch and array. Takes one finite weight per
    /// rank, the same on all. A rank with no device must have 0, and some rank more.
    [[nodiscard]] cluster with_weights(std::vector<double> weights) const;

    /// What `with_weights` was given; empty if it was not called.
    const std::vector<double>& weights() const noexcept;

    /// The part of `count` rows that this rank, or rank `of`, should hold. The parts are in rank order, and
    /// follow the weights; without weights they are equal among the ranks that have a device.
    slice share(std::size_t count) const { return share(count, rank()); }
    slice share(std::size_t count, int of) const;

    /// Collective. Calls `step` on this rank. If it throws on any, every rank throws the failure of the
    /// lowest, with "rank N: " before its message. It keeps its class if that is one of yoke's or
    /// `std::bad_alloc`, and else becomes `yoke::error`. A collective call within `step` is refused.
    void together(const std::function<void()>& step) const;

    const detail::cluster_state& state() const noexcept { return *state_; }

    /// Clusters are equal if one is a copy of the other, or they are copies with the same weights.
    friend bool operator==(const cluster&, const cluster&) = default;

private:
    std::shared_ptr<const detail::cluster_state> state_;
    std::vector<double> weights_;
};

} // namespace mpi
} // namespace yoke

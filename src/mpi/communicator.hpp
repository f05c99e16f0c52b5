#pragma once

#include <cstddef>
#include <exception>
#include <mpi.h>
#include <vector>

namespace yoke::detail {

/// A communicator that yoke owns. A failure of MPI itself on it ends the job: ranks that cannot reach each
/// other cannot agree on an error, and would hang. So no call on it needs its result checked.
class communicator {
public:
    /// Collective. Throws `argument_error`, on this rank alone, if MPI or `ranks` cannot be used.
    static communicator duplicate_of(MPI_Comm ranks);

    /// Collective. Those of the ranks that are on this machine, in the same order.
    communicator on_this_machine() const;

    communicator(const communicator&) = delete;
    communicator& operator=(const communicator&) = delete;
    ~communicator();

    MPI_Comm get() const noexcept { return handle_; }
    int rank() const noexcept { return rank_; }
    int size() const noexcept { return size_; }

    /// Set while `cluster::together` runs a step, during which `agree` refuses.
    mutable bool is_in_step = false;

    /// How many agreements have begun.
    mutable std::size_t agreements = 0;

    /// A failure of this rank's that the next agreement throws on all, before any other.
    mutable std::exception_ptr unreported_failure;

    /// For each rank, how many messages it was sent ahead of the agreement that is under way.
    mutable std::vector<std::size_t> early_messages;

    void report_later(const std::exception_ptr& failure) const {
        if (!unreported_failure) unreported_failure = failure;
    }

private:
    explicit communicator(MPI_Comm owned);

    MPI_Comm handle_;
    int rank_ = 0;
    int size_ = 0;
};

/// Throws `argument_error` unless MPI is running and this thread may call it.
void require_usable_mpi();

/// Throws `argument_error` unless MPI allows this process more than one thread.
void require_leave_for_threads();

} // namespace yoke::detail

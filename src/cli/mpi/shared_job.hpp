#pragma once

#include "cli/run/job_data.hpp"
#include "yoke/launch/grid.hpp"

namespace yoke::cli {

/// One rank's side of `yoke run --mpi`.
class shared_job {
public:
    /// Checks what it can with no device and no other rank, and reads the headers of the inputs.
    explicit shared_job(run_call run);

    /// Collective. Rank 0 prints the report, or all throw the same error.
    void perform();

private:
    run_call run_;
    grid items_{0}; ///< Settled once the kernel's parameters are known.
    source text_;
    job_data data_;
};

} // namespace yoke::cli

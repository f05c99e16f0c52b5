#pragma once

#include "yoke/base/export.hpp"
#include "yoke/mpi/cluster.hpp"

#include <memory>
#include <string>

namespace yoke::mpi {

/// A `yoke::trace` of every rank, in one file that rank 0 writes, with all times on rank 0's clock.
class YOKE_API trace {
public:
    /// Collective. Rank 0 treats its `path` as `yoke::trace` does. Throws `argument_error` if that would, or
    /// if some rank cannot write to its folder for temporary files.
    trace(const cluster& ranks, const std::string& path);
    trace(const trace&) = delete;
    trace& operator=(const trace&) = delete;

    /// Sends nothing, since other ranks may not be here. Without `finish`, the file shows only rank 0.
    ~trace();

    /// Collective. Ends the trace and joins the ranks' records. Throws `error` if some could not be written.
    void finish();

private:
    class recording;
    std::unique_ptr<recording> recording_;
};

} // namespace yoke::mpi

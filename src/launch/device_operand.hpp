#pragma once

#include "team/worker_state.hpp"
#include "yoke/launch/argument.hpp"

namespace yoke::detail {

/// The application's own device memory, of which a launch moves nothing. Its kernels come after what is on
/// their workers' streams.
class device_operand {
public:
    virtual ~device_operand() = default;

    /// Why `worker` cannot use the data, as a clause; nothing if it can.
    virtual std::optional<std::string> unreachable_from(worker_state& worker) const = 0;

    /// Why a launch that uses the data in this way must stay in one piece, as a clause; nothing if it need
    /// not.
    virtual std::optional<std::string> why_not_split(const argument_request& use) const = 0;

    /// Sets argument `index` of `function` on `worker` to the start of the data. Called from several threads.
    virtual void bind(worker_state& worker, const ocl::kernel& function, unsigned index) const = 0;

    /// Copies all of the data to the host, for `grid::verify`.
    virtual void copy_to_host(std::byte* destination) const = 0;
};

} // namespace yoke::detail

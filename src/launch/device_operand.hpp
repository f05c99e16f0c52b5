#pragma once

#include "base/index_range.hpp"
#include "team/worker_state.hpp"
#include "yoke/launch/argument.hpp"

namespace yoke::detail {

/// Data of a launch that is on devices already, so that the launch itself moves none of it. A worker finishes
/// what is on its stream before its first chunk.
class device_operand {
public:
    virtual ~device_operand() = default;

    /// Why `worker` cannot use the data, as a clause; nothing if it can.
    virtual std::optional<std::string> unreachable_from(worker_state& worker) const = 0;

    /// Why a launch that uses the data in this way must stay in one piece, as a clause; nothing if it need
    /// not.
    virtual std::optional<std::string> why_not_split(const argument_request& use) const = 0;

    /// Sets argument `index` of `function` for a chunk on `worker` that uses `bytes` of the data. Returns the
    /// byte of the data that the argument points to. Called from several threads.
    virtual std::size_t bind(worker_state& worker, const ocl::kernel& function, unsigned index,
                             index_range bytes) const = 0;

    /// Copies all of the data to the host, for `grid::verify`.
    virtual void copy_to_host(std::byte* destination) const = 0;
};

} // namespace yoke::detail

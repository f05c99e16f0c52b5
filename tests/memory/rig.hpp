#pragma once

#include "fault_layer/faults.hpp"
#include "memory/host_link.hpp"
#include "memory/memory_pool.hpp"
#include "support/expect.hpp"

#include <yoke/base/error.hpp>
#include <yoke/ocl.hpp>

namespace yoke::test {

/// The memory room on the fault layer's first device. Make it after setting limits and disguises.
struct memory_rig {
    ocl::device device = ocl::device::retain(faults::device(0));
    detail::device_facts facts = detail::facts_of(device);
    ocl::context context{device};
    detail::command_stream stream{ocl::queue(context, device), facts};
    detail::memory_pool pool{context, device, facts, stream};
    detail::host_link link{context, device, facts};

    /// Queues a fill of the block's first byte, which waits for `gate` if there is one.
    detail::ticket fill(const detail::pool_block& block, char value, const ocl::event& gate = {},
                        detail::ticket input = {}) {
        return stream.submit(
            input, [&](const ocl::queue& queue) { return queue.fill(block.buffer(), 0, 1, value, gate); });
    }
};

} // namespace yoke::test

#pragma once

#include "support/expect.hpp"

#include <yoke/sycl.hpp>

#include <numeric>

namespace yoke::test {

inline int on_opencl(const sycl::device& device) {
    return device.get_backend() == sycl::backend::opencl ? 1 : -1;
}

enum class order { in_order, out_of_order };

inline sycl::queue opencl_queue(order kind) {
    return kind == order::in_order ? sycl::queue(on_opencl, sycl::property::queue::in_order())
                                   : sycl::queue(on_opencl);
}

#define YOKE_IN_EACH_ORDER(suite)                                                                            \
    INSTANTIATE_TEST_SUITE_P(queue, suite,                                                                   \
                             testing::Values(yoke::test::order::in_order, yoke::test::order::out_of_order),  \
                             [](const auto& kind) { return kind.index == 0 ? "in_order" : "out_of_order"; })

inline std::vector<int> counting(std::size_t size, int start = 0) {
    std::vector<int> values(size);
    std::iota(values.begin(), values.end(), start);
    return values;
}

/// Queues a SYCL kernel that writes `start`, `start + 1` and so on.
inline void count_into(sycl::queue& queue, sycl::buffer<int> buffer, int start = 0) {
    queue.submit([&](sycl::handler& handler) {
        const sycl::accessor out(buffer, handler, sycl::write_only, sycl::no_init);
        handler.parallel_for(buffer.size(), [=](sycl::id<1> i) { out[i] = start + static_cast<int>(i[0]); });
    });
}

/// What a SYCL kernel sees in the buffer.
inline std::vector<int> seen_by_kernel(sycl::queue& queue, sycl::buffer<int> buffer) {
    sycl::buffer<int> copy(buffer.size());
    queue.submit([&](sycl::handler& handler) {
        const sycl::accessor in(buffer, handler, sycl::read_only);
        const sycl::accessor out(copy, handler, sycl::write_only, sycl::no_init);
        handler.parallel_for(buffer.size(), [=](sycl::id<1> i) { out[i] = in[i]; });
    });
    const sycl::host_accessor host(copy, sycl::read_only);
    return {host.begin(), host.end()};
}

} // namespace yoke::test

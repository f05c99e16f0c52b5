#pragma once

#include "launch/kernels.hpp"

namespace yoke::test {

/// An iterated stencil on arrays, beside the same on the host. Its sums wrap round.
struct queued_plate {
    static constexpr std::size_t w = 24;
    static constexpr std::size_t h = 96;
    static constexpr std::size_t row_bytes = w * sizeof(unsigned);

    team workers;
    std::vector<unsigned> host = counting<unsigned>(w * h);
    array<unsigned> now{workers, host};
    array<unsigned> next = now;
    kernel code =
        kernel_from("flow", R"(kernel void flow(global const uint* from, global uint* to, int w, uint k) {
        const int y = get_global_id(1), i = y * w + get_global_id(0);
        to[i] = k + (y > 0 ? from[i - w] : 0) + 3 * from[i] + (y + 1 < get_global_size(1) ? 5 * from[i + w] : 0);
    })");

    queued_run queue_step(unsigned k = 1) {
        return enqueue(workers, code, grid(w, h).local(8, 4), now, next, w, k);
    }

    queued_run steps(unsigned count) {
        queued_run last;
        for (unsigned k = 0; k < count; ++k, std::swap(now, next)) {
            last = queue_step(k);
            const std::vector<unsigned> old = host;
            for (std::size_t i = 0; i < w * h; ++i)
                host[i] = k + (i >= w ? old[i - w] : 0) + 3 * old[i] + (i + w < w * h ? 5 * old[i + w] : 0);
        }
        return last;
    }
};

} // namespace yoke::test

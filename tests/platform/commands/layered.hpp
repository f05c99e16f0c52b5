/// These tests need the fault layer between the platform and the drivers, and each suite a process of its
/// own.
#pragma once

#include "fault_layer/faults.hpp"
#include "platform/client.hpp"

namespace client {

namespace faults = yoke::test::faults;

/// A buffer of counters, to which each launch adds 1.
struct counters {
    explicit counters(session& all, std::size_t size = 256)
        : cl(all), count(size), x(cl.buffer(ints(count, 1))), y(cl.buffer(ints(count))),
          axpy(cl.kernel("axpy")) {
        if (!faults::loaded()) throw std::runtime_error("the fault layer is not loaded");
        set_arguments(axpy, x, y, 1);
    }

    void step(cl_command_queue queue) const { cl.launch(axpy, count, queue); }

    owned<cl_event> step_with_event(cl_command_queue queue) const {
        return event_of(clEnqueueNDRangeKernel, queue, axpy, 1U, nullptr, &count, nullptr, 0U, nullptr);
    }

    session& cl;
    std::size_t count;
    owned<cl_mem> x;
    owned<cl_mem> y;
    owned<cl_kernel> axpy;
};

/// Call it before anything else of OpenCL's.
inline session& on_nvidia() {
    faults::call_at_start([] { faults::pose_as_nvidia(faults::device(0)); });
    return shared();
}

inline cl_int wait_for(cl_event event) {
    return clWaitForEvents(1, &event);
}

struct healer {
    ~healer() { faults::heal(); }
};

} // namespace client

#pragma once

#include "fault_layer/faults.hpp"
#include "support/drivers.hpp"
#include "support/expect.hpp"

#include <algorithm>
#include <future>
#include <thread>

namespace yoke::test {

/// The OpenCL objects of a program that yoke is a guest in.
struct application {
    explicit application(const ocl::device& chosen = pocl_devices().at(0),
                         cl_command_queue_properties properties = 0)
        : device(chosen), context(device), queue(context, device, properties) {}

    ocl::buffer buffer_of(std::vector<int> values, cl_mem_flags access = CL_MEM_READ_WRITE) const {
        return {context, values.size() * sizeof(int), access | CL_MEM_COPY_HOST_PTR, values.data()};
    }

    std::vector<int> contents(const ocl::buffer& memory) const {
        std::vector<int> values(memory.size() / sizeof(int));
        queue.read(memory, 0, memory.size(), values.data()).wait();
        return values;
    }

    ocl::device device;
    ocl::context context;
    ocl::queue queue;
};

/// Holds back commands until a little after `open_soon`. Code that waits for them ends
/// later than that however slow the machine is, and code that does not is caught unless it is very slow.
class late_gate {
public:
    /// It also opens after ten seconds, so that a driver that blocks in an enqueue cannot hang the test.
    explicit late_gate(const ocl::context& context)
        : event_(ocl::event::user(context)), opener_([this, asked = asked_.get_future()] {
              asked.wait_for(std::chrono::seconds(10));
              std::this_thread::sleep_for(std::chrono::milliseconds(100));
              event_.complete();
          }) {}

    const ocl::event& event() const { return event_; }
    void open_soon() { asked_.set_value(); }

private:
    ocl::event event_;
    std::promise<void> asked_;
    std::jthread opener_;
};

/// first, first + step, first + 2 * step, and so on.
inline std::vector<int> steps(std::size_t count, int first = 0, int step = 1) {
    std::vector<int> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = first + static_cast<int>(i) * step;
    return values;
}

/// to[i] = from[i] + step.
inline const kernel& shift_kernel() {
    static const kernel shift(
        source::from_string("kernel void shift(global const int* from, global int* to, int step) {"
                            "    to[get_global_id(0)] = from[get_global_id(0)] + step;"
                            "}"),
        "shift");
    return shift;
}

} // namespace yoke::test

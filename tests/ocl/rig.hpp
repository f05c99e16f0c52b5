#pragma once

#include "support/drivers.hpp"
#include "support/expect.hpp"

#include <algorithm>
#include <numeric>

namespace yoke::test {

inline constexpr const char* rig_source = R"(
kernel void add(global int* values, int step) { values[get_global_id(0)] += step; }
kernel void reverse(global int* values, local int* shared) {
    shared[get_local_id(0)] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = shared[get_local_size(0) - 1 - get_local_id(0)];
}
kernel __attribute__((reqd_work_group_size(4, 2, 1))) void tiled(global int* values) { values[0] = 1; }
)";

/// A context and a queue on one device.
struct device_rig {
    explicit device_rig(const ocl::device& chosen = pocl_devices().at(0))
        : device(chosen), context(device), queue(context, device) {}

    ocl::buffer buffer_of(std::vector<int> values) const {
        return {context, values.size() * sizeof(int), CL_MEM_COPY_HOST_PTR, values.data()};
    }

    std::vector<int> contents(const ocl::buffer& memory) const {
        std::vector<int> values(memory.size() / sizeof(int));
        const ocl::event read = queue.read(memory, 0, memory.size(), values.data());
        try {
            read.wait();
        } catch (const error&) {
            queue.finish(); // the read must not outlive `values`
            throw;
        }
        return values;
    }

    ocl::program program(std::string_view text = rig_source) const {
        ocl::program made = ocl::program::from_source(context, text);
        made.build("-cl-kernel-arg-info");
        return made;
    }

    /// What the kernel `add` of `built` makes of [1, 2] with a step of 10.
    std::vector<int> added_by(const ocl::program& built) const {
        const ocl::buffer values = buffer_of({1, 2});
        const ocl::kernel add(built, "add");
        add.set_args(values, 10);
        queue.launch(add, {2, 1});
        return contents(values);
    }

    ocl::device device;
    ocl::context context;
    ocl::queue queue;
};

/// Tests that run on PoCL and on a second driver. Each begins `if (!start()) return;`.
class on_driver : public testing::TestWithParam<driver> {
protected:
    bool start() {
        const std::vector<ocl::device> devices = devices_for_test(GetParam());
        if (!devices.empty()) rig.emplace(devices.front());
        return rig.has_value();
    }

    std::optional<device_rig> rig;
};

inline std::vector<int> counting(std::size_t count) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

/// A SPIR-V module with the kernel `put(global uint* to) { *to = 42; }`.
inline std::vector<std::uint32_t> spirv_that_puts_42() {
    enum id : std::uint32_t { put = 1, nothing, number, pointer, signature, answer, to, entry, id_bound };
    std::vector<std::uint32_t> words{0x07230203, 0x00010000, 0, id_bound, 0};
    const auto op = [&](std::uint32_t code, std::initializer_list<std::uint32_t> operands) {
        words.push_back(static_cast<std::uint32_t>(operands.size() + 1) << 16 | code);
        words.insert(words.end(), operands);
    };
    op(17, {4});                                  // Capability Addresses
    op(17, {6});                                  // Capability Kernel
    op(14, {2, 2});                               // MemoryModel Physical64 OpenCL
    op(15, {6, put, 'p' | 'u' << 8 | 't' << 16}); // EntryPoint Kernel
    op(19, {nothing});                            // TypeVoid
    op(21, {number, 32, 0});                      // TypeInt
    op(32, {pointer, 5, number});                 // TypePointer CrossWorkgroup
    op(33, {signature, nothing, pointer});        // TypeFunction
    op(43, {number, answer, 42});                 // Constant
    op(54, {nothing, put, 0, signature});         // Function
    op(55, {pointer, to});                        // FunctionParameter
    op(248, {entry});                             // Label
    op(62, {to, answer});                         // Store
    op(253, {});                                  // Return
    op(56, {});                                   // FunctionEnd
    return words;
}

} // namespace yoke::test

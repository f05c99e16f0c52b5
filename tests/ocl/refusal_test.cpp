#include "fault_layer/faults.hpp"
#include "rig.hpp"

namespace yoke::test {
namespace {

/// Expects `action` to be refused with the name of `call` and what it needs, without reaching the driver.
template <class Action>
void expect_refusal(const std::string& call, std::string_view need, const Action& action) {
    EXPECT_TRUE(throws<ocl::unsupported>(action, {call, need}));
    EXPECT_EQ(faults::calls(call), 0U) << call;
}

TEST(optional_call, an_opencl_1_2_device_does_ordinary_work_and_refuses_later_calls_by_name) {
    if (ran_with_faults()) return;
    faults::set_info(faults::device(0), CL_DEVICE_VERSION, "OpenCL 1.2 old");
    const device_rig rig(ocl::device::retain(faults::device(0)));
    const ocl::program program = rig.program();
    EXPECT_EQ(rig.added_by(program), (std::vector{11, 12}));

    const ocl::kernel add(program, "add");
    std::array<int, 2> host{};
    const std::array<const void*, 1> pointers{host.data()};
    const std::vector<std::uint32_t> words = spirv_that_puts_42();
    expect_refusal("clCreateProgramWithIL", "OpenCL 2.1",
                   [&] { ocl::program::from_spirv(rig.context, std::as_bytes(std::span(words))); });
    expect_refusal("clSetKernelArgSVMPointer", "SVM", [&] { add.set_arg(0, host.data()); });
    expect_refusal("clSetKernelExecInfo", "SVM", [&] { add.set_indirect_svm(pointers); });
    expect_refusal("clEnqueueSVMMemcpy", "SVM", [&] { rig.queue.svm_copy(host.data(), &host[1], 4); });
    expect_refusal("clEnqueueSVMMemFill", "SVM", [&] { rig.queue.svm_fill(host.data(), 4, &host[1], 4); });
    expect_refusal("clEnqueueSVMMap", "SVM", [&] { rig.queue.svm_map(host.data(), 4, CL_MAP_READ); });
    expect_refusal("clEnqueueSVMUnmap", "SVM", [&] { rig.queue.svm_unmap(host.data()); });
    expect_refusal("clEnqueueSVMMigrateMem", "OpenCL 2.1", [&] { rig.queue.svm_migrate(host.data(), 4); });
}

TEST(optional_call, a_new_device_refuses_each_feature_that_it_lacks_by_name) {
    if (ran_with_faults()) return;
    const cl_device_id raw = faults::device(0);
    faults::set_info(raw, CL_DEVICE_IMAGE_SUPPORT, cl_bool{CL_FALSE});
    faults::set_info(raw, CL_DEVICE_LINKER_AVAILABLE, cl_bool{CL_FALSE});
    faults::set_info(raw, CL_DEVICE_IL_VERSION, "");
    faults::set_info(raw, CL_DEVICE_PARTITION_PROPERTIES, cl_device_partition_property{0});
    faults::set_info(raw, CL_DEVICE_QUEUE_PROPERTIES, cl_bitfield{CL_QUEUE_PROFILING_ENABLE});
    const ocl::device device = ocl::device::retain(raw);
    const ocl::context context(device);
    const ocl::program text = ocl::program::from_source(context, rig_source);
    const std::vector<std::uint32_t> words = spirv_that_puts_42();

    expect_refusal("clCreateImage", "image", [&] { ocl::image(context, {CL_RGBA, CL_FLOAT}, 4).get(); });
    expect_refusal("clCreateSampler", "image", [&] {
        ocl::sampler(context, ocl::sampler::coordinates::pixels, CL_ADDRESS_NONE, CL_FILTER_NEAREST).get();
    });
    expect_refusal("clCompileProgram", "a linker", [&] { text.compile(); });
    expect_refusal("clLinkProgram", "a linker", [&] { ocl::program::link({text}); });
    expect_refusal("clCreateProgramWithIL", "SPIR-V",
                   [&] { ocl::program::from_spirv(context, std::as_bytes(std::span(words))); });
    expect_refusal("clCreateSubDevices", "equal", [&] { device.partition_equally(1); });
    expect_refusal("clCreateSubDevices", "by counts", [&] { device.partition_by_counts({1}); });
    expect_refusal("clCreateSubDevices", "by affinity",
                   [&] { device.partition_by_affinity(CL_DEVICE_AFFINITY_DOMAIN_NUMA); });
    expect_refusal("clCreateCommandQueue", "out-of-order",
                   [&] { ocl::queue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).get(); });
}

TEST(failed_call, whichever_call_fails_the_job_throws_or_is_right_and_nothing_leaks) {
    if (ran_with_faults()) return;
    const ocl::device device = pocl_devices().at(0);
    for (std::size_t nth = 1; faults::fired() == nth - 1; ++nth) {
        faults::fail_call({.nth = nth});
        try {
            const device_rig rig(device);
            EXPECT_EQ(rig.added_by(rig.program()), (std::vector{11, 12})) << "call " << nth;
        } catch (const ocl::error& failure) {
            EXPECT_EQ(failure.code(), CL_OUT_OF_RESOURCES) << failure.what();
        }
        faults::heal();
        EXPECT_EQ(faults::live_handles(), 0U) << "call " << nth;
    }
    EXPECT_GE(faults::fired(), 10U);
}

} // namespace
} // namespace yoke::test

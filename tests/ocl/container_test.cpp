#include "fault_layer/faults.hpp"
#include "rig.hpp"

#include <latch>
#include <thread>

namespace yoke::test {
namespace {

template <class Job>
void on_eight_threads(const Job& job) {
    std::latch all_ready(8);
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (int i = 0; i < 8; ++i)
        threads.emplace_back([&] {
            all_ready.arrive_and_wait();
            job();
        });
}

template <class Container>
void expect_devices(const Container& container, const std::vector<ocl::device>& expected) {
    EXPECT_EQ(container.devices(), expected);
    ASSERT_EQ(container.device_count(), 3U);
    EXPECT_EQ(container.device_at(2), expected[2]);
    EXPECT_TRUE(throws<argument_error>([&] { container.device_at(5); }, {"index 5", "count is 3"}));
    EXPECT_TRUE(throws<argument_error>([&] { container.device_at(3); }, {"index 3"}));
}

TEST(device_container, platform_context_and_program_answer_alike) {
    const std::vector<ocl::device> devices = pocl_devices();
    const ocl::context context(devices);
    expect_devices(context.platform(), devices);
    expect_devices(context, devices);
    expect_devices(ocl::context::retain(context.get()), devices);
    expect_devices(ocl::program::from_source(context, rig_source), devices);
}

TEST(device_container, the_driver_is_asked_on_first_use_and_once_for_all_copies_and_threads) {
    if (ran_with_faults()) return;
    const ocl::context context(pocl_devices());
    const std::size_t before = faults::calls("clGetContextInfo");
    faults::delay_call("clGetContextInfo", nullptr, std::chrono::milliseconds(20));
    on_eight_threads([&] { EXPECT_EQ(ocl::context(context).device_count(), 3U); });
    EXPECT_EQ(faults::calls("clGetContextInfo") - before, 2U); // one for the size, one for the list
}

TEST(device_container, a_failed_first_use_is_tried_again) {
    if (ran_with_faults()) return;
    const ocl::context context(pocl_devices());
    faults::fail_call({.call = "clGetContextInfo"});
    EXPECT_TRUE(throws<ocl::error>([&] { context.devices(); }, {"CL_OUT_OF_RESOURCES"}));
    EXPECT_EQ(context.device_count(), 3U);
}

TEST(device_container, eight_threads_may_be_the_first_to_discover) {
    if (ran_in_child()) return;
    on_eight_threads([] { EXPECT_EQ(pocl_devices().size(), 3U); });
}

/// PoCL's devices as a CPU, a GPU and a second GPU on another platform.
class device_filter_test : public testing::Test {
protected:
    bool start() {
        if (ran_with_faults()) return false;
        const std::array raw{faults::device(0), faults::device(1), faults::device(2)};
        faults::pose_as_discrete_gpu(raw[1]);
        faults::pose_as_discrete_gpu(raw[2]);
        faults::set_info(raw[1], CL_DEVICE_VENDOR, "Acme Chips");
        faults::set_info(raw[1], CL_DEVICE_NAME, "Roadrunner");
        faults::set_info(raw[1], CL_DEVICE_EXTENSIONS, "cl_khr_fp16  cl_khr_gl_sharing ");
        faults::set_info(raw[1], CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong{1} << 44);
        faults::set_info(raw[2], CL_DEVICE_VERSION, "OpenCL 1.2 old");
        faults::set_info(raw[2], CL_DEVICE_QUEUE_PROPERTIES, cl_bitfield{CL_QUEUE_PROFILING_ENABLE});
        faults::add_platform("Elsewhere", {raw[2]});
        faults::add_platform("Empty");
        for (const cl_device_id each : raw) all.push_back(ocl::device::retain(each));
        return true;
    }

    /// The positions of the devices that `filter` keeps, as digits.
    std::string kept(const ocl::device_filter& filter) const {
        std::string digits;
        for (const ocl::device& each : filter.keep(all))
            digits += std::to_string(std::ranges::find(all, each) - all.begin());
        return digits;
    }

    std::string refusal(const ocl::device_filter& filter, std::size_t position) const {
        return filter.judge(all).at(position).refusal.value_or("kept");
    }

    std::vector<ocl::device> all;
};

TEST_F(device_filter_test, each_filter_keeps_its_devices_and_explains_the_rest) {
    if (!start()) return;
    using namespace ocl::filters;
    const auto expect = [&](const ocl::device_filter& filter, std::string_view digits, std::size_t refused,
                            std::string_view reason) {
        EXPECT_EQ(kept(filter), digits) << filter.description();
        EXPECT_TRUE(mentions(refusal(filter, refused), {reason}));
    };
    expect(type(CL_DEVICE_TYPE_GPU), "12", 0, "CPU, not GPU");
    expect(vendor("aCME"), "1", 0, "without 'aCME'");
    expect(name("runner"), "1", 2, "its name is");
    expect(platform_name("elsewhere"), "2", 0, "Portable");
    expect(extension("cl_khr_gl_sharing"), "1", 0, "lacks the extension cl_khr_gl_sharing");
    expect(gl_sharing(), "1", 2, "OpenGL");
    expect(ocl::filters::version({2, 0}), "01", 2, "OpenCL 1.2, not OpenCL 2.0");
    expect(memory(std::size_t{1} << 44), "1", 0, "less than");
    expect(queue_modes(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE), "01", 2,
           "it lacks out-of-order queues");
    expect(svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER), "01", 2, "it lacks coarse-grained SVM");
    expect(same_platform(), "01", 2, "'Elsewhere'");
    expect(where([&](const ocl::device& each) { return each == all[2]; }, "luck"), "2", 0, "it lacks luck");
    EXPECT_EQ(kept(type(CL_DEVICE_TYPE_ALL)), "012");
    EXPECT_EQ(ocl::devices().size(), 3U);
}

TEST_F(device_filter_test, filters_compose) {
    if (!start()) return;
    using namespace ocl::filters;
    const ocl::device_filter gpu = type(CL_DEVICE_TYPE_GPU);
    EXPECT_EQ(kept(gpu && !vendor("acme")), "2");
    EXPECT_TRUE(mentions(refusal(gpu && !vendor("acme"), 0), {"not GPU"}));
    EXPECT_TRUE(mentions(refusal(gpu && !vendor("acme"), 1), {"excluded", "'acme'"}));
    EXPECT_EQ(kept(!gpu || gl_sharing()), "01");
    EXPECT_TRUE(mentions(refusal(!gpu || gl_sharing(), 2), {"GPU", "OpenGL"}));
    EXPECT_EQ(kept(!(gpu && gl_sharing())), "02");
    EXPECT_EQ(kept(gpu && !gl_sharing() && same_platform()), "2"); // it sees only what is left
    EXPECT_EQ(kept(same_platform() && gpu && !gl_sharing()), "");
    EXPECT_EQ(kept(gpu && !gpu && same_platform()), "");
}

TEST_F(device_filter_test, a_device_that_claims_every_type_is_no_gpu) {
    if (!start()) return;
    faults::set_info(all[0].get(), CL_DEVICE_TYPE,
                     cl_device_type{CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR});
    EXPECT_EQ(kept(ocl::filters::type(CL_DEVICE_TYPE_GPU)), "12");
}

TEST(device_filter, unknown_bits_and_broken_rules_are_errors) {
    using namespace ocl::filters;
    EXPECT_TRUE(throws<argument_error>([] { svm(CL_DEVICE_SVM_ATOMICS | 0x40); }, {"unknown bits 0x40"}));
    EXPECT_TRUE(throws<argument_error>([] { queue_modes(0x100); }, {"unknown bits 0x100"}));
    EXPECT_TRUE(throws<argument_error>([] { type(0x100); }, {"0x100"}));
    EXPECT_TRUE(throws<argument_error>([] { where(nullptr); }, {"no predicate"}));
    const ocl::device_filter erasing("nothing", [](std::vector<ocl::verdict>& all) { all.clear(); });
    EXPECT_TRUE(throws<argument_error>([&] { erasing.keep(pocl_devices()); }, {"0 verdicts for 3"}));
}

} // namespace
} // namespace yoke::test

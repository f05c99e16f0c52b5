#include "fault_layer/faults.hpp"
#include "rig.hpp"
#include "support/scratch_folder.hpp"

#include <set>
#include <unistd.h>
#include <unordered_set>

namespace yoke::test {
namespace {

/// The value semantics of any object, whose references are counted by the query `Count`.
template <cl_uint Count, class Object>
void expect_a_value(const Object& original) {
    const auto references = [&] { return original.template info<Count>(); };
    const cl_uint base = references();
    EXPECT_FALSE(Object());
    EXPECT_EQ(Object::retain(nullptr), Object());
    {
        Object copy = original;
        EXPECT_EQ(references(), base + 1);
        Object& same = copy;
        copy = same;
        copy = std::move(same);
        EXPECT_EQ(copy, original);
        const Object moved = std::move(copy);
        EXPECT_FALSE(same); // NOLINT(bugprone-use-after-move): that a move leaves null is what is tested
        EXPECT_NE(same, moved);
        EXPECT_EQ(references(), base + 1);

        Object retained = Object::retain(original.get());
        EXPECT_EQ(references(), base + 2);
        const Object taken = Object::take(retained.detach());
        EXPECT_FALSE(retained);
        EXPECT_EQ(references(), base + 2);
        EXPECT_EQ((std::unordered_set<Object>{original, taken, Object()}.size()), 2U);
        EXPECT_EQ((std::set<Object>{original, taken, Object()}.size()), 2U);
    }
    EXPECT_EQ(references(), base);
}

TEST(handle, every_kind_of_object_is_a_value_that_leaves_no_reference_behind) {
    if (ran_with_faults()) return;
    {
        const device_rig rig;
        const ocl::program program = rig.program();
        expect_a_value<CL_CONTEXT_REFERENCE_COUNT>(rig.context);
        expect_a_value<CL_QUEUE_REFERENCE_COUNT>(rig.queue);
        expect_a_value<CL_MEM_REFERENCE_COUNT>(rig.buffer_of({1}));
        expect_a_value<CL_MEM_REFERENCE_COUNT>(ocl::image(rig.context, {CL_RGBA, CL_FLOAT}, {2, 2}));
        expect_a_value<CL_SAMPLER_REFERENCE_COUNT>(
            ocl::sampler(rig.context, ocl::sampler::coordinates::pixels, CL_ADDRESS_NONE, CL_FILTER_NEAREST));
        expect_a_value<CL_PROGRAM_REFERENCE_COUNT>(program);
        expect_a_value<CL_KERNEL_REFERENCE_COUNT>(ocl::kernel(program, "add"));
        expect_a_value<CL_EVENT_REFERENCE_COUNT>(ocl::event::user(rig.context));
        EXPECT_GT(faults::live_handles(), 0U);
    }
    EXPECT_EQ(faults::live_handles(), 0U);
}

TEST(handle, queries_have_the_types_of_the_specification) {
    const device_rig rig;
    static_assert(std::same_as<decltype(rig.context.info<CL_CONTEXT_NUM_DEVICES>()), cl_uint>);
    EXPECT_EQ(rig.context.info<CL_CONTEXT_DEVICES>(), std::vector{rig.device.get()});
    EXPECT_EQ(rig.queue.context(), rig.context);
    EXPECT_EQ(rig.queue.device(), rig.device);
    EXPECT_EQ(rig.context.platform().name(), "Portable Computing Language");
    EXPECT_EQ(rig.device.info<CL_DEVICE_MAX_WORK_ITEM_SIZES>().size(), 3U);
    EXPECT_EQ(rig.device.find_info<std::string>(CL_DEVICE_NAME), rig.device.name());
    EXPECT_EQ(rig.device.find_info<cl_uint>(0x7777), std::nullopt);
    EXPECT_TRUE(rig.device.has_extension("cl_khr_byte_addressable_store"));
    EXPECT_FALSE(rig.device.has_extension("cl_khr_byte"));
}

TEST(handle, an_error_names_the_call_the_code_and_the_object) {
    const device_rig rig;
    const ocl::kernel add(rig.program(), "add");
    try {
        add.set_arg(7, 1);
        FAIL() << "nothing was thrown";
    } catch (const ocl::error& failure) {
        EXPECT_EQ(failure.code(), CL_INVALID_ARG_INDEX);
        EXPECT_EQ(failure.call(), "clSetKernelArg");
        EXPECT_FALSE(failure.is_out_of_memory());
        EXPECT_TRUE(
            mentions(failure.what(), {"clSetKernelArg", "CL_INVALID_ARG_INDEX", "argument 7", "'add'"}));
    }
    EXPECT_TRUE(throws<ocl::error>([&] { rig.queue.launch(add, {{6, 5}}); },
                                   {"CL_INVALID_KERNEL_ARGS", "'add'", "6 x 5", rig.device.name()}));
    EXPECT_TRUE(throws<ocl::error>([&] { rig.device.info_as<int>(0x7777); }, {"0x7777", rig.device.name()}));
    EXPECT_EQ(ocl::code_name(-9999), "code -9999");
}

TEST(handle, a_null_object_refuses_to_be_used) {
    EXPECT_TRUE(throws<ocl::error>([] { ocl::platform().name(); }, {"a null platform"}));
    EXPECT_TRUE(throws<ocl::error>([] { ocl::device().name(); }, {"a null device"}));
    EXPECT_TRUE(throws<ocl::error>([] { ocl::buffer(ocl::context(), 4).get(); }, {"a null context"}));
    EXPECT_TRUE(throws<ocl::error>([] { ocl::queue().finish(); }, {"clFinish", "a null queue"}));
    EXPECT_TRUE(throws<ocl::error>([] { ocl::program().build(); }, {"a null program"}));
    EXPECT_TRUE(throws<ocl::error>([] { ocl::kernel().set_arg(0, 1); }, {"a null kernel"}));
    EXPECT_TRUE(throws<argument_error>([] { ocl::context().devices(); }, {"a null context"}));
}

TEST(handle, too_large_a_buffer_is_a_lack_of_memory_but_an_empty_one_is_not) {
    const device_rig rig;
    EXPECT_TRUE(throws<argument_error>([&] { ocl::buffer(rig.context, 0).get(); }, {"not 0"}));
    try {
        ocl::buffer(rig.context, std::size_t{1} << 50).get();
        FAIL() << "nothing was thrown";
    } catch (const ocl::error& failure) {
        EXPECT_TRUE(failure.is_out_of_memory()) << failure.what();
    }
}

TEST(handle, a_static_object_outlives_the_drivers_without_calling_them) {
    if (ran_with_faults()) return;
    struct late_user {
        ocl::queue queue;
        ~late_user() {
            const std::size_t before = faults::calls();
            const bool refused = throws<ocl::error>([&] { ocl::queue(queue).finish(); }, {"exiting"});
            queue = {};
            if (!refused || faults::calls() != before) std::_Exit(3);
        }
    };
    static late_user user; // made before the first handle, so destroyed after the exit handler has run
    user.queue = device_rig().queue;
    EXPECT_TRUE(user.queue.is_in_order());
}

TEST(platforms, are_an_empty_list_with_no_driver) {
    const scratch_folder no_vendors;
    if (ran_in_child({"OCL_ICD_VENDORS=" + no_vendors.path(), "OCL_ICD_FILENAMES"})) return;
    EXPECT_TRUE(ocl::platforms().empty());
    EXPECT_TRUE(ocl::devices().empty());
}

TEST(context, takes_many_devices_and_properties) {
    const std::vector<ocl::device> devices = pocl_devices();
    const auto platform = reinterpret_cast<cl_context_properties>(devices.at(0).platform().get());
    const std::vector<cl_context_properties> closed{CL_CONTEXT_PLATFORM, platform, 0};
    for (const auto& given : {closed, {CL_CONTEXT_PLATFORM, platform}, {}}) {
        const ocl::context context(devices, {.properties = given});
        EXPECT_EQ(context.info<CL_CONTEXT_PROPERTIES>(), closed);
        EXPECT_EQ(context.devices(), devices);
    }
    EXPECT_TRUE(
        throws<argument_error>([&] { ocl::context(devices, {{CL_CONTEXT_PLATFORM}}).get(); }, {"no value"}));
    EXPECT_TRUE(
        throws<argument_error>([] { ocl::context(std::vector<ocl::device>()).get(); }, {"one device"}));
}

TEST(context, refuses_devices_of_two_platforms) {
    if (ran_with_second_platform()) return;
    const std::vector devices{pocl_devices().at(0), second_platform_devices().at(0)};
    EXPECT_TRUE(throws<argument_error>([&] { ocl::context(devices).get(); },
                                       {devices[0].platform().name(), devices[1].platform().name()}));
}

TEST(context, keeps_its_error_callback_exactly_as_long_as_the_driver_keeps_the_context) {
    const ocl::device device = pocl_devices().at(0);
    const auto witness = std::make_shared<int>();
    ocl::context context(device, {.on_error = [witness](std::string_view) {}});
    ocl::buffer keeper(context, 4);
    context = {};
    EXPECT_EQ(witness.use_count(), 2);
    keeper = {};
    EXPECT_EQ(witness.use_count(), 1);
}

TEST(context, passes_the_drivers_reports_to_its_error_callback) {
    const std::string oclgrind = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
    if (access(oclgrind.c_str(), R_OK) != 0) GTEST_SKIP() << "needs Oclgrind, as PoCL reports nothing";
    if (ran_in_child({"OCL_ICD_VENDORS=" + oclgrind})) return;
    std::string heard;
    const ocl::context context(ocl::devices(ocl::filters::name("Oclgrind")).at(0),
                               {.on_error = [&](std::string_view message) { heard += message; }});
    EXPECT_TRUE(throws<ocl::error>([&] { ocl::buffer(context, 4, CL_MEM_COPY_HOST_PTR).get(); }));
    EXPECT_TRUE(mentions(heard, {"clCreateBuffer", "CL_INVALID_HOST_PTR"}));
}

TEST_P(on_driver, a_device_is_cut_equally_and_by_counts_and_the_parts_work) {
    if (!start()) return;
    const cl_uint units = rig->device.info<CL_DEVICE_PARTITION_MAX_SUB_DEVICES>();
    if (units < 2) GTEST_SKIP() << rig->device.name() << " cannot be cut in two";
    EXPECT_FALSE(rig->device.parent());
    EXPECT_EQ(rig->device.partition_equally(1).size(), units);
    const std::vector<ocl::device> parts = rig->device.partition_by_counts({1, units - 1});
    ASSERT_EQ(parts.size(), 2U);
    EXPECT_EQ(parts[1].info<CL_DEVICE_MAX_COMPUTE_UNITS>(), units - 1);
    EXPECT_EQ(parts[1].parent(), rig->device);
    expect_a_value<CL_DEVICE_REFERENCE_COUNT>(parts[1]);
    const device_rig on_part(parts[1]);
    EXPECT_EQ(on_part.added_by(on_part.program()), (std::vector{11, 12}));
    EXPECT_TRUE(throws<argument_error>([&] { rig->device.partition_by_counts({1, 0}); }, {"at least 1"}));
    EXPECT_TRUE(throws<argument_error>([&] { rig->device.partition_equally(0); }, {"at least 1"}));
}

TEST_P(on_driver, a_device_is_cut_by_affinity) {
    if (!start()) return;
    if (!(rig->device.info<CL_DEVICE_PARTITION_AFFINITY_DOMAIN>() & CL_DEVICE_AFFINITY_DOMAIN_NUMA))
        GTEST_SKIP() << rig->device.name() << " has no NUMA domains";
    const std::vector<ocl::device> parts = rig->device.partition_by_affinity(CL_DEVICE_AFFINITY_DOMAIN_NUMA);
    EXPECT_EQ(parts.at(0).parent(), rig->device);
}

} // namespace

INSTANTIATE_TEST_SUITE_P(ocl, on_driver, testing::Values(driver::pocl, driver::second),
                         testing::PrintToStringParamName());

} // namespace yoke::test

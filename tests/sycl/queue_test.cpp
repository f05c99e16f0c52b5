#include "rig.hpp"

#include <thread>

namespace {
bool pretends_level_zero = false;
}

// The linker sends calls of sycl::queue::get_backend here, for machines that have only OpenCL.
// NOLINTBEGIN(readability-identifier-naming): the linker fixes these names
extern "C" sycl::backend __real__ZNK4sycl3_V15queue11get_backendEv(const sycl::queue* queue);
extern "C" sycl::backend __wrap__ZNK4sycl3_V15queue11get_backendEv(const sycl::queue* queue) {
    return pretends_level_zero ? sycl::backend::ext_oneapi_level_zero
                               : __real__ZNK4sycl3_V15queue11get_backendEv(queue);
}
// NOLINTEND(readability-identifier-naming)

namespace {

namespace ocl = yoke::ocl;
using namespace yoke::test;

class adoption : public testing::TestWithParam<order> {};
YOKE_IN_EACH_ORDER(adoption);

ocl::queue native_of(const sycl::queue& queue) {
    return ocl::queue::take(sycl::get_native<sycl::backend::opencl>(queue));
}

/// Passes a buffer from a SYCL kernel through yoke to another.
void expect_round_trip(sycl::queue queue, const yoke::worker& worker) {
    const sycl::buffer<int> buffer(1000);
    count_into(queue, buffer);
    yoke::copy_to_buffer(worker, yoke::copy_from_buffer(worker, buffer) + 5, buffer);
    EXPECT_EQ(seen_by_kernel(queue, buffer), counting(1000, 5));
}

TEST_P(adoption, makes_a_worker_of_that_very_queue) {
    const sycl::queue queue = opencl_queue(GetParam());
    const yoke::worker mine = yoke::adopt(queue);
    EXPECT_EQ(mine.queue(), native_of(queue));
    EXPECT_EQ(mine.queue().is_in_order(), GetParam() == order::in_order);
    EXPECT_TRUE(yoke::sycl_queue(mine) == queue);
    EXPECT_EQ(std::ranges::count(yoke::team::all(), mine), 0);
    EXPECT_EQ(yoke::sum(yoke::array<int>::filled(mine, 1000, 1) + 1), 2000);
    yoke::remove(mine);
}

TEST_P(adoption, ends_only_when_nothing_uses_the_worker_and_leaves_the_queue_working) {
    sycl::queue queue = opencl_queue(GetParam());
    const yoke::worker mine = yoke::adopt(queue);
    const sycl::buffer<int> buffer(10);
    count_into(queue, buffer);
    {
        const yoke::array<int> x = yoke::copy_from_buffer(mine, buffer);
        EXPECT_TRUE(throws<yoke::worker_in_use>([&] { yoke::remove(mine); }));
        expect_round_trip(queue, mine);
    }
    yoke::remove(mine);
    EXPECT_TRUE(throws<yoke::worker_removed>([&] { yoke::remove(mine); }));
    EXPECT_TRUE(throws<yoke::worker_removed>([&] { yoke::sycl_queue(mine); }));
    EXPECT_TRUE(throws<yoke::worker_removed>([&] { (void)yoke::copy_from_buffer(mine, buffer); }));
    EXPECT_EQ(seen_by_kernel(queue, buffer), counting(10));
}

/// SYCL and the driver let go of finished commands on other threads, so a count may take a while to fall.
template <class Condition>
bool comes_true(const Condition& holds) {
    for (int tries = 0; tries < 1000 && !holds(); ++tries)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return holds();
}

struct native_objects {
    ocl::context context;
    ocl::queue queue;

    std::pair<cl_uint, cl_uint> references() const {
        return {context.info<CL_CONTEXT_REFERENCE_COUNT>(), queue.info<CL_QUEUE_REFERENCE_COUNT>()};
    }
};

/// What was behind a SYCL queue on a context of its own, after `use` of that and its end.
template <class Use>
native_objects left_after(order kind, const Use& use) {
    const sycl::device device(on_opencl);
    const sycl::context own(device);
    sycl::queue queue = kind == order::in_order ? sycl::queue(own, device, sycl::property::queue::in_order())
                                                : sycl::queue(own, device);
    use(queue);
    return {native_of(queue).context(), native_of(queue)};
}

/// With no yoke at all, an in-order queue that has been used keeps a reference, so that is the measure.
TEST_P(adoption, leaves_no_reference_behind) {
    const native_objects plain = left_after(GetParam(), [](sycl::queue& queue) {
        const sycl::buffer<int> buffer(10);
        count_into(queue, buffer);
        EXPECT_EQ(seen_by_kernel(queue, buffer), counting(10));
    });
    std::vector<yoke::worker> old_handles;
    const native_objects lent = left_after(GetParam(), [&](const sycl::queue& queue) {
        for (int round = 0; round < 5; ++round) {
            expect_round_trip(queue, old_handles.emplace_back(yoke::adopt(queue)));
            yoke::remove(old_handles.back());
        }
    });
    EXPECT_TRUE(comes_true([&] { return lent.references() == plain.references(); }))
        << testing::PrintToString(lent.references()) << ", not "
        << testing::PrintToString(plain.references());
}

TEST_P(adoption, keeps_a_queue_that_the_application_drops) {
    const yoke::worker mine = yoke::adopt(opencl_queue(GetParam()));
    expect_round_trip(yoke::sycl_queue(mine), mine);
    yoke::remove(mine);
}

/// The memory is no SYCL buffer, so only the shared queue orders the two sides.
TEST_P(adoption, orders_kernels_on_shared_memory) {
    sycl::queue queue = opencl_queue(GetParam());
    const yoke::worker mine = yoke::adopt(queue);
    const yoke::kernel add(yoke::source::from_string("kernel void add(global uint* x) { *x += 7; }"), "add");
    {
        yoke::svm_buffer<unsigned> shared(mine, 1, yoke::svm_kind::fine);
        const auto slow_steps = [](unsigned value) {
            for (int step = 0; step < 20'000'000; ++step) value = (value ^ value >> 7) * 5 + 1;
            return value;
        };
        for (const unsigned start : {1, 2}) { // The second round finds every kernel built.
            shared.fill(start);
            if (GetParam() == order::out_of_order) mine.wait();
            queue.single_task([=, x = shared.data()] { *x = slow_steps(*x); });
            yoke::run(mine, add, yoke::grid(1), yoke::inout(shared));
            queue.single_task([x = shared.data()] { *x *= 3; }).wait();
            EXPECT_EQ(*shared.data(), (slow_steps(start) + 7) * 3);
        }
    }
    yoke::remove(mine);
}

ocl::device native_device() {
    return ocl::device::take(sycl::get_native<sycl::backend::opencl>(sycl::device(on_opencl)));
}

TEST(sycl_queue, wraps_the_queue_of_a_built_in_worker_once) {
    const yoke::worker built_in = yoke::team::of(std::vector{native_device()})[0];
    const sycl::queue queue = yoke::sycl_queue(built_in);
    EXPECT_EQ(native_of(queue), built_in.queue());
    EXPECT_TRUE(yoke::sycl_queue(built_in) == queue);
    expect_round_trip(queue, built_in);
}

TEST(sycl_queue, of_an_adopted_opencl_queue_outlives_the_worker_and_leaves_no_reference) {
    const ocl::context context(native_device());
    ocl::queue native(context, native_device());
    const yoke::worker mine = yoke::adopt(native);
    {
        sycl::queue queue = yoke::sycl_queue(mine);
        expect_round_trip(queue, mine);
        yoke::remove(mine);
        const sycl::buffer<int> buffer(10);
        count_into(queue, buffer);
        EXPECT_EQ(seen_by_kernel(queue, buffer), counting(10));
    }
    EXPECT_TRUE(comes_true([&] { return native.info<CL_QUEUE_REFERENCE_COUNT>() == 1; }));
    native = {};
    EXPECT_TRUE(comes_true([&] { return context.info<CL_CONTEXT_REFERENCE_COUNT>() == 1; }));
}

TEST(sycl_queue, is_refused_for_a_device_that_sycl_cannot_use) {
    const yoke::worker pocl = yoke::team::of(ocl::filters::platform_name("Portable Computing Language"))[0];
    EXPECT_TRUE(throws<yoke::argument_error>([&] { yoke::sycl_queue(pocl); }, {pocl.name(), "sycl-ls"}));
}

void expect_refusal(const sycl::queue& queue, std::string_view back_end) {
    const std::size_t before = yoke::workers().size();
    EXPECT_TRUE(throws<yoke::argument_error>([&] { yoke::adopt(queue); },
                                             {back_end, "ONEAPI_DEVICE_SELECTOR=\"opencl:*\""}));
    EXPECT_EQ(yoke::workers().size(), before);
}

TEST(another_back_end, is_refused_when_a_queue_claims_it) {
    const sycl::queue queue(on_opencl);
    pretends_level_zero = true;
    expect_refusal(queue, "level_zero");
    pretends_level_zero = false;
}

TEST(another_back_end, is_refused_on_a_real_device) {
    for (const sycl::device& device : sycl::device::get_devices())
        if (on_opencl(device) < 0) return expect_refusal(sycl::queue(device), "its back end is");
    GTEST_SKIP() << "every SYCL device here is on OpenCL";
}

} // namespace

/// What shared virtual memory promises between every two of the devices and the host.
#include "data/svm_rig.hpp"

#include <atomic>
#include <map>

namespace yoke::test {
namespace {

constexpr const char* pointer_source = R"(
kernel void point(global int* first, global int* second, global ulong* addresses) {
    addresses[0] = (ulong)(first + 3);
    addresses[1] = (ulong)(second + 5);
}
kernel void follow(global const ulong* addresses, global int* values) {
    for (int i = 0; i < 2; ++i) values[i] = *(global const int*)addresses[i];
}
kernel void write_every_nth(global uchar* bytes, uint party, uint parties) {
    bytes[get_global_id(0) * parties + party] = party + 1;
}
)";

constexpr const char* atomics_source = R"(
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_all_devices)
#define SCOPE memory_scope_all_svm_devices
#else
#define SCOPE memory_scope_device // PoCL has SVM atomics but no wider scope: its device is the host
#endif
#define LOAD(at) atomic_load_explicit(at, memory_order_acquire, SCOPE)
#define STORE(at, value) atomic_store_explicit(at, value, memory_order_release, SCOPE)

// cells: a question, the flag that it is there, an answer, and the flag for that.
kernel void ask(global int* cells, int question) {
    cells[0] = question;
    STORE((global atomic_int*)cells + 1, 1);
    while (!LOAD((global atomic_int*)cells + 3)) {}
    cells[0] = cells[2] + 1;
}

// Pushes each key onto the chain of its bucket. Links are keys, and -1 ends a chain.
kernel void insert(global atomic_int* heads, global int* next, int buckets, int first_key) {
    const int key = first_key + get_global_id(0);
    int head = LOAD(heads + key % buckets);
    do next[key] = head;
    while (!atomic_compare_exchange_strong_explicit(heads + key % buckets, &head, key, memory_order_acq_rel,
                                                    memory_order_acquire, SCOPE));
}
)";

/// One build for all devices of the team, kept for the other tests.
ocl::kernel shared_kernel(const team& shared, const char* text, const std::string& name) {
    static std::map<std::pair<ocl::context, const char*>, ocl::program> programs;
    ocl::program& program = programs[{shared[0].context(), text}];
    if (!program) {
        program = ocl::program::from_source(shared[0].context(), text);
        const bool is_third_version = shared[0].device().version().major >= 3;
        program.build(text != atomics_source ? "" : is_third_version ? "-cl-std=CL3.0" : "-cl-std=CL2.0");
    }
    return {program, name};
}

/// Calls `check(first, second)` for all pairs of workers and the host, which is null.
template <class Check>
void for_each_pair(const team& shared, const Check& check) {
    std::vector<const worker*> parties{nullptr};
    for (const worker& member : shared) parties.push_back(&member);
    for (std::size_t pair = 0; pair < parties.size() * parties.size(); ++pair) {
        SCOPED_TRACE(testing::Message() << "parties " << pair / parties.size() << " and "
                                        << pair % parties.size() << ", where 0 is the host");
        check(parties[pair / parties.size()], parties[pair % parties.size()]);
    }
}

TEST_P(each_grain, a_list_across_two_allocations_is_built_by_one_and_walked_by_another) {
    if (!start()) return;
    constexpr int count = 50;
    const ocl::kernel build = shared_kernel(shared(), svm_list_source, "build");
    const ocl::kernel walk = shared_kernel(shared(), svm_list_source, "walk");
    int first_value = 0;
    for_each_pair(shared(), [&](const worker* builder, const worker* walker) {
        svm_buffer<node> a = filled<node>(count);
        svm_buffer<node> b = filled<node>(count);
        svm_buffer<int> values = filled(2 * count, -1);
        first_value += 1000;
        if (builder != nullptr) {
            build.set_args(a.data(), b.data(), count, first_value);
            builder->queue().launch(build, {1, 1}).wait();
        } else {
            build_list(a.map().data(), b.map().data(), count, first_value);
        }
        if (walker != nullptr) {
            walk.set_args(a.data(), values.data());
            if (kind() != svm_kind::system) walk.set_indirect_svm(std::array<const void*, 1>{b.data()});
            walker->queue().launch(walk, {1, 1});
        } else {
            const std::array maps{a.map(), b.map()};
            const svm_map<int> found = values.map();
            int* next = found.data();
            for (const node* at = a.data(); at != nullptr; at = at->next) *next++ = at->value;
        }
        EXPECT_EQ(contents_of(values), steps(2 * count, first_value));
    });
}

class buffer_grain : public svm_test {};

TEST_P(buffer_grain, pointers_into_buffers_and_sub_buffers_are_the_same_for_all) {
    if (!start()) return;
    const std::size_t step = shared()[0].device().info<CL_DEVICE_MEM_BASE_ADDR_ALIGN>(); // 8 times enough
    const ocl::kernel point = shared_kernel(shared(), pointer_source, "point");
    const ocl::kernel follow = shared_kernel(shared(), pointer_source, "follow");
    svm_buffer<int> a(shared(), step, kind());
    svm_buffer<int> b(shared(), step, kind());
    std::ranges::copy(steps(step), a.map().begin());
    std::ranges::copy(steps(step, 0, -1), b.map().begin());
    const ocl::buffer over_a(shared()[0].context(), step * sizeof(int), CL_MEM_USE_HOST_PTR, a.data());
    const ocl::buffer over_b(shared()[0].context(), step * sizeof(int), CL_MEM_USE_HOST_PTR, b.data());
    const ocl::buffer in_b = over_b.sub_buffer(step, step);
    const std::vector<int*> expected{a.data() + 3, b.data() + step / sizeof(int) + 5};

    for_each_pair(shared(), [&](const worker* pointer, const worker* follower) {
        svm_buffer<int*> addresses = filled<int*>(2);
        svm_buffer<int> values = filled<int>(2);
        if (pointer != nullptr) {
            point.set_args(over_a, in_b, addresses.data());
            pointer->queue().launch(point, {1, 1});
        } else {
            addresses.copy_from(expected);
        }
        ASSERT_EQ(contents_of(addresses), expected);
        if (follower != nullptr) {
            follow.set_args(addresses.data(), values.data());
            follow.set_indirect_svm(std::array<const void*, 2>{a.data(), b.data()});
            follower->queue().launch(follow, {1, 1});
        } else {
            const std::array maps{a.map(), b.map()};
            std::ranges::transform(addresses.map(), values.map().begin(), [](const int* at) { return *at; });
        }
        EXPECT_EQ(contents_of(values), (std::vector{3, -static_cast<int>(step / sizeof(int) + 5)}));
    });
}

class fine_grain : public svm_test {};

TEST_P(fine_grain, interleaved_byte_writes_of_all_devices_and_the_host_are_not_lost) {
    if (!start()) return;
    constexpr std::size_t each = 1 << 18;
    const auto parties = static_cast<cl_uint>(shared().size() + 1);
    svm_buffer<unsigned char> bytes = filled<unsigned char>(each * parties);
    const ocl::kernel write = shared_kernel(shared(), pointer_source, "write_every_nth");
    for (cl_uint party = 1; party < parties; ++party) {
        write.set_args(bytes.data(), party, parties);
        shared()[party - 1].queue().launch(write, {each, 64});
        shared()[party - 1].queue().flush();
    }
    for (std::size_t i = 0; i < each; ++i) bytes.data()[i * parties] = 1;
    const svm_map<unsigned char> written = bytes.map();
    for (std::size_t i = 0; i < written.size(); ++i)
        ASSERT_EQ(written[i], i % parties + 1) << "at byte " << i;
}

class with_atomics : public svm_test {
protected:
    bool start_with_atomics() {
        if (!start()) return false;
        if (has_svm(shared(), svm_kind::atomic)) return true;
        [&] { GTEST_SKIP() << shared()[0].name() << " has no SVM atomics"; }();
        return false;
    }
};

TEST_P(with_atomics, a_running_kernel_signals_the_host_and_hears_its_answer) {
    if (!start_with_atomics()) return;
    const ocl::kernel ask = shared_kernel(shared(), atomics_source, "ask");
    for (const worker& asker : shared()) {
        svm_buffer<int> cells = filled<int>(4);
        ask.set_args(cells.data(), 20);
        const ocl::event asking = asker.queue().launch(ask, {1, 1});
        asker.queue().flush();
        while (std::atomic_ref(cells.data()[1]).load() == 0 && !asking.done()) std::this_thread::yield();
        EXPECT_FALSE(asking.done());
        cells.data()[2] = 2 * cells.data()[0];
        std::atomic_ref(cells.data()[3]).store(1);
        EXPECT_EQ(cells.map()[0], 41);
    }
}

TEST_P(with_atomics, all_devices_and_the_host_insert_into_one_lock_free_table) {
    if (!start_with_atomics()) return;
    constexpr int each = 1 << 16;
    constexpr int buckets = 7;
    const int keys = each * static_cast<int>(shared().size() + 1);
    svm_buffer<int> heads = filled(buckets, -1);
    svm_buffer<int> next = filled(keys, -2);
    const ocl::kernel insert = shared_kernel(shared(), atomics_source, "insert");
    int first_key = 0;
    for (const worker& member : shared()) {
        insert.set_args(heads.data(), next.data(), buckets, first_key += each);
        member.queue().launch(insert, {each, 64});
        member.queue().flush();
    }
    for (int key = 0; key < each; ++key) {
        const std::atomic_ref head(heads.data()[key % buckets]);
        int seen = head.load();
        do next.data()[key] = seen;
        while (!head.compare_exchange_weak(seen, key));
    }

    std::vector<int> found;
    const std::vector<int> links = contents_of(next);
    for (int bucket = 0; bucket < buckets; ++bucket)
        for (int key = heads.data()[bucket]; key >= 0 && std::ssize(found) <= keys; key = links.at(key)) {
            ASSERT_EQ(key % buckets, bucket);
            found.push_back(key);
        }
    std::ranges::sort(found);
    EXPECT_TRUE(found == steps(keys)) << found.size() << " of " << keys << " keys were found";
}

INSTANTIATE_TEST_SUITE_P(svm, each_grain,
                         svm_test::with_kinds({svm_kind::coarse, svm_kind::fine, svm_kind::system}),
                         svm_test::name_of);
INSTANTIATE_TEST_SUITE_P(svm, buffer_grain, svm_test::with_kinds({svm_kind::coarse, svm_kind::fine}),
                         svm_test::name_of);
INSTANTIATE_TEST_SUITE_P(svm, fine_grain, svm_test::with_kinds({svm_kind::fine, svm_kind::system}),
                         svm_test::name_of);
INSTANTIATE_TEST_SUITE_P(svm, with_atomics, svm_test::with_kinds({svm_kind::atomic, svm_kind::system}),
                         svm_test::name_of);

} // namespace
} // namespace yoke::test

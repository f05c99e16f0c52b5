#include "memory/rig.hpp"
#include "memory/transfer_tuning.hpp"

#include <algorithm>
#include <random>

namespace yoke::test {
namespace {

namespace tuning = detail::transfer_tuning;

/// Moves `bytes` random bytes to the middle of a buffer and back, with neither end aligned.
void expect_round_trip(memory_rig& rig, std::size_t bytes) {
    std::vector<unsigned char> sent(bytes + 1);
    std::ranges::generate(sent, std::minstd_rand(unsigned(bytes)));
    const ocl::buffer buffer(rig.context, bytes + 6);
    rig.stream.queue().fill(buffer, 0, bytes + 6, char{7}).wait();
    rig.link.upload(buffer, 3, &sent[0] + 1, bytes);
    std::vector<unsigned char> back(bytes + 8, 9);
    rig.link.download(buffer, 0, &back[1], bytes + 6);
    EXPECT_TRUE(std::equal(sent.begin() + 1, sent.end(), back.begin() + 4)) << bytes;
    back.erase(back.begin() + 4, back.end() - 4);
    EXPECT_EQ(back, (std::vector<unsigned char>{9, 7, 7, 7, 7, 7, 7, 9})) << bytes;
}

void earn_every_lane(memory_rig& rig) {
    rig.link.earn_lanes(tuning::most_staging_lanes * tuning::moved_for_each_lane);
}

TEST(transfer, pins_no_memory_until_enough_has_been_moved) {
    if (ran_with_faults()) return;
    faults::pose_as_discrete_gpu(faults::device(0));
    memory_rig rig;
    const std::size_t large = tuning::least_prepared_download + 11;
    for (const std::size_t bytes : {std::size_t{1}, large}) expect_round_trip(rig, bytes);
    EXPECT_EQ(faults::calls("clEnqueueMapBuffer"), 0U);
    EXPECT_EQ(faults::calls("clEnqueueWriteBuffer"), 2U);
    EXPECT_EQ(faults::calls("clEnqueueReadBuffer"), 2U);
    EXPECT_EQ(rig.link.earn_lanes(224 * detail::mib), 0U);
    EXPECT_EQ(rig.link.earn_lanes(16 * detail::mib), 4U);
    expect_round_trip(rig, large);
    EXPECT_GT(faults::calls("clEnqueueMapBuffer"), 0U);
    EXPECT_LE(faults::calls("clEnqueueMapBuffer"), 2 * 4U);
}

TEST(transfer, staged_bytes_arrive_whole_at_every_edge) {
    if (ran_with_faults()) return;
    faults::pose_as_discrete_gpu(faults::device(0));
    memory_rig rig;
    earn_every_lane(rig);
    for (const std::size_t edge : {std::size_t{1}, tuning::most_unstaged_upload, tuning::staging_block})
        for (const std::size_t bytes : {edge - 1, edge, edge + 1}) expect_round_trip(rig, bytes);
    expect_round_trip(rig, 5 * tuning::staging_block + 11);
}

TEST(transfer, the_threads_of_an_upload_take_turns_at_their_queue) {
    if (ran_with_faults()) return;
    faults::pose_as_discrete_gpu(faults::device(0));
    memory_rig rig;
    earn_every_lane(rig);
    const std::vector<char> values(4 * tuning::staging_block);
    const ocl::buffer buffer(rig.context, values.size());
    const std::chrono::milliseconds each(50);
    faults::delay_call("clEnqueueWriteBuffer", nullptr, each);
    const auto start = std::chrono::steady_clock::now();
    rig.link.upload(buffer, 0, values.data(), values.size());
    EXPECT_GE(std::chrono::steady_clock::now() - start, 4 * each);
}

TEST(transfer, works_unstaged_when_no_memory_can_be_pinned) {
    if (ran_with_faults()) return;
    faults::pose_as_discrete_gpu(faults::device(0));
    memory_rig rig;
    earn_every_lane(rig);
    faults::fail_call({.call = "clEnqueueMapBuffer", .times = faults::always, .code = CL_OUT_OF_HOST_MEMORY});
    expect_round_trip(rig, 2 * tuning::staging_block);
    EXPECT_GT(faults::fired(), 0U);
}

TEST(transfer, pinned_memory_needs_no_staging_for_its_own_context) {
    if (ran_with_faults()) return;
    faults::pose_as_discrete_gpu(faults::device(0));
    memory_rig rig;
    memory_rig other;
    auto* const memory = static_cast<char*>(detail::allocate_pinned(rig.context, rig.device, 1000));
    EXPECT_EQ(rig.link.route_for(memory + 10, 990), detail::transfer_route::direct);
    EXPECT_EQ(rig.link.route_for(memory + 10, 991), detail::transfer_route::staged);
    EXPECT_EQ(other.link.route_for(memory, 1000), detail::transfer_route::staged);
    EXPECT_TRUE(detail::free_if_pinned(memory));
    EXPECT_EQ(rig.link.route_for(memory, 1000), detail::transfer_route::staged);
}

TEST(transfer, a_cpu_device_leaves_cores_free_to_feed_a_gpu) {
    if (ran_with_faults()) return;
    memory_rig rig;
    if (rig.facts.compute_units < 2) GTEST_SKIP() << "this machine has one core";
    const auto units = [&](std::size_t spare) {
        return rig.link.lease_lane(spare)->queue().device().info<CL_DEVICE_MAX_COMPUTE_UNITS>();
    };
    EXPECT_EQ(units(0), rig.facts.compute_units);
    EXPECT_EQ(units(1), rig.facts.compute_units - 1);
    // Releasing a sub-device can crash PoCL, so a later worker gets the same one.
    const std::size_t partitions = faults::calls("clCreateSubDevices");
    EXPECT_EQ(memory_rig().link.lease_lane(1)->queue().device(), rig.link.lease_lane(1)->queue().device());
    EXPECT_EQ(faults::calls("clCreateSubDevices"), partitions);
}

} // namespace
} // namespace yoke::test

/// A worker's memory, as its user sees it.
#include "team/application.hpp"

#include <atomic>

namespace yoke::test {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

array<unsigned char> array_of(const worker& home, std::size_t bytes) {
    return {home, std::vector<unsigned char>(bytes, 7)};
}

class counting_allocator final : public device_allocator {
public:
    ocl::buffer allocate(const ocl::context& context, const ocl::device& /*device*/,
                         std::size_t bytes) override {
        if (is_exhausted) return {};
        ++lent;
        return {context, bytes - shortfall};
    }
    void deallocate(ocl::buffer /*memory*/, std::size_t /*bytes*/, const ocl::event& last) noexcept override {
        ++returned;
        last_use = last;
    }

    std::atomic<int> lent = 0;
    std::atomic<int> returned = 0;
    bool is_exhausted = false;
    std::size_t shortfall = 0;
    ocl::event last_use;
};

class worker_memory : public testing::Test {
protected:
    void TearDown() override { remove(mine); }

    application app;
    worker mine = adopt(app.queue);
};

TEST(worker_pool, freed_memory_is_reused_until_it_is_trimmed) {
    if (ran_with_faults()) return;
    const worker mine = adopt(application().queue);
    {
        const auto values = array_of(mine, 4 * mebibyte);
        EXPECT_EQ(mine.memory().in_use, 4 * mebibyte);
        EXPECT_EQ(mine.memory().idle, 0U);
    }
    EXPECT_EQ(mine.memory().in_use, 0U);
    EXPECT_EQ(mine.memory().idle, 4 * mebibyte);
    const std::size_t made = faults::calls("clCreateBuffer");
    array_of(mine, 4 * mebibyte);
    EXPECT_EQ(faults::calls("clCreateBuffer"), made);

    const std::size_t held = faults::usage_of().bytes_held;
    mine.trim();
    EXPECT_EQ(mine.memory().idle, 0U);
    EXPECT_EQ(faults::usage_of().bytes_held, held - 4 * mebibyte);
}

TEST_F(worker_memory, a_cap_drops_idle_memory_first_and_then_refuses) {
    mine.limit_memory(64 * mebibyte);
    array_of(mine, 48 * mebibyte);
    ASSERT_EQ(mine.memory().idle, 48 * mebibyte);
    const auto large = array_of(mine, 56 * mebibyte);
    EXPECT_EQ(mine.memory().idle, 0U);
    EXPECT_TRUE(
        throws<out_of_memory>([&] { array_of(mine, 9 * mebibyte); }, {"9.0 MiB", "8.0 MiB", mine.name()}));

    mine.limit_memory(mebibyte);
    EXPECT_EQ(mine.memory().limit, mebibyte);
    EXPECT_EQ(large[56 * mebibyte - 1], 7);
}

TEST_F(worker_memory, each_block_returns_to_where_it_came_from) {
    const auto allocator = std::make_shared<counting_allocator>();
    auto pooled = array_of(mine, mebibyte);
    mine.use_allocator(allocator);
    auto borrowed = array_of(mine, mebibyte);
    EXPECT_EQ(allocator->lent, 1);
    EXPECT_EQ(mine.memory().in_use, 2 * mebibyte);
    pooled = array<std::uint8_t>();
    EXPECT_EQ(allocator->returned, 0);
    EXPECT_EQ(mine.memory().idle, 0U);

    mine.use_allocator(nullptr);
    EXPECT_EQ(borrowed[5], 7);
    borrowed = array<std::uint8_t>();
    EXPECT_EQ(allocator->returned, 1);
    array_of(mine, mebibyte);
    EXPECT_EQ(allocator->lent, 1);
    EXPECT_EQ(allocator.use_count(), 1);
}

TEST_F(worker_memory, the_allocator_hears_of_a_command_that_still_uses_a_block) {
    const auto allocator = std::make_shared<counting_allocator>();
    mine.use_allocator(allocator);
    array<int>::filled(mine, 1000, 1).wait();
    const ocl::event gate = ocl::event::user(app.context);
    app.queue.barrier(gate);
    array<int>::filled(mine, 1000, 1);
    EXPECT_EQ(allocator->returned, 2);
    EXPECT_FALSE(allocator->last_use.done());
    gate.complete();
    allocator->last_use.wait();
}

TEST_F(worker_memory, an_allocator_with_nothing_or_too_little_gets_a_clear_error) {
    const auto allocator = std::make_shared<counting_allocator>();
    mine.use_allocator(allocator);
    allocator->shortfall = 1;
    EXPECT_TRUE(throws<argument_error>([&] { array_of(mine, 100); }, {"100 bytes", "gave 99"}));
    EXPECT_EQ(allocator->returned, allocator->lent);
    allocator->is_exhausted = true;
    EXPECT_TRUE(throws<out_of_memory>([&] { array_of(mine, 100); }, {"its allocator has none"}));
    EXPECT_EQ(mine.memory().in_use, 0U);
}

} // namespace
} // namespace yoke::test

#include "base/interruption.hpp"
#include "fault_layer/faults.hpp"
#include "support/teams.hpp"
#include "team/worker_state.hpp"

#include <gtest/gtest.h>

#include <future>
#include <set>

namespace yoke::detail {
namespace {

namespace faults = test::faults;

cl_uint borrow_tag(worker_state& worker, std::size_t words = 8) {
    cl_uint tag = 0;
    worker.board().lend(words, [&](const notice_board::loan& board) {
        tag = board.tag;
        return board.ready;
    });
    return tag;
}

TEST(notice_board, is_cleared_before_a_tag_comes_again) {
    if (test::ran_with_faults()) return;
    worker_state& worker = *test::weighted_workers({1})[0].state();
    std::set<cl_uint> since_clearing{borrow_tag(worker)};
    std::size_t fills = faults::calls("clEnqueueFillBuffer");
    const std::size_t fills_at_first = fills;
    for (int loan = 0; loan < 70'000; ++loan) {
        const cl_uint tag = borrow_tag(worker);
        const std::size_t now = faults::calls("clEnqueueFillBuffer");
        if (std::exchange(fills, now) != now) since_clearing.clear();
        ASSERT_TRUE(tag != 0 && tag <= 0xffff && since_clearing.insert(tag).second) << tag;
    }
    EXPECT_EQ(fills - fills_at_first, 1U);
}

TEST(notice_board, is_cleared_after_a_user_has_thrown_and_for_a_large_one) {
    if (test::ran_with_faults()) return;
    worker_state& worker = *test::weighted_workers({1})[0].state();
    borrow_tag(worker);
    const std::size_t fills = faults::calls("clEnqueueFillBuffer");
    EXPECT_THROW(worker.board().lend(8, [](const notice_board::loan&) -> ticket { throw std::bad_alloc(); }),
                 std::bad_alloc);
    borrow_tag(worker);
    EXPECT_EQ(faults::calls("clEnqueueFillBuffer"), fills + 1);
    borrow_tag(worker, 1 << 20);
    EXPECT_EQ(faults::calls("clEnqueueFillBuffer"), fills + 2);
}

TEST(notice_board, a_wait_for_room_can_be_interrupted_but_not_during_a_loan) {
    struct signal : interruption_source {
        bool has_fired() noexcept override {
            ++(is_lent ? asked_in_loans : asked_between);
            return true;
        }
        bool is_lent = false;
        int asked_in_loans = 0;
        int asked_between = 0;
    };
    worker_state& worker = *test::weighted_workers({1})[0].state();
    command_stream& stream = worker.stream();
    borrow_tag(worker);
    stream.wait_for_all();
    const auto gate = ocl::event::user(worker.context());
    const auto behind_gate = [&](const ocl::queue& queue) { return queue.barrier(gate); };
    stream.submit(ticket{}, behind_gate); // So the limit is reached between the two commands of a loan.
    auto asked = std::async(std::launch::async, [&] {
        signal source;
        for (int loan = 0; loan < 260; ++loan) {
            worker.board().lend(8, [&](const notice_board::loan& board) {
                source.is_lent = true;
                return stream.submit(stream.submit(board.ready, behind_gate), behind_gate);
            });
            source.is_lent = false;
        }
        return std::pair(source.asked_in_loans, source.asked_between > 0);
    });
    EXPECT_EQ(asked.wait_for(std::chrono::minutes(1)), std::future_status::ready);
    gate.complete();
    EXPECT_EQ(asked.get(), std::pair(0, true));
    stream.wait_for_all();
}

} // namespace
} // namespace yoke::detail

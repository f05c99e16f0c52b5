#include "schedule/rate_book.hpp"

#include <gtest/gtest.h>

namespace yoke::detail {
namespace {

TEST(remembered_rates, survive_being_written_as_text) {
    rate_book book;
    book.record(~0ULL, {1.5e9, 0.25});
    const pace read = rate_book::from_text(book.to_text()).recall(~0ULL).value();
    EXPECT_EQ(read.mean, 1.5e9);
    EXPECT_EQ(read.slowest, 0.25);
}

TEST(remembered_rates, damaged_lines_are_passed_over) {
    const rate_book book =
        rate_book::from_text("1 nan 1 \n2 -5 -5 \n3 0 0 \n4 9 8 \n\xff\n5 inf 1 \n6 100 1");
    for (const unsigned key : {1U, 2U, 3U, 4U, 5U, 6U}) EXPECT_EQ(book.recall(key).has_value(), key == 4);
}

TEST(remembered_rates, one_slow_launch_does_not_wipe_out_a_good_record) {
    rate_book book;
    book.record(1, {100, 100});
    book.record(1, {2, 2});
    EXPECT_EQ(book.recall(1).value().mean, 51);
}

TEST(remembered_rates, an_idle_worker_is_measured_again_ever_more_rarely) {
    rate_book book;
    book.record(1, {1, 1});
    for (const int expected : {8, 64, 512}) {
        int idle_launches = 0;
        for (; book.recall(1); ++idle_launches) book.record_idle(1);
        EXPECT_EQ(idle_launches, expected);
        book.record(1, {1, 1});
    }
}

TEST(remembered_rates, idle_launches_add_up_over_processes) {
    rate_book book;
    book.record(1, {1, 1});
    int processes = 0;
    for (; book.recall(1) && processes < 99; ++processes) {
        book.record_idle(1);
        book = rate_book::from_text(book.to_text());
    }
    EXPECT_EQ(processes, 8);
}

TEST(remembered_rates, a_later_process_knows_that_a_launch_was_made_but_not_its_time) {
    rate_book book;
    book.record_launch(1, 100, 2);
    book.record_launch(1, 100, 3);
    EXPECT_EQ(book.launches_of(1).value().time, 5);
    book = rate_book::from_text(book.to_text());
    EXPECT_EQ(book.launches_of(1).value().launches, 0U);
    EXPECT_FALSE(book.launches_of(2));
}

TEST(remembered_rates, the_longest_unused_entry_makes_room) {
    rate_book book;
    for (std::size_t key = 0; key < rate_book::most_entries; ++key) book.record(key, {1, 1});
    book.record(0, {1, 1});
    book.record(rate_book::most_entries, {1, 1});
    EXPECT_TRUE(book.recall(0));
    EXPECT_FALSE(book.recall(1));
}

} // namespace
} // namespace yoke::detail

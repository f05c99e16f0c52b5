/// Assignments that a loop repeats, and whose kernel is remembered.
#include "fault_layer/faults.hpp"
#include "support/drivers.hpp"
#include "support/expect.hpp"
#include "support/teams.hpp"

#include <yoke/yoke.hpp>

#include <algorithm>
#include <climits>
#include <random>
#include <thread>

namespace yoke::test {
namespace {

using numbers = std::vector<unsigned>;

/// Three arrays beside the same on the host, and statements on any of them. Their sums wrap round.
class mirrored_arrays {
public:
    mirrored_arrays(const team& workers, unsigned seed) : workers_(workers), random_(seed) { start_anew(); }

    void take_steps(int count) {
        for (int step = 0; step < count && !testing::Test::HasFailure(); ++step) {
            if (below(50) == 0) start_anew();
            const std::size_t to = below(3);
            const numbers before = host_[to];
            array<unsigned> copy;
            std::optional<expr<unsigned>> view;
            if (below(8) == 0) copy = ours_[to];
            if (below(8) == 0) view = ours_[to];
            assign_to(to);
            EXPECT_EQ(ours_[to].to_vector(), host_[to]) << "step " << step;
            EXPECT_TRUE(copy.empty() || copy.to_vector() == before) << "step " << step;
            EXPECT_TRUE(!view || array<unsigned>(*view).to_vector() == before) << "step " << step;
        }
    }

private:
    unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }

    void start_anew() {
        const std::size_t size = below(2) == 0 ? 67 : 5003;
        for (std::size_t which = 0; which < 3; ++which) {
            host_[which].resize(size);
            std::ranges::generate(host_[which], [&] { return below(UINT_MAX); });
            ours_[which] = array<unsigned>(workers_, host_[which]);
        }
    }

    void assign_to(std::size_t to) {
        const std::size_t first = below(3);
        const std::size_t second = below(3);
        const array<unsigned>& a = ours_[first];
        const array<unsigned>& b = ours_[second];
        const numbers x = host_[first];
        const numbers y = host_[second];
        const std::size_t n = x.size();
        const unsigned k = below(3);
        const auto expect = [&](std::size_t begin, std::size_t count, const auto& value) {
            for (std::size_t i = 0; i < count; ++i) host_[to][begin + i] = value(i);
        };
        const std::array<std::size_t, 3> starts{0, 1, 16};
        const std::size_t from = starts[below(3)];
        const std::size_t at = starts[below(3)];
        const unsigned statement = below(6);
        if (statement == 0) {
            ours_[to] = a + k * b;
            expect(0, n, [&](std::size_t i) { return x[i] + k * y[i]; });
        } else if (statement == 1) {
            ours_[to] = reversed(a) + k;
            expect(0, n, [&](std::size_t i) { return x[n - 1 - i] + k; });
        } else if (statement == 2) {
            ours_[to].assign(at, a.slice(from, from + n - 16) + k);
            expect(at, n - 16, [&](std::size_t i) { return x[from + i] + k; });
        } else if (statement == 3) {
            const expr<unsigned> named = a + k;
            ours_[to] = named * named;
            expect(0, n, [&](std::size_t i) { return (x[i] + k) * (x[i] + k); });
            EXPECT_EQ(array<unsigned>(named)[1], x[1] + k);
        } else if (statement == 4) {
            ours_[to].assign(at, a.slice(from, from + n - 16));
            expect(at, n - 16, [&](std::size_t i) { return x[from + i]; });
        } else {
            ours_[to] = (a + k) * (a + 1U);
            expect(0, n, [&](std::size_t i) { return (x[i] + k) * (x[i] + 1); });
        }
    }

    team workers_;
    std::mt19937 random_;
    std::array<array<unsigned>, 3> ours_;
    std::array<numbers, 3> host_;
};

TEST(repetition, statements_are_right_whatever_arrays_they_name_and_whoever_shares_those) {
    mirrored_arrays(best_workers(1), 1).take_steps(600);
}

TEST(repetition, where_parameters_are_dear_a_kernel_takes_few_and_is_as_right) {
    if (ran_with_faults()) return;
    faults::pose_as_nvidia(faults::device(0));
    array<unsigned> x(best_workers(1), 67);
    const array<unsigned> y(x.team(), numbers(67, 2));
    const std::size_t sets = faults::calls("clSetKernelArg");
    x += 3U * y;
    EXPECT_EQ(faults::calls("clSetKernelArg") - sets,
              3U + 4U); // the bell's, and x, its size, y and the scalar
    EXPECT_EQ(x.to_vector(), numbers(67, 6));
    mirrored_arrays(x.team(), 4).take_steps(150);
}

TEST(repetition, threads_may_repeat_the_same_statements_on_one_worker) {
    const std::jthread other([] { mirrored_arrays(best_workers(1), 2).take_steps(200); });
    mirrored_arrays(best_workers(1), 3).take_steps(200);
}

TEST(repetition, a_statement_takes_the_size_and_team_of_its_operands_as_the_first_did) {
    const team one = best_workers(1);
    const team weighted = one.with_weights({2});
    const team other = best_workers(2)[1];
    for (const auto& [home, size] : {std::pair(one, 67), {one, 68}, {weighted, 67}, {other, 67}}) {
        const array<unsigned> usual(one, numbers(67, 1));
        array<unsigned> to(one, 67);
        for (int again = 0; again < 2; ++again) to = usual + 1U;
        const array<unsigned> from(home, numbers(size, 5));
        for (unsigned k = 0; k < 3; ++k) to = from + k;
        EXPECT_EQ(to.team(), home);
        EXPECT_EQ(to.to_vector(), numbers(size, 7));
    }
}

TEST(repetition, keeps_no_worker_from_being_removed) {
    for (int round = 0; round < 2; ++round) {
        const worker mine = team::of(std::vector{ocl::context(pocl_devices().front())})[0];
        {
            array<unsigned> x(mine, 67);
            for (unsigned k = 1; k <= 3; ++k) x += k;
            EXPECT_EQ(x.to_vector(), numbers(67, 6));
        }
        EXPECT_NO_THROW(remove(mine));
    }
}

TEST(repetition, a_thread_may_assign_while_its_own_objects_are_destroyed) {
    struct last_words {
        array<unsigned>* values;
        ~last_words() {
            for (int again = 0; again < 2; ++again) *values += 10U;
        }
    };
    array<unsigned> x(best_workers(1), 67);
    std::jthread([&] {
        thread_local const last_words words{&x};
        for (int again = 0; again < 2; ++again) x += 1U;
    }).join();
    EXPECT_EQ(x.to_vector(), numbers(67, 22));
}

TEST(repetition, sets_only_the_arguments_that_changed_and_still_tells_of_failures) {
    if (ran_with_faults()) return;
    array<unsigned> x(best_workers(1), 67);
    for (int again = 0; again < 2; ++again) x += 1U;
    const std::size_t sets = faults::calls("clSetKernelArg");
    for (const unsigned k : {1U, 1U, 2U, 2U}) x += k;
    EXPECT_EQ(faults::calls("clSetKernelArg") - sets, 1U);

    faults::fail_call({.call = "clSetKernelArg"});
    EXPECT_THROW(x += 100U, error);
    x += 100U;
    EXPECT_EQ(x.to_vector(), numbers(67, 108));

    array<unsigned> y(x.team(), 67);
    y = x + 1U;
    faults::fail_command({.call = "clEnqueueNDRangeKernel"});
    x += 1U;
    EXPECT_THROW(x.wait(), launch_error);
    EXPECT_THROW(y = x + 1U, launch_error);
    x = y + 1U;
    EXPECT_EQ(x.to_vector(), numbers(67, 110));
}

} // namespace
} // namespace yoke::test

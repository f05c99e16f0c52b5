#include "discover/self_test.hpp"

#include "base/log.hpp"
#include "discover/self_test.cl.hpp"
#include "yoke/ocl/queue.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

constexpr ocl::extent trial_grid{4, 2, 2};
constexpr ocl::extent trial_offset{3, 5, 7};
constexpr std::size_t trial_items = trial_grid[0] * trial_grid[1] * trial_grid[2];
constexpr cl_uint trial_rounds = 70'000; // some drivers leave any loop after 65,535

/// What one work-item writes.
struct item_words {
    cl_uint ids = 0;
    cl_uint through_rebased_pointer = 0;
    cl_uint after_loop = 0;
};

using trial_words = std::array<item_words, trial_items>;

trial_words expected_words() {
    trial_words all;
    for (cl_uint item = 0; item < trial_items; ++item) {
        item_words& words = all[item] = {.through_rebased_pointer = item + 1, .after_loop = 1};
        for (std::size_t d = 0, rest = item; d < 3; rest /= trial_grid[d++]) {
            const std::size_t ids = trial_offset[d] << 4 | (trial_offset[d] + rest % trial_grid[d]);
            words.ids |= static_cast<cl_uint>(ids << 8 * d);
        }
        for (cl_uint rest = trial_rounds >> item; rest != 0; --rest)
            words.after_loop = words.after_loop * 1664525 + (words.after_loop >> 16) + 1;
    }
    return all;
}

ocl::kernel trial_kernel(const ocl::context& context) {
    const auto program = ocl::program::from_source(context, self_test_text());
    try {
        program.build();
    } catch (const build_error& refusal) {
        throw ocl::error(CL_BUILD_PROGRAM_FAILURE, "clBuildProgram",
                         fmt::format("its compiler refused the self-test: {}", refusal.what()));
    }
    return {program, "self_test"};
}

/// One run of the test. Commands write to its members, so it outlives them even if a wait fails.
class driver_trial {
public:
    driver_trial(const ocl::context& context, const ocl::device& device)
        : queue_(context, device), kernel_(trial_kernel(context)), buffer_(context, sizeof(trial_words)),
          local_size_(std::min<std::size_t>(2, kernel_.work_group(device).max_size)) {}
    driver_trial(const driver_trial&) = delete;
    driver_trial& operator=(const driver_trial&) = delete;
    ~driver_trial() {
        try {
            queue_.finish();
        } catch (const error& failure) {
            log(log_topic::devices, "after the self-test: {}", failure.what());
        }
    }

    /// Fills, writes inside, copies and reads back.
    bool transfers_arrive() {
        constexpr std::size_t word = sizeof(cl_uint);
        static constexpr std::array<cl_uint, 2> written{11, 12};
        queue_.fill(buffer_, 0, sizeof(trial_words), cl_uint{7}).wait();
        queue_.write(buffer_, 3 * word, sizeof written, written.data()).wait();
        queue_.copy(buffer_, 3 * word, buffer_, 6 * word, sizeof written).wait();
        queue_.read(buffer_, 2 * word, sizeof moved_, moved_.data()).wait();
        return moved_ == decltype(moved_){7, 11, 12, 7, 11, 12, 7};
    }

    /// Runs the kernel, and returns whether it was done when the wait for it ended.
    bool launch_ends_with_its_wait() {
        constexpr cl_ulong words_before = cl_ulong{1} << 28;
        queue_.fill(buffer_, 0, sizeof(trial_words), cl_uint{0}).wait();
        kernel_.set_args(buffer_, words_before * sizeof(cl_uint), words_before, trial_rounds);
        const ocl::event launch = queue_.launch(kernel_, {trial_grid, {local_size_, 1, 1}, trial_offset});
        queue_.flush();
        queue_.finish();
        if (!launch.done()) // which does no harm, as yoke waits on events
            log(log_topic::devices, "clFinish returned early on '{}'", queue_.device().name());
        launch.wait();
        return launch.done();
    }

    const trial_words& results() {
        queue_.read(buffer_, 0, sizeof results_, &results_).wait();
        return results_;
    }

private:
    ocl::queue queue_;
    ocl::kernel kernel_;
    ocl::buffer buffer_;
    std::size_t local_size_;
    std::array<cl_uint, 7> moved_{};
    trial_words results_;
};

} // namespace

std::string_view self_test_text() {
    return embedded::self_test_cl;
}

std::string run_self_test(const ocl::context& context, const ocl::device& device) {
    driver_trial trial(context, device);
    if (!trial.transfers_arrive()) return "transfers do not arrive as they were sent";
    if (!trial.launch_ends_with_its_wait()) return "a wait for an event ends before its command";
    const trial_words expected = expected_words();
    const trial_words& results = trial.results();
    const auto is_wrong = [&](cl_uint item_words::* word) {
        return !std::ranges::equal(results, expected, {}, word, word);
    };
    if (is_wrong(&item_words::ids)) return "work-items get wrong ids or offsets";
    if (is_wrong(&item_words::through_rebased_pointer)) return "a write through a rebased pointer is lost";
    if (is_wrong(&item_words::after_loop))
        return fmt::format("a loop of {} rounds gives a wrong result, as if it stopped early", trial_rounds);
    return {};
}

} // namespace yoke::detail

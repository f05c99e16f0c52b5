#pragma once

#include "compile/kernel_state.hpp"
#include "compile/user_kernel.hpp"
#include "discover/trust.hpp"
#include "memory/host_link.hpp"
#include "memory/mailbox.hpp"
#include "memory/memory_pool.hpp"
#include "memory/notice_board.hpp"
#include "memory/transfer_tuning.hpp"
#include "team/build_slot.hpp"
#include "team/generated_program.hpp"
#include "team/remembered_rates.hpp"
#include "team/serial_jobs.hpp"
#include "yoke/team/worker.hpp"

#include <functional>
#include <set>

namespace yoke::detail {

/// A user's kernel on one worker.
struct loaded_kernel {
    /// Gives it a new `handle`, on which nothing has been set.
    void make_handle(const kernel& code, grid_cut cut, const ocl::device& device);

    built_kernel built;
    ocl::kernel handle;

    /// What each parameter of `handle` was last set to, where that is known: a value's bytes, or a block's
    /// `id`.
    struct last_argument {
        std::string value;
        std::uint64_t block = 0;
    };
    std::vector<last_argument> last_arguments;

    std::shared_ptr<void> turns; ///< see `launch_in_turns`
    std::mutex mutex;            ///< held from setting the arguments until the launch is enqueued
    std::set<std::array<std::size_t, 3>> launched_local_sizes; ///< a driver may compile anew for each
};

/// The users' kernels of one worker, or of several like devices on one context.
using kernel_tables = std::array<build_table<kernel, loaded_kernel, kernel_hasher>, grid_cut::count>;

enum class build_thread { this_one, background };

/// What is behind a `worker`. Every OpenCL object that is kept for it lives here, so that `remove` can let go
/// of all. Only `id`, `facts`, `is_lent` and `has_started` may be used without a `worker_pin`. For any
/// thread.
class worker_state : public std::enable_shared_from_this<worker_state> {
public:
    /// A worker makes its own context and queue when it starts, unless it is given them.
    struct origin {
        ocl::device device;
        ocl::context context;
        ocl::queue queue;
        bool is_lent = false;           ///< whether `remove` may take it away
        std::vector<ocl::device> twins; ///< the other devices that use `kernels`
        std::shared_ptr<kernel_tables> kernels = std::make_shared<kernel_tables>();
        bool is_on_trial =
            false; ///< it serves the self-test alone, and uses neither traces nor the disk cache
    };

    worker_state(std::uint64_t id, device_facts facts, origin from);
    ~worker_state();

    std::uint64_t id() const { return id_; }
    const device_facts& facts() const { return facts_; }
    bool is_lent() const { return origin_.is_lent; }
    bool has_lent_context() const { return origin_.is_lent && origin_.context; }
    const ocl::device& device() const { return origin_.device; }

    /// Making a context takes a GPU driver a good part of a second, so it can be begun ahead of need.
    void start_in_background();
    bool has_started() const { return started_.load(std::memory_order_acquire) != nullptr; }

    /// Whether that is the worker's context. Asking does not start it.
    bool is_on(const ocl::context& other) {
        return origin_.context ? origin_.context == other : has_started() && context() == other;
    }

    /// Each of these waits for the worker to start, and throws `no_device` with the reason if it cannot.
    const ocl::context& context() { return started().context; }
    command_stream& stream() { return started().stream; }
    memory_pool& pool() { return started().pool; }
    host_link& link() { return started().link; }
    mailbox& small_results() { return started().small_results; }
    notice_board& board() { return started().board; }
    remembered_rates& rates() { return started().rates; }

    /// Comes before a worker's first array. It waits for the second stage of the self-test, if that is due,
    /// and throws `no_device` with the reason if the device does not pass.
    void require_tested_algorithms();

    /// The program that `key` stands for. `make_text` is called only if it has to be built.
    std::shared_ptr<generated_program> program(std::string_view key,
                                               const std::function<generated_text()>& make_text);

    /// The build of a user's kernel for grids with that `cut`, begun on the given thread if nobody has begun
    /// it.
    build_claim<loaded_kernel> user_kernel(const kernel& code, grid_cut cut, build_thread where);

    /// Runs `job`, which must not throw, on a helper thread. It does not pin the worker: `remove` waits for
    /// it instead of refusing.
    void in_background(std::function<void()> job);

    /// Has a helper thread run `job`, which carries `bytes` from this worker to another, after all earlier
    /// such jobs. It needs no pin, as `remove` waits for it.
    void send_in_background(std::function<void()> job, std::size_t bytes);

    /// See `companion_of`.
    std::shared_ptr<void> companion(std::shared_ptr<void> offer);

    /// What another library keeps on its context: `offer`, unless it has such a thing already. `remove` drops
    /// it.
    std::shared_ptr<void> library_objects(std::shared_ptr<void> offer);

    /// Ends queued work and saves what was learned. It needs no pin, and does nothing to a removed worker.
    void wind_down() noexcept;

    /// Forbids new pins if there is none, and returns whether it did. Then `release_everything` must follow.
    bool try_close();
    void release_everything();

private:
    friend class worker_pin;

    struct session {
        session(const origin& from, const device_facts& facts);

        ocl::context context;
        command_stream stream;
        memory_pool pool;
        host_link link;
        mailbox small_results;
        notice_board board;
        remembered_rates rates;
    };
    struct text_hasher : std::hash<std::string_view> {
        using is_transparent = void;
    };

    session& started();
    std::optional<std::uint64_t> traced_id() const {
        return origin_.is_on_trial ? std::nullopt : std::optional(id_);
    }
    void require_tested(test_stage last, const ocl::context& context) const;

    static constexpr long closed = -1;
    static constexpr int most_start_attempts = 3;

    const std::uint64_t id_;
    const device_facts facts_;
    origin origin_;
    std::atomic<long> pins_ = 0;
    std::atomic<int> background_jobs_ = 0;
    serial_jobs sends_{transfer_tuning::most_bytes_being_sent};

    std::mutex start_mutex_;
    std::unique_ptr<session> session_;
    std::atomic<session*> started_ = nullptr;
    std::atomic_flag start_was_begun_;
    int failed_starts_ = 0;
    std::string start_failure_;
    std::shared_ptr<void> companion_;
    std::shared_ptr<void> library_objects_;

    std::mutex test_mutex_;
    std::atomic<bool> may_hold_arrays_ = false;
    int failed_tests_ = 0;
    std::string test_failure_;

    build_table<std::string, generated_program, text_hasher> programs_;
};

/// Keeps a worker from being removed, and gives access to it. Making one never waits. Copies are pins too.
///
/// Say an array holds the only pin, so the count is 1, and `try_close` fails. The array goes, and `try_close`
/// turns the 0 into `closed` in one step. From then on making a pin throws, so `release_everything` runs with
/// nobody beside it.
class worker_pin {
public:
    worker_pin() = default;

    /// Throws `worker_removed`.
    explicit worker_pin(const worker& pinned);
    worker_pin(const worker_pin& other) noexcept;
    worker_pin(worker_pin&& other) noexcept = default;
    worker_pin& operator=(worker_pin other) noexcept {
        state_.swap(other.state_);
        return *this;
    }
    ~worker_pin();

    worker_state* operator->() const { return state_.get(); }
    worker_state& operator*() const { return *state_; }
    worker handle() const { return worker(state_); }

    friend bool operator==(const worker_pin&, const worker_pin&) = default;

private:
    std::shared_ptr<worker_state> state_;
};

} // namespace yoke::detail

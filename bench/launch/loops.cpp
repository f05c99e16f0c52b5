/// Time loops on data that stays on the devices, beside plain OpenCL. A ratio is the peer's time over yoke's.
/// Usage: loops_bench [MOST_ITEMS]. The default is 10^8 with a GPU, else 10^6.
#include "timing.hpp"

#include <fmt/core.h>
#include <yoke/ocl.hpp>
#include <yoke/yoke.hpp>

#include <cmath>

namespace yoke::bench {
namespace {

constexpr const char* loop_text = R"(
kernel void stencil(global const float* now, global float* next, int w, int h) {
    const int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
    if (x == 0 || y == 0 || x >= w - 1 || y >= h - 1) return;
    next[i] = 0.25f * (now[i - 1] + now[i + 1] + now[i - w] + now[i + w]);
}
kernel void axpy(global const float* x, global float* y, float a, int n) {
    const int i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
})";

/// A stencil on w by h items, or with h = 1 an axpy.
struct loop_case {
    std::size_t w = 1;
    std::size_t h = 1;

    bool is_stencil() const { return h > 1; }
    const char* name() const { return is_stencil() ? "stencil" : "axpy"; }
    std::string label() const {
        return is_stencil() ? fmt::format("stencil {} x {}", w, h) : fmt::format("axpy {}", w);
    }

    std::vector<float> start() const {
        std::vector<float> values(w * h);
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] = static_cast<float>(i * 2654435761U % 1009);
        return values;
    }
};

enum class waiting { at_the_end, after_each_step };

/// The loop through the C API, in a context of its own.
struct plain_loop {
    loop_case job;
    ocl::context context;
    ocl::queue queue;
    ocl::kernel function;
    ocl::buffer from;
    ocl::buffer to;
    std::array<std::size_t, 2> local{job.is_stencil() ? 32U : 256U, job.is_stencil() ? 8U : 1U};

    plain_loop(const ocl::device& device, loop_case asked, std::span<const float> start)
        : job(asked), context(device), queue(context, device), from(context, start.size_bytes()),
          to(context, start.size_bytes()) {
        const ocl::program program = ocl::program::from_source(context, loop_text);
        program.build();
        function = ocl::kernel(program, job.name());
        job.is_stencil() ? function.set_args(from, to, static_cast<int>(job.w), static_cast<int>(job.h))
                         : function.set_args(from, to, 0.5F, static_cast<int>(job.w));
        for (const ocl::buffer& each : {from, to})
            queue.write(each, 0, start.size_bytes(), start.data()).wait();
    }

    /// Whole groups from `first_row` on, so the kernel checks its bounds.
    void launch(std::size_t first_row, std::size_t rows, cl_event after = nullptr,
                cl_event* done = nullptr) const {
        const std::array<std::size_t, 3> offset{0, first_row, 1};
        const std::array<std::size_t, 3> group{local[0], local[1], 1};
        const std::array<std::size_t, 3> global{(job.w + group[0] - 1) / group[0] * group[0],
                                                (rows + group[1] - 1) / group[1] * group[1], 1};
        // PoCL aborts if one queue runs a kernel with an offset while another runs it without.
        const bool is_whole = rows == job.h;
        const cl_uint rank = !is_whole ? 3 : job.is_stencil() ? 2 : 1;
        if (clEnqueueNDRangeKernel(queue.get(), function.get(), rank, is_whole ? nullptr : offset.data(),
                                   global.data(), group.data(), after != nullptr ? 1 : 0,
                                   after != nullptr ? &after : nullptr, done) != CL_SUCCESS)
            throw std::runtime_error("the plain launch was refused");
    }

    void swap_buffers() {
        std::swap(from, to);
        function.set_args(from, to);
    }

    void steps(int count, waiting rule) {
        for (int step = 0; step < count; ++step) {
            launch(0, job.h);
            if (job.is_stencil()) swap_buffers();
            if (rule == waiting::after_each_step) clFinish(queue.get());
        }
        clFinish(queue.get());
    }

    std::vector<float> result() const {
        std::vector<float> values(job.w * job.h);
        queue.read(job.is_stencil() ? from : to, 0, from.size(), values.data()).wait();
        return values;
    }
};

enum class spelling { enqueue, run, expression };

struct our_loop {
    loop_case job;
    team workers;
    array<float> from;
    array<float> to;
    kernel code{source::from_string(loop_text), job.name()};

    our_loop(const team& runners, loop_case asked, std::span<const float> start)
        : job(asked), workers(runners), from(workers, start), to(workers, start) {}

    template <class Launch>
    void step_with(const Launch& launch) {
        const auto w = static_cast<int>(job.w);
        if (!job.is_stencil()) return launch(grid(job.w), in(from).split(), inout(to).split(), 0.5F, w);
        launch(grid(job.w, job.h), in(from).split(job.w).halo(1), out(to).split(job.w), w,
               static_cast<int>(job.h));
        std::swap(from, to);
    }

    void steps(int count, spelling how) {
        for (int step = 0; step < count; ++step) {
            if (how == spelling::enqueue)
                step_with([&](const auto&... rest) { enqueue(workers, code, rest...); });
            if (how == spelling::run) step_with([&](const auto&... rest) { run(workers, code, rest...); });
            if (how == spelling::expression) to += 0.5F * from;
        }
        workers.wait();
    }

    std::vector<float> result() const { return (job.is_stencil() ? from : to).to_vector(); }
};

void require_equal(const loop_case& job, std::span<const float> ours, std::span<const float> theirs) {
    for (std::size_t i = 0; i < theirs.size(); ++i)
        if (!(std::abs(ours[i] - theirs[i]) <= 1e-5F * std::abs(theirs[i])))
            throw std::runtime_error(fmt::format("{}: wrong result at {}", job.label(), i));
}

/// The microseconds of a step for each side. Both take the same steps in all, so their results can be
/// compared.
std::array<double, 2> time_steps(const std::function<void(int)>& theirs,
                                 const std::function<void(int)>& ours) {
    theirs(4);
    ours(4);
    const double guess = std::max(seconds_for([&] { theirs(4); }), seconds_for([&] { ours(4); })) / 4;
    const int count = std::clamp(static_cast<int>(0.03 / guess), 8, 2000);
    const std::vector<double> medians = median_seconds({[&] { theirs(count); }, [&] { ours(count); }}, 7);
    return {medians[0] / count * 1e6, medians[1] / count * 1e6};
}

std::string cell(const std::array<double, 2>& times) {
    return fmt::format("  {:8.1f} {:8.1f} {:5.2f}", times[0], times[1], times[0] / times[1]);
}

void compare_on(const worker& runner, const loop_case& job) {
    const std::vector<float> start = job.start();
    plain_loop plain(runner.device(), job, start);
    our_loop ours(runner, job, start);
    const auto timed = [&](waiting rule, spelling how) {
        return cell(time_steps([&](int count) { plain.steps(count, rule); },
                               [&](int count) { ours.steps(count, how); }));
    };
    std::string line = timed(waiting::at_the_end, spelling::enqueue);
    line += timed(waiting::after_each_step, spelling::run);
    if (!job.is_stencil()) line += timed(waiting::at_the_end, spelling::expression);
    if (runner == team::all()[0] && team::all().size() > 1) {
        ours.workers = team::all();
        ours.from = ours.from.to(ours.workers);
        ours.to = ours.to.to(ours.workers);
        line = fmt::format("{:<75}{}", line, timed(waiting::at_the_end, spelling::enqueue));
    }
    require_equal(job, ours.result(), plain.result());
    fmt::print("{:<22}{}\n", job.label(), line);
}

/// Two halves of a plate, each with a row of the other. A step runs the rows at the cut first, and trades
/// them on second queues while the rest runs.
class plain_exchange {
public:
    plain_exchange(const ocl::device& device, const loop_case& job, std::span<const float> start)
        : w_(job.w), rows_(job.h / 2 + 1), sides_{side({device, {w_, rows_}, start.first(w_ * rows_)}),
                                                  side({device, {w_, rows_}, start.last(w_ * rows_)})} {}

    void steps(int count) {
        for (int step = 0; step < count; ++step) {
            sides_[0].run(rows_ - 8, 0, rows_ - 2);
            sides_[1].run(0, 8, 1);
            sides_[0].take_row(sides_[1], rows_ - 1);
            sides_[1].take_row(sides_[0], 0);
            for (side& each : sides_) each.loop.swap_buffers();
        }
        for (const side& each : sides_) ocl::wait({each.arrived, each.loop.queue.marker()});
    }

    std::vector<float> upper_half() const { return sides_[0].loop.result(); }

private:
    struct side {
        plain_loop loop;
        ocl::queue copies{loop.context, loop.queue.device()};
        ocl::buffer pinned{loop.context, 2 * row_bytes(), CL_MEM_ALLOC_HOST_PTR};
        std::byte* rows = nullptr; ///< two, used in turn
        std::size_t turn = 0;
        ocl::event sent;
        ocl::event arrived;

        explicit side(plain_loop half) : loop(std::move(half)) {
            const ocl::mapping mapped = copies.map(pinned, CL_MAP_READ | CL_MAP_WRITE, 0, pinned.size());
            mapped.ready.wait();
            rows = static_cast<std::byte*>(mapped.data);
            // PoCL also aborts if it loads a kernel while another queue runs it.
            loop.launch(8, loop.job.h - 8);
            loop.queue.finish();
        }

        std::size_t row_bytes() const { return loop.job.w * sizeof(float); }

        void run(std::size_t edge, std::size_t interior, std::size_t row_to_send) {
            cl_event raw = nullptr;
            loop.launch(edge, 8, arrived.get(), &raw);
            const ocl::event edge_is_done = ocl::event::take(raw);
            loop.launch(interior, loop.job.h - 8);
            loop.queue.flush();
            turn = 1 - turn;
            sent = copies.read(loop.to, row_to_send * row_bytes(), row_bytes(), rows + turn * row_bytes(),
                               edge_is_done);
            copies.flush();
        }

        void take_row(const side& other, std::size_t row) {
            other.sent.wait();
            arrived =
                copies.write(loop.to, row * row_bytes(), row_bytes(), other.rows + other.turn * row_bytes());
            copies.flush();
        }
    };

    std::size_t w_;
    std::size_t rows_;
    std::array<side, 2> sides_;
};

/// Each half has a multiple of 8 rows with the other's.
void compare_on_two_contexts(const ocl::device& device, const loop_case& job) {
    const std::vector<float> start = job.start();
    const team two = team::of(std::vector{ocl::context(device), ocl::context(device)}).with_weights({1, 1});
    {
        plain_exchange plain(device, job, start);
        our_loop ours(two, job, start);
        const std::string line = cell(time_steps([&](int count) { plain.steps(count); },
                                                 [&](int count) { ours.steps(count, spelling::enqueue); }));
        require_equal(job, ours.result(), plain.upper_half());
        fmt::print("{:<22}{}\n", job.label(), line);
    }
    for (const worker& each : two) remove(each);
}

void run_all(std::size_t most_items) {
    const std::vector<loop_case> cases{{100, 100},   {317, 317},   {1000, 1000}, {1009, 1009},
                                       {3001, 3001}, {6000, 6000}, {9973, 9973}, {10'000},
                                       {100'003},    {1'000'000},  {9'999'991},  {100'000'000}};
    for (const worker& runner : team::all()) {
        fmt::print("\n{}: microseconds a step for plain OpenCL and yoke, and their "
                   "ratio\n{:<22}{:>25}{:>25}{:>25}{:>25}\n",
                   runner.name(), "", "enqueue", "run", "expression", "enqueue, all devices");
        const std::size_t most = runner == team::all()[0] ? most_items : most_items / 10;
        for (const loop_case& job : cases)
            if (job.w * job.h <= most) compare_on(runner, job);
        fmt::print("on two contexts, beside an overlapped exchange\n");
        for (const loop_case& job : {loop_case{992, 990}, loop_case{3008, 3006}, loop_case{8000, 7998}})
            if (job.w * job.h <= most) compare_on_two_contexts(runner.device(), job);
    }
}

} // namespace
} // namespace yoke::bench

int main(int argc, char** argv) try {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    const bool has_gpu = yoke::team::all()[0].properties().kind != yoke::device_kind::cpu;
    yoke::bench::run_all(argc > 1 ? std::stoul(argv[1]) : has_gpu ? 100'000'000 : 1'000'000);
} catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return 1;
}

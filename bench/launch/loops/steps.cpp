#include "launch/loops/sides.hpp"
#include "launch/loops/tables.hpp"

namespace yoke::bench {
namespace {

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

} // namespace

void compare_steps(std::size_t most_items) {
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
    }
}

} // namespace yoke::bench

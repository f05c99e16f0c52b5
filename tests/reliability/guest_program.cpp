/// A program that uses yoke, and begins or ends in the way that its argument names. It prints nothing, and
/// its exit status is 0 if all went well.
#include "reliability/jobs.hpp"

#include <cstdlib>
#include <map>
#include <string_view>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace {

namespace jobs = yoke::test::jobs;

// These are made before yoke's first use, and so destroyed after its exit handlers.
yoke::array<int> global_array;
std::vector<int, yoke::host_allocator<int>> global_pinned;

void require(bool holds) {
    if (!holds) std::_Exit(3);
}

yoke::team evenly() {
    const yoke::team all = yoke::team::all();
    return all.with_weights(std::vector<double>(all.size(), 1));
}

void queue_work(yoke::array<int>& values) {
    values = yoke::array<int>::filled(evenly(), 1 << 20, 1);
    for (int round = 0; round < 20; ++round) values = (values ^ round) & 0xffff;
}

void run_jobs() {
    require(jobs::split_launch(evenly(), 1) && jobs::fused_expression(evenly(), 2));
}

const bool ran_before_main = [] {
    if (std::getenv("GUEST_RUNS_BEFORE_MAIN") == nullptr) return false;
    run_jobs();
    queue_work(global_array);
    return true;
}();

/// Either outcome is right, as long as the process lives to tell it.
struct late_user {
    ~late_user() {
        evenly().wait();
        for (const jobs::job job : {jobs::split_launch, jobs::fused_expression}) {
            try {
                require(job(evenly(), 3));
            } catch (const yoke::error& refusal) {
                require(std::string_view(refusal.what()).find("exiting") != std::string_view::npos);
            }
        }
    }
};

[[noreturn]] void exit_with_work_queued() {
    yoke::array<int> values;
    queue_work(values);
    std::exit(0);
}

void exit_in_progress() {
    std::vector<int> values(96 * evenly().size());
    const yoke::grid items = yoke::grid(values.size()).local(32).on_progress([](double) { std::exit(0); });
    alarm(60);
    yoke::run(evenly(), jobs::add_kernel(), items, yoke::inout(values).split(), 1);
    require(false);
}

void in_forked_child(void (*action)()) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(120);
        action();
        std::exit(0);
    }
    int status = -1;
    require(waitpid(child, &status, 0) == child && status == 0);
}

void expect_refusal_after_fork() {
    try {
        run_jobs();
    } catch (const yoke::error& refusal) {
        if (std::string_view(refusal.what()).find("fork") != std::string_view::npos) std::_Exit(0);
    }
    require(false);
}

template <class Action>
void require_refusal_of(const Action& action) {
    try {
        action();
    } catch (const yoke::error& refusal) {
        return require(std::string_view(refusal.what()).find("fork") != std::string_view::npos);
    }
    require(false);
}

/// At the fork one task runs, one waits, and helper threads are idle.
void fork_with_tasks() {
    static std::optional<yoke::task_pool> pool(std::in_place, yoke::team::all()[0]);
    static const yoke::array<int> values(evenly(), std::vector<int>(1 << 22, 1));
    std::promise<void> started;
    std::promise<void> forked;
    static std::future<void> running = pool->submit([&](const yoke::worker&) {
        started.set_value();
        forked.get_future().wait();
    });
    const auto nothing = [](const yoke::worker&) {};
    static std::future<void> waiting = pool->submit(nothing);
    started.get_future().wait();
    in_forked_child([] {
        alarm(20);
        const auto task = [](const yoke::worker&) {};
        require_refusal_of([&] { pool->submit(task).get(); });
        require_refusal_of([&] { pool->invoke_all(std::vector{task}); });
        require_refusal_of([&] { yoke::task_pool(pool->workers()).submit(task).get(); });
        require_refusal_of([] { pool->wait(); });
        require_refusal_of([] { running.get(); });
        require_refusal_of([] { waiting.get(); });
        require_refusal_of([] { values.wait(); });
        require_refusal_of([] { (void)values.to_vector(); });
        require_refusal_of([] { (void)yoke::list_devices(); });
        pool.reset();
        std::_Exit(0);
    });
    forked.set_value();
    running.get();
    waiting.get();
}

const std::map<std::string_view, void (*)()> scenes{
    {"jobs", run_jobs},
    {"globals",
     [] {
         require(ran_before_main);
         global_pinned.resize(1 << 20);
         queue_work(global_array);
     }},
    {"exit", exit_with_work_queued},
    {"exit_in_progress", exit_in_progress},
    {"exit_on_a_thread", [] { std::thread(exit_with_work_queued).join(); }},
    {"exit_on_a_bystander",
     [] {
         run_jobs();
         queue_work(global_array);
         std::thread([] { std::exit(0); }).join();
     }},
    {"exit_while_starting", [] { require(yoke::team::all().size() > 0); }},
    {"exit_while_building", [] { require(jobs::split_launch(yoke::team::all(), 1)); }},
    {"work_in_destructors",
     [] {
         static const late_user before_first_use;
         evenly().wait();
         static const late_user before_first_build;
         queue_work(global_array);
         static const late_user after_first_build;
     }},
    {"fork_before_first_use",
     [] {
         require(jobs::add_kernel().name() == "add"); // making a kernel is no use of OpenCL
         in_forked_child(run_jobs);
         run_jobs();
     }},
    {"fork_with_tasks", fork_with_tasks},
    {"fork_after_first_use",
     [] {
         run_jobs();
         queue_work(global_array);
         in_forked_child(expect_refusal_after_fork);
         run_jobs();
     }},
};

} // namespace

int main(int argc, char** argv) {
    alarm(300); // a hang ends the process
    require(argc == 2);
    scenes.at(argv[1])();
}

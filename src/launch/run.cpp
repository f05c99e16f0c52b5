#include "yoke/launch/run.hpp"

#include "launch/declarations.hpp"
#include "launch/dispatcher.hpp"
#include "launch/lent_launch.hpp"
#include "launch/resident_arguments.hpp"
#include "launch/verification.hpp"
#include "trace/spans.hpp"

namespace yoke {
namespace detail {
namespace {

/// Returns once some build is ready. Shares by speed need not wait for the rest, fixed ones must, and a
/// launch that stays whole, or beside the parts of a `leader`, is built only where it will run.
std::vector<kernel_on_device> first_builds(const launch_job& job, launch_mode mode, const storage* leader,
                                           muster& workers) {
    if (mode == launch_mode::split && leader != nullptr && job.workers.weights().empty()) {
        for (std::size_t member = 0; member < workers.size(); ++member)
            if (std::ranges::count(leader->parts(), leader->pins()[member], &array_part::worker) != 0)
                workers.call_up(member, leader->parts().size() == 1 ? build_thread::this_one
                                                                    : build_thread::background);
        workers.wait_for_all();
        if (std::vector<kernel_on_device> ready = workers.ready(); !ready.empty()) return ready;
    }
    if (mode == launch_mode::split) {
        workers.call_up_for_a_split(!job.workers.weights().empty());
    } else {
        for (const std::size_t worker : order_of_preference(job.workers)) {
            workers.call_up(worker, build_thread::this_one);
            workers.wait_for_all();
            if (!workers.ready().empty()) break;
        }
    }
    return workers.ready_or_fail();
}

} // namespace
} // namespace detail

run_report run(const team& workers, const kernel& code, const grid& items,
               std::span<const argument> arguments) {
    using namespace detail;
    const auto start = std::chrono::steady_clock::now();
    const trace_span traced(activity::run, code.name());
    lent_launch lent({workers, code, items.request(), arguments});
    resident_arguments resident(workers, lent.arguments());
    const launch_job job{workers, code, items.request(), resident.arguments()};
    launch_mode mode = must_stay_whole(job) ? launch_mode::whole : launch_mode::split;

    muster present(workers, code, job.items.rank);
    const std::vector<kernel_on_device> ready = first_builds(job, mode, resident.leader(), present);
    const built_kernel& first = ready.front().built;
    const launch_shape shape = shape_launch(job, ready);
    const bool is_declared_whole = mode == launch_mode::whole;
    if (first.form == kernel_form::unsplittable) mode = launch_mode::whole;

    const bool is_split = mode == launch_mode::split;
    if (is_split && job.items.verify_tolerance && shape.layers() > 0)
        verify_declarations(job, shape, first.parameters);

    fixed_shares shares;
    if (is_split)
        shares =
            resident.leader() != nullptr ? resident.shares(job, shape, ready) : shares_for(workers, shape);
    resident.prepare(job, shape, shares, ready.front());

    run_report report;
    report.workers = dispatcher(job, shape, mode, shares, present).run();
    resident.finish();
    if (!is_split)
        report.not_split_because = is_declared_whole ? why_whole(job, first.parameters) : first.reason;
    lent.end();
    report.builds = present.build_counts();
    report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return report;
}

std::vector<parameter> parameters_of(const team& workers, const kernel& code, const grid& items) {
    detail::muster present(workers, code, items.request().rank);
    present.call_up_all();
    present.pass_on_build_counts();
    present.wait_for_a_success();
    return present.ready_or_fail().front().built.parameters;
}

std::vector<std::string> kernel_names(const team& workers, const source& text) {
    std::exception_ptr first_failure;
    for (const worker& member : workers) {
        const detail::worker_pin pin(member);
        try {
            return detail::list_kernel_names(pin->context(), pin->device(), pin->facts(), text);
        } catch (const no_device&) {
            if (&member + 1 == workers.end() && !first_failure) throw;
        } catch (const error&) {
            if (!first_failure) first_failure = std::current_exception();
        }
    }
    std::rethrow_exception(first_failure);
}

} // namespace yoke

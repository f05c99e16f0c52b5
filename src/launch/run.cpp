#include "yoke/launch/run.hpp"

#include "data/storage_copies.hpp"
#include "launch/balanced_launch.hpp"
#include "launch/kernel_memory.hpp"
#include "launch/repeated_launch.hpp"
#include "launch/team_builds.hpp"
#include "trace/spans.hpp"

namespace yoke {
namespace detail {
namespace {

/// The caller is about to hear of a failure, after which the outputs hold unspecified values but can be used.
void forget_failure_of_outputs(const launch_job& asked) {
    const std::shared_ptr<const launch_footprints> last = kernel_memory::of(asked.code).last_like(asked);
    for (std::size_t i = 0; i < asked.arguments.size(); ++i) {
        const argument_request& use = asked[i];
        const bool is_output =
            is_written(use) && (!use.is_plain || (last && !(*last)[i].all.may_write.empty()));
        if (is_output && use.data.array) forget_failure(*use.data.array, which_failures::thrown);
    }
}

std::shared_ptr<launch_receipt> start_or_repeat(const launch_job& asked, launch_call call) {
    if (auto balanced = start_balanced(asked, call)) return balanced;
    if (auto repeated = repeat_launch(asked, call)) return repeated;
    return std::make_shared<launch_receipt>(start_launch(asked, call));
}

} // namespace
} // namespace detail

run_report run(const team& workers, const kernel& code, const grid& items,
               std::span<const argument> arguments) {
    using namespace detail;
    const auto start = std::chrono::steady_clock::now();
    const trace_span traced(activity::run, code.name());
    const launch_job asked{workers, code, items.request(), arguments};
    try {
        const std::shared_ptr<launch_receipt> receipt = start_or_repeat(asked, launch_call::run);
        run_report report = *receipt->report;
        auto end = start;
        const auto note_the_time = [&] {
            end = std::chrono::steady_clock::now();
            report.seconds = std::chrono::duration<double>(end - start).count();
        };
        if (receipt->commands.empty()) note_the_time();
        receipt->wait([&](const worker& done) {
            note_the_time();
            run_report::share& share = *std::ranges::find(report.workers, done.id(), &run_report::share::id);
            if (share.chunks > 0 && share.seconds == 0) share.seconds = report.seconds;
        });
        receipt->waits.add(start, end);
        return report;
    } catch (const launch_error&) {
        forget_failure_of_outputs(asked);
        throw;
    } catch (const out_of_memory&) {
        forget_failure_of_outputs(asked);
        throw;
    }
}

queued_run enqueue(const team& workers, const kernel& code, const grid& items,
                   std::span<const argument> arguments) {
    using namespace detail;
    const trace_span traced(activity::run, code.name());
    return queued_run(start_or_repeat({workers, code, items.request(), arguments}, launch_call::enqueue));
}

std::vector<parameter> parameters_of(const team& workers, const kernel& code, const grid& items) {
    detail::team_builds present(workers, code, detail::cuts_to_try(items.request(), {}).front());
    present.build_on_any();
    present.pass_on_build_counts();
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

#include "launch/launch_start.hpp"

#include "base/fail.hpp"
#include "compile/kernel_variants.hpp"
#include "launch/array_arguments.hpp"
#include "launch/declarations.hpp"
#include "launch/lent_launch.hpp"
#include "launch/queued_launch.hpp"
#include "launch/repeated_launch.hpp"
#include "launch/verification.hpp"

namespace yoke::detail {
namespace {

/// Returns once some build is ready, or all have failed. Shares by speed need not wait for the rest, fixed
/// ones must, and a launch that stays whole, or beside an array's parts, is built only where it will run.
std::vector<kernel_on_device> first_builds(const launch_job& job, launch_mode mode, team_builds& workers) {
    const std::optional<std::size_t> leader = leading_array(job);
    if (mode == launch_mode::split && leader && job.workers.weights().empty()) {
        const storage& values = **job[*leader].data.array;
        for (const array_part& part : values.parts())
            workers.begin_on(values.member_of(part),
                             values.parts().size() == 1 ? build_thread::this_one : build_thread::background);
        workers.wait_for_all();
        if (std::vector<kernel_on_device> ready = workers.ready(); !ready.empty()) return ready;
    }
    if (mode == launch_mode::split) {
        workers.begin_for_a_split(!job.workers.weights().empty());
    } else {
        for (const std::size_t worker : order_of_preference(job.workers)) {
            workers.begin_on(worker, build_thread::this_one);
            workers.wait_for_all();
            if (!workers.ready().empty()) break;
        }
    }
    return workers.ready();
}

/// The variant of the kernel that is launched, and its builds. One that does not build leaves it to the usual
/// one to say why.
class launch_builds {
public:
    launch_builds(const launch_job& asked, launch_mode mode) : asked_(asked) {
        if (try_padded(mode) || try_as_written()) return;
        ready_ = first_builds(asked, mode, gather(asked.code));
        if (ready_.empty()) workers_->ready_or_fail();
    }

    const kernel& code() const { return *code_; }
    team_builds& workers() { return *workers_; }
    const std::vector<kernel_on_device>& ready() const { return ready_; }

    /// The worker that has all data, if the kernel is as written for that reason.
    std::optional<std::size_t> sole_holder() const { return sole_holder_; }

private:
    team_builds& gather(const kernel& code) {
        code_ = &code;
        return workers_.emplace(asked_.workers, code, asked_.items.rank);
    }

    bool try_padded(launch_mode mode) {
        const kernel* const code =
            gains_from_padding(asked_) ? variant_of(asked_.code, kernel_variant::padded) : nullptr;
        if (code == nullptr) return false;
        ready_ = first_builds(asked_, mode, gather(*code));
        return !ready_.empty() && skips_padding(ready_.front().built);
    }

    bool try_as_written() {
        const std::optional<std::size_t> holder = holder_of_all_data(asked_);
        const kernel* const code = holder ? variant_of(asked_.code, kernel_variant::as_written) : nullptr;
        if (code == nullptr) return false;
        gather(*code).begin_on(*holder, build_thread::this_one);
        workers_->wait_for_all();
        ready_ = workers_->ready();
        if (!ready_.empty()) sole_holder_ = holder;
        return !ready_.empty();
    }

    const launch_job& asked_;
    const kernel* code_ = nullptr;
    std::optional<team_builds> workers_;
    std::vector<kernel_on_device> ready_;
    std::optional<std::size_t> sole_holder_;
};

fixed_shares shares_of(const launch_job& job, const launch_shape& shape, launch_mode mode,
                       const launch_builds& builds) {
    if (const std::optional<std::size_t> holder = builds.sole_holder()) {
        fixed_shares shares(job.workers.size());
        shares[*holder].push_back({0, shape.layers()});
        return shares;
    }
    if (mode == launch_mode::whole) return {};
    const std::optional<std::size_t> leader = leading_array(job);
    return leader ? shares_beside_array(job, *leader, shape, builds.ready()) : shares_for(job.workers, shape);
}

void refuse_host_data(const launch_job& job) {
    for (std::size_t i = 0; i < job.arguments.size(); ++i)
        if (is_host_data(job[i]))
            fail<argument_error>(
                "{}: {}, argument {} is host memory, which enqueue cannot keep alive; put it in a "
                "yoke::array, or use run",
                job.code.source_name(), job.code.name(), i + 1);
}

bool has_host_data(const launch_job& job) {
    return std::ranges::any_of(job.arguments,
                               [](const argument& each) { return is_host_data(each.request()); });
}

/// A chunk fails on a helper thread, but the streams must learn that it is the caller who has heard of it.
std::vector<run_report::share> run_to_its_end(dispatcher&& launch) try {
    return launch.run();
} catch (const launch_error&) {
    fail_elsewhere(std::current_exception());
}

/// An output's last write may be a copy that comes after the kernels.
void add_writes_of_outputs(const launch_job& job, launch_receipt& receipt) {
    for (const argument& each : job.arguments) {
        const argument_request& use = each.request();
        if (!is_written(use) || !use.data.array || !*use.data.array) continue;
        for (const array_part& part : (*use.data.array)->parts())
            receipt.commands.push_back({part.worker.handle(), part.written});
    }
}

} // namespace

launch_receipt start_launch(const launch_job& asked, host_memory rule) {
    lent_launch lent(asked);
    if (rule == host_memory::refused)
        refuse_host_data({asked.workers, asked.code, asked.items, lent.arguments()});
    array_arguments arrays(asked.workers, lent.arguments());
    const launch_job given{asked.workers, asked.code, asked.items, arrays.arguments()};
    const bool is_declared_whole = must_stay_whole(given);
    launch_builds builds(given, is_declared_whole ? launch_mode::whole : launch_mode::split);
    lent.will_launch(builds.code());

    const launch_job job{asked.workers, builds.code(), asked.items, arrays.arguments()};
    const built_kernel& first = builds.ready().front().built;
    const launch_shape shape = shape_launch(job, builds.ready());
    const bool is_split = !is_declared_whole && first.form != kernel_form::unsplittable;
    const launch_mode mode = is_split ? launch_mode::split : launch_mode::whole;
    if (is_split && job.items.verify_tolerance && shape.layers() > 0)
        verify_declarations(job, shape, first.parameters);

    const fixed_shares shares = shares_of(job, shape, mode, builds);
    arrays.prepare(job, shape, shares, builds.ready().front());

    const auto report = std::make_shared<run_report>();
    launch_receipt receipt{report};
    std::optional<queued_launch> queued;
    if (has_host_data(job) || lent.holds_svm() || job.items.on_progress || (is_split && shares.empty())) {
        report->workers = run_to_its_end(dispatcher(job, shape, mode, shares, builds.workers()));
    } else {
        queued.emplace(job, shape, mode, shares, builds.workers()).queue();
        report->workers = queued->shares_taken();
        for (const stream_launch::launched_layers& each : queued->launched())
            receipt.commands.push_back({job.workers[each.member], each.end});
    }
    arrays.finish();
    add_writes_of_outputs(job, receipt);
    if (is_declared_whole)
        report->not_split_because = why_whole(job, first.parameters);
    else if (!is_split && !builds.sole_holder())
        report->not_split_because = first.reason;
    lent.end();
    report->builds = builds.workers().build_counts();
    if (const kernel_call* const call = queued ? queued->only_call() : nullptr)
        remember_launch(asked, shape, *call, builds.workers().slot_of(queued->launched().front().member),
                        *report);
    return receipt;
}

} // namespace yoke::detail

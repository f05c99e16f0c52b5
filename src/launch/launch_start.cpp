#include "launch/launch_start.hpp"

#include "base/fail.hpp"
#include "compile/kernel_variants.hpp"
#include "launch/declarations.hpp"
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
    if (mode != launch_mode::whole) {
        workers.begin_for_a_split(!job.workers.weights().empty());
    } else {
        for (const std::size_t worker : order_of_preference(job)) {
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
        return workers_.emplace(asked_.workers, code, cut_of(asked_));
    }

    bool try_padded(launch_mode mode) {
        const kernel* const code = gains_from_padding(asked_, likely_best(asked_.workers).kind)
                                       ? variant_of(asked_.code, kernel_variant::padded)
                                       : nullptr;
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
                       std::span<const kernel_on_device> ready, std::optional<std::size_t> sole_holder) {
    if (sole_holder) {
        fixed_shares shares(job.workers.size());
        shares[*sole_holder].push_back({0, shape.layers()});
        return shares;
    }
    if (mode == launch_mode::whole) return {};
    const std::optional<std::size_t> leader = leading_array(job);
    return leader ? shares_beside_array(job, *leader, shape, ready) : shares_for(job.workers, shape);
}

void refuse_host_data(const launch_job& job) {
    for (std::size_t i = 0; i < job.arguments.size(); ++i)
        if (is_host_data(job[i]))
            fail<argument_error>(
                "{}: {}, argument {} is host memory, which enqueue cannot keep alive; put it in a "
                "yoke::array, or use run",
                job.code.source_name(), job.code.name(), i + 1);
}

/// A launch with all settled but when its chunks run.
struct settled_launch {
    const launch_job& job;
    const launch_shape& shape;
    launch_mode mode;
    const fixed_shares& shares;
    team_builds& workers;
    argument_homes& homes;
    const built_kernel& first;

    bool must_be_waited_for(launch_call call) const {
        const bool is_shared_by_speed =
            mode == launch_mode::split && shares.empty() && job.workers.size() > 1;
        return (is_shared_by_speed && call == launch_call::run) || homes.holds_svm() ||
               job.items.on_progress || std::ranges::any_of(job.arguments, [](const argument& each) {
                   return is_host_data(each.request());
               });
    }

    /// Fills in the report's workers. If the launch was queued as one kernel, calls `was_one(call, member)`.
    template <class WasOne>
    launch_receipt start(launch_call call, const std::shared_ptr<run_report>& report,
                         const WasOne& was_one) const {
        homes.lay_out_outputs(job, shape, shares, first);
        launch_receipt receipt{report};
        planned_launch on_devices(job, shape, mode, first.parameters);
        std::optional<queued_launch> queued;
        if (must_be_waited_for(call)) {
            try {
                report->workers = dispatcher(job, shape, mode, shares, workers, on_devices).run();
            } catch (const launch_error&) {
                // A chunk fails on a helper thread, but the streams must learn that the caller has heard of
                // it.
                fail_elsewhere(std::current_exception());
            }
        } else {
            queued.emplace(job, shape, mode, shares, workers, on_devices).queue();
            report->workers = queued->shares_taken();
        }
        on_devices.finish(receipt);
        homes.finish();
        report->builds = workers.build_counts();
        if (const kernel_call* const only = queued ? queued->only_call() : nullptr)
            was_one(*only, on_devices.launched().front().member);
        return receipt;
    }
};

} // namespace

launch_receipt start_launch(const launch_job& asked, launch_call call) {
    argument_homes homes(asked);
    const launch_job given{asked.workers, asked.code, asked.items, homes.arguments()};
    if (call == launch_call::enqueue) refuse_host_data(given);
    const bool is_declared_whole = must_stay_whole(given);
    launch_builds builds(given, is_declared_whole ? launch_mode::whole : launch_mode::split);

    const launch_job job{asked.workers, builds.code(), asked.items, homes.arguments(), {}, asked.watch};
    const built_kernel& first = builds.ready().front().built;
    const launch_shape shape = shape_launch(job, builds.ready());
    homes.check(job, builds.ready().front());
    const bool is_split = !is_declared_whole && first.form != kernel_form::unsplittable;
    const launch_mode mode = is_split ? launch_mode::split : launch_mode::whole;
    if (is_split && job.items.verify_tolerance && shape.layers() > 0)
        verify_declarations(job, shape, first.parameters);

    const auto report = std::make_shared<run_report>();
    if (std::string reason = why_whole(job, first.parameters); !reason.empty())
        report->not_split_because = std::move(reason);
    else if (!is_split && !builds.sole_holder())
        report->not_split_because = first.reason;
    const fixed_shares shares = shares_of(job, shape, mode, builds.ready(), builds.sole_holder());
    return settled_launch{job, shape, mode, shares, builds.workers(), homes, first}.start(
        call, report, [&](const kernel_call& only, std::size_t member) {
            if (std::ranges::none_of(job.arguments, has_private_sums, &argument::request))
                remember_launch(asked, shape, only, builds.workers().slot_of(member), *report);
        });
}

launch_receipt start_shaped_launch(const launch_job& asked, const launch_shape& shape, launch_mode mode,
                                   const fixed_shares* shares) {
    team_builds workers(asked.workers, asked.code, shape.cut);
    argument_homes homes(asked);
    const launch_job job{asked.workers, asked.code, asked.items, homes.arguments(), asked.pieces};
    const std::vector<kernel_on_device> ready = first_builds(job, mode, workers);
    if (ready.empty()) workers.ready_or_fail();
    homes.check(job, ready.front());
    const fixed_shares chosen =
        shares != nullptr ? *shares : shares_of(job, shape, mode, ready, std::nullopt);
    const bool has_arrays = std::ranges::any_of(
        job.arguments, [](const argument& each) { return each.request().data.array != nullptr; });
    return settled_launch{job, shape, mode, chosen, workers, homes, ready.front().built}.start(
        has_arrays ? launch_call::enqueue : launch_call::run, std::make_shared<run_report>(),
        [](const kernel_call& /*only*/, std::size_t /*member*/) {});
}

} // namespace yoke::detail

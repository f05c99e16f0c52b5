#include "launch/partial_launch.hpp"

#include "base/fail.hpp"
#include "compile/analyser_program.hpp"
#include "compile/kernel_variants.hpp"
#include "launch/argument_check.hpp"
#include "launch/declarations.hpp"
#include "launch/launch_start.hpp"
#include "launch/verification.hpp"
#include "trace/spans.hpp"

namespace yoke::detail {
namespace {

/// A job with pieces of data in place of its own.
class job_on_pieces {
public:
    job_on_pieces(const launch_job& whole, const launch_course& course, std::span<const local_piece> data,
                  progress_listener on_progress = {})
        : whole_(whole), items_(whole.items), pieces_(data), touches_(*course.touches) {
        items_.on_progress = std::move(on_progress);
        for (std::size_t i = 0; i < data.size(); ++i) {
            argument_request use = whole[i];
            use.data.elements.data = data[i].data;
            use.data.array = data[i].array;
            arguments_.emplace_back(std::move(use));
        }
    }

    launch_job job() const {
        return {whole_.workers, whole_.code, items_, arguments_, pieces_, nullptr, &touches_};
    }

private:
    const launch_job& whole_;
    grid_request items_;
    std::span<const local_piece> pieces_;
    const launch_footprints& touches_;
    std::vector<argument> arguments_;
};

launch_shape part_of(launch_shape shape, index_range layers) {
    shape.part = layers;
    return shape;
}

launch_mode mode_of(const launch_course& course) {
    return course.why_whole ? launch_mode::whole : launch_mode::split;
}

bool can_take_arguments(launch_job job, kernel_on_device target) {
    return !failure_of([&] {
        argument_homes homes(job);
        homes.settle_roles(target.built.parameters,
                           *kernel_memory::of(job.code).known_as(target.built.knowledge));
        job.arguments = homes.arguments();
        check_arguments(job, target);
    });
}

} // namespace

kernel_outline::kernel_outline(const kernel& code, const build_record& record)
    : is_padded_(record.is_padded) {
    std::optional<kernel_notes> notes = decode_notes(record.notes);
    analyser_answer answer = analyser_answer::parsed(record.summary);
    if (!notes || (!answer.program && !record.summary.empty()))
        fail<launch_error>(
            "another rank describes {} in a way that this yoke cannot read; give all ranks the "
            "same version",
            code.name());
    answer.failure = record.why_none;
    static_cast<kernel_notes&>(built_) = std::move(*notes);
    known_ = kernel_memory::of(code).known_as(knowledge_from(answer, {}, code.name(), built_.parameters));
}

launch_job kernel_outline::job_for(const outlined_launch& asked) const {
    const kernel* const padded = is_padded_ ? variant_of(asked.code, kernel_variant::padded) : nullptr;
    return {nobody_, padded != nullptr ? *padded : asked.code, asked.items, asked.arguments};
}

/// An empty array stands in for each piece of data, as only its identity counts.
std::vector<settled_role> kernel_outline::roles_for(const outlined_launch& asked,
                                                    std::span<const std::size_t> twins) const {
    std::vector<argument> arguments;
    for (const argument& each : asked.arguments) {
        argument_request use = each.request();
        use.as_data.elements.data = nullptr; // its address differs between processes, and between calls
        const std::size_t twin = twins[arguments.size()];
        if (is_data(use))
            use.data.array = twin < arguments.size() ? arguments[twin].request().data.array
                                                     : std::make_shared<std::shared_ptr<storage>>();
        arguments.emplace_back(std::move(use));
    }
    const std::vector<local_piece> pieces(arguments.size());
    argument_homes homes({nobody_, asked.code, asked.items, arguments, pieces});
    homes.settle_roles(built_.parameters, *known_);
    std::vector<settled_role> roles;
    for (const argument& each : homes.arguments())
        roles.push_back({each.request().role, each.request().same_as});
    return roles;
}

/// What depends on a device is left to each process's `check`.
surveyed_cut kernel_outline::survey(const outlined_launch& asked, grid_cut cut,
                                    const local_size_limits& limits, analysis::data_bounds bounds) const {
    device_facts any_device;
    any_device.fp64 = true;
    any_device.local_memory = SIZE_MAX / 4;
    const kernel_on_device target{built_, any_device};
    const launch_job job = job_for(asked);
    const std::vector<std::string> values = check_arguments(job, target);
    check_declarations(job, built_.parameters);
    const launch_shape shape = shape_launch(job, cut, {&target, 1}, limits);
    return {shape, std::make_shared<const launch_footprints>(job, shape, known_, built_.parameters, values,
                                                             std::move(bounds))};
}

explanation kernel_outline::explain(const outlined_launch& asked, const launch_course& course) const {
    launch_job job = job_for(asked);
    job.touches = course.touches.get();
    return explanation_of(job, course.shape, built_.parameters, course.why_whole);
}

std::uint64_t partial_launch::fingerprint(const kernel& code) {
    return state_of(code).hash;
}

partial_launch::partial_launch(const team& workers, const outlined_launch& asked, grid_cut cut, padding rule)
    : job_{workers, build({workers, asked.code, asked.items, asked.arguments}, cut, rule), asked.items,
           asked.arguments} {}

/// Returns the variant of the kernel that it has built.
const kernel& partial_launch::build(const launch_job& asked, grid_cut cut, padding rule) {
    const auto builds = [&](const kernel& variant) {
        builds_ = std::make_shared<team_builds>(asked.workers, variant, cut);
        builds_->build_for_a_split();
        ready_ = builds_->ready();
        return !ready_.empty();
    };
    const kernel* const padded =
        rule == padding::if_it_pays && gains_from_padding(asked, likely_best(asked.workers).kind)
            ? variant_of(asked.code, kernel_variant::padded)
            : nullptr;
    if (padded != nullptr && builds(*padded) && skips_padding(ready_.front().built)) return *padded;
    if (!builds(asked.code)) builds_->ready_or_fail();
    return asked.code;
}

build_record partial_launch::record() {
    const built_kernel* lead = &ready_.front().built;
    if (lead->knowledge.may_differ_by_device && job_.workers.size() > 1) {
        builds_->wait_for_all();
        ready_ = builds_->ready(order_of_preference(job_));
        const auto able = std::ranges::find_if(
            ready_, [&](const kernel_on_device& each) { return can_take_arguments(job_, each); });
        lead = &(able != ready_.end() ? *able : ready_.front()).built;
    }
    const kernel_knowledge& known = lead->knowledge;
    return {encode_notes(*lead), known.printed ? *known.printed : "", known.why_none,
            state_of(job_.code).variant == kernel_variant::padded};
}

std::vector<std::uint64_t> partial_launch::digests() const {
    std::vector<std::uint64_t> all;
    all.reserve(ready_.size());
    for (const kernel_on_device& each : ready_) all.push_back(each.built.knowledge.digest);
    return all;
}

std::optional<std::string> partial_launch::why_unsplittable() const {
    const built_kernel& first = ready_.front().built;
    return first.form == kernel_form::unsplittable ? std::optional(first.reason) : std::nullopt;
}

local_size_limits partial_launch::limits_for(grid_cut cut) const {
    return local_size_limits_for(job_, cut, ready_);
}

void partial_launch::check(const launch_course& course, std::span<const local_piece> data) const {
    start_shaped_launch(job_on_pieces(job_, course, data).job(), part_of(course.shape, {}), mode_of(course));
}

void partial_launch::check_again(const launch_course& course, std::span<const local_piece> data) const try {
    const job_on_pieces given(job_, course, data);
    argument_homes(given.job()).check(given.job(), ready_.front());
    check_arguments(given.job(), ready_.front());
} catch (const argument_error&) {
    check(course, data); // Another worker may do.
}

queued_run partial_launch::start(const launch_course& course, index_range layers,
                                 std::span<const local_piece> data,
                                 const progress_listener& on_progress) const {
    const trace_span traced(activity::run, job_.code.name());
    const job_on_pieces given(job_, course, data, on_progress);
    return queued_run(std::make_shared<launch_receipt>(start_shaped_launch(
        given.job(), course.why_whole ? course.shape : part_of(course.shape, layers), mode_of(course))));
}

void partial_launch::verify(const launch_course& course, std::span<const local_piece> data) const {
    verify_declarations(job_on_pieces(job_, course, data).job(), course.shape,
                        ready_.front().built.parameters);
}

run_report::build_counts partial_launch::build_counts() const {
    return builds_->build_counts();
}

void partial_launch::pass_on_build_counts() const {
    builds_->pass_on_build_counts();
}

} // namespace yoke::detail

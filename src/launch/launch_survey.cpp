#include "launch/launch_survey.hpp"

#include "base/fail.hpp"
#include "compile/kernel_variants.hpp"
#include "launch/argument_check.hpp"
#include "launch/declarations.hpp"

namespace yoke::detail {
namespace {

/// Another cut costs another build, so it is tried only if a quarter of the launch needs more than this part
/// of the data, and taken only if it needs clearly less.
constexpr double most_room_of_a_good_cut = 0.5;
constexpr double room_that_repays_a_build = 0.6;

/// Fewer layers cannot be shared out evenly.
constexpr std::size_t enough_layers = 8;

/// Drivers lose the high bits of a global offset: PoCL may keep only 16.
bool needs_rewriting(const launch_job& job) {
    return std::ranges::max(job.items.offset) > UINT16_MAX ||
           std::ranges::any_of(job.arguments,
                               [](const argument& each) { return each.request().origin != 0; });
}

bool is_better_cut(const launch_footprints& other, const launch_shape& its_shape,
                   const launch_footprints& best, const launch_shape& shape) {
    if (other.why_whole() || its_shape.layers() < 2) return false;
    if (best.why_whole() || shape.layers() < 2) return true;
    return its_shape.layers() >= std::min(shape.layers(), enough_layers) &&
           other.room_for_a_quarter() < room_that_repays_a_build * best.room_for_a_quarter();
}

} // namespace

std::vector<kernel_on_device> first_builds(const launch_job& job, launch_mode mode, team_builds& workers) {
    const std::optional<std::size_t> leader = job.touches != nullptr ? leading_array(job) : std::nullopt;
    if (mode == launch_mode::split && leader && job.workers.weights().empty()) {
        const storage& values = **job[*leader].data.array;
        for (const array_part& part : values.places())
            workers.begin_on(values.member_of(part),
                             values.places().size() == 1 ? build_thread::this_one : build_thread::background);
        workers.wait_for_all();
        if (std::vector<kernel_on_device> ready = workers.ready(); !ready.empty()) return ready;
    }
    if (mode != launch_mode::whole) {
        workers.build_for_a_split();
    } else {
        for (const std::size_t worker : order_of_preference(job)) {
            workers.begin_on(worker, build_thread::this_one);
            workers.wait_for_all();
            if (!workers.ready().empty()) break;
        }
    }
    return workers.ready();
}

surveyed_cut best_cut(std::span<const grid_cut> cuts, cut_goal goal,
                      const std::function<surveyed_cut(grid_cut)>& survey) {
    surveyed_cut best = survey(cuts.front());
    if (const std::optional<std::string>& refusal = best.touches->refusal())
        fail<argument_error>("{}", *refusal);
    for (const grid_cut cut : cuts.subspan(1)) {
        if (!best.touches->why_whole() &&
            (goal == cut_goal::any_that_is_proved ||
             (best.shape.layers() > 1 && best.touches->room_for_a_quarter() <= most_room_of_a_good_cut)))
            break;
        surveyed_cut other = survey(cut);
        if (!other.touches->refusal() &&
            is_better_cut(*other.touches, other.shape, *best.touches, best.shape))
            best = std::move(other);
    }
    return best;
}

launch_survey::launch_survey(const launch_job& asked, purpose goal)
    : asked_(asked), goal_(goal), homes_(asked), memory_(kernel_memory::of(asked.code)), code_(&asked.code),
      touches_(memory_.last_like(asked)) {
    const std::vector<grid_cut> cuts = cuts_to_try(asked.items, asked.arguments);
    const grid_cut guess =
        touches_ && std::ranges::count(cuts, touches_->cut()) > 0 ? touches_->cut() : cuts.front();
    const bool was_whole = touches_ && touches_->why_whole();
    build(was_whole ? launch_mode::whole : launch_mode::split, guess);
    choose_cut(cuts);
    memory_.note_last(touches_);
    why_whole_ = touches_->why_whole();

    grid_cut cut = shape_.cut;
    const built_kernel& first = ready_.front().built;
    if (sole_holder_) {
        cut = workers_->cut();
    } else if (first.form == kernel_form::unsplittable) {
        why_whole_ = first.reason;
        cut.along = cut.dimensions - 1; // one build for all grids, as it may have variables of its own
    }
    const bool needs_builds = !sole_holder_ && (cut != guess || (was_whole && !why_whole_));
    if (needs_builds) build(mode(), cut);
    if (needs_builds || cut != shape_.cut) choose_cut({&cut, 1});
    if (!why_whole_ && !sole_holder_) why_whole_ = touches_->why_whole();
    if (mode() == launch_mode::split && job().workers.size() > 1 && leading_array(job())) {
        const kernel_on_device lead = ready_.front();
        ready_ = std::vector{lead};
        for (const kernel_on_device& each : first_builds(job(), launch_mode::split, *workers_))
            if (&each.built != &lead.built || &each.device != &lead.device) ready_.push_back(each);
    }
}

launch_mode launch_survey::mode() const {
    return why_whole_ || sole_holder_ ? launch_mode::whole : launch_mode::split;
}

/// A variant that does not build leaves it to the usual one to say why.
void launch_survey::build(launch_mode mode, grid_cut cut) {
    const auto builds = [&](const kernel& code) {
        if (workers_) workers_->pass_on_build_counts();
        code_ = &code;
        ready_ = first_builds(job(), mode, workers_.emplace(asked_.workers, code, cut));
        return !ready_.empty();
    };
    code_ = &asked_.code;
    const kernel* const padded = gains_from_padding(job(), likely_best(asked_.workers).kind)
                                     ? variant_of(asked_.code, kernel_variant::padded)
                                     : nullptr;
    const bool is_padded = padded != nullptr && builds(*padded) && skips_padding(ready_.front().built);
    if (!is_padded && !try_as_written({cut.dimensions, cut.dimensions - 1}) &&
        !builds(variant_for_cuts(asked_)))
        workers_->ready_or_fail();
    choose_lead();
}

bool launch_survey::try_as_written(grid_cut cut) {
    if (goal_ != purpose::running || needs_rewriting(asked_)) return false;
    const std::optional<std::size_t> holder = holder_of_all_data(job());
    const kernel* const code = holder ? variant_of(asked_.code, kernel_variant::as_written) : nullptr;
    if (code == nullptr) return false;
    code_ = code;
    workers_.emplace(asked_.workers, *code, cut).begin_on(*holder, build_thread::this_one);
    workers_->wait_for_all();
    ready_ = workers_->ready();
    if (!ready_.empty()) sole_holder_ = holder;
    return !ready_.empty();
}

/// Devices may see different kernels in one text. The first that can take the arguments decides, and workers
/// that see another stay out.
void launch_survey::choose_lead() {
    if (ready_.front().built.knowledge.may_differ_by_device && asked_.workers.size() > 1) {
        const bool first_counts = is_meant_for_first(asked_);
        if (first_counts) workers_->begin_on(0, build_thread::this_one);
        workers_->wait_for_all();
        ready_ = first_counts ? workers_->ready() : workers_->ready(order_of_preference(job()));
    }
    std::exception_ptr refusal;
    if (!try_leads(refusal)) {
        workers_->begin_all();
        workers_->wait_for_all();
        ready_ = workers_->ready(order_of_preference(job()));
        if (!try_leads(refusal)) std::rethrow_exception(refusal);
    }
    check_declarations(job(), ready_.front().built.parameters);
    homes_.check(job(), ready_.front());
}

bool launch_survey::try_leads(std::exception_ptr& first_refusal) {
    for (const kernel_on_device& each : ready_) {
        known_ = memory_.known_as(each.built.knowledge);
        try {
            homes_.settle_roles(each.built.parameters, *known_);
            values_ = check_arguments(job(), each);
        } catch (const argument_error&) {
            if (!first_refusal) first_refusal = std::current_exception();
            continue;
        }
        if (&each == ready_.data()) return true;
        std::vector<kernel_on_device> lead_first{each};
        for (const kernel_on_device& other : ready_)
            if (&other != &each) lead_first.push_back(other);
        ready_ = std::move(lead_first);
        return true;
    }
    return false;
}

std::shared_ptr<const launch_footprints> launch_survey::footprints_for(const launch_shape& shape) {
    const launch_job now = job();
    const auto with = [&](index_sources sources) {
        return memory_.footprints_for(now, shape, known_, ready_.front().built.parameters, values_,
                                      std::move(sources));
    };
    if (sole_holder_) return with({});
    std::shared_ptr<const launch_footprints> found = with(indices_.choose(now, *known_, bounds_for::inputs));
    if (!found->why_whole()) return found;
    index_sources more = indices_.choose(now, *known_, bounds_for::outputs_too);
    return more.bounds ? with(std::move(more)) : found;
}

void launch_survey::choose_cut(std::span<const grid_cut> cuts) {
    surveyed_cut best = best_cut(cuts, sole_holder_ ? cut_goal::any_that_is_proved : cut_goal::little_room,
                                 [&](grid_cut cut) {
                                     const launch_shape shape = shape_launch(job(), cut, ready_);
                                     return surveyed_cut{shape, footprints_for(shape)};
                                 });
    shape_ = best.shape;
    touches_ = std::move(best.touches);
}

} // namespace yoke::detail

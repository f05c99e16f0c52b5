#include "launch/partial_launch.hpp"

#include "launch/declarations.hpp"
#include "launch/dispatcher.hpp"
#include "launch/verification.hpp"
#include "trace/spans.hpp"

namespace yoke::detail {
namespace {

/// A job with pieces of data in place of its own.
class job_on_pieces {
public:
    job_on_pieces(const launch_job& whole, std::span<const host_piece> data,
                  progress_listener on_progress = {})
        : whole_(whole), items_(whole.items) {
        items_.on_progress = std::move(on_progress);
        for (std::size_t i = 0; i < data.size(); ++i) {
            argument_request use = whole[i];
            use.data.elements.data = data[i].data;
            arguments_.emplace_back(std::move(use));
            held_.push_back(data[i].bytes);
        }
    }

    launch_job job() const { return {whole_.workers, whole_.code, items_, arguments_, held_}; }

    std::vector<run_report::share> dispatch(const launch_shape& shape, launch_mode mode) const {
        const launch_job part = job();
        team_builds present(part.workers, part.code, shape.rank);
        const fixed_shares shares =
            mode == launch_mode::split ? shares_for(part.workers, shape) : fixed_shares();
        return dispatcher(part, shape, mode, shares, present).run();
    }

private:
    const launch_job& whole_;
    grid_request items_;
    std::vector<argument> arguments_;
    std::vector<index_range> held_;
};

launch_shape part_of(launch_shape shape, index_range layers) {
    shape.part = layers;
    return shape;
}

} // namespace

std::uint64_t partial_launch::fingerprint(const kernel& code) {
    return state_of(code).hash;
}

partial_launch::partial_launch(const team& workers, const kernel& code, const grid_request& items,
                               std::span<const argument> arguments)
    : job_{workers, code, items, arguments},
      builds_(std::make_unique<team_builds>(workers, code, items.rank)) {
    builds_->begin_for_a_split(!workers.weights().empty());
    ready_ = builds_->ready_or_fail();
}

partial_launch::~partial_launch() = default;

std::optional<std::string> partial_launch::why_whole() const {
    const built_kernel& first = ready_.front().built;
    // With too many arguments there is no name to give, and `check` will refuse them.
    if (must_stay_whole(job_) && job_.arguments.size() <= first.parameters.size())
        return detail::why_whole(job_, first.parameters);
    if (first.form == kernel_form::unsplittable) return first.reason;
    return std::nullopt;
}

local_size_limits partial_launch::limits() const {
    return local_size_limits_for(job_, ready_);
}

launch_shape partial_launch::shape_within(const local_size_limits& limits) const {
    return shape_launch(job_, ready_, limits);
}

void partial_launch::check(const launch_shape& shape, std::span<const host_piece> data) const {
    job_on_pieces(job_, data)
        .dispatch(part_of(shape, {}), why_whole() ? launch_mode::whole : launch_mode::split);
}

std::vector<run_report::share> partial_launch::run(const launch_shape& shape, index_range layers,
                                                   std::span<const host_piece> data,
                                                   const progress_listener& on_progress) const {
    const trace_span traced(activity::run, job_.code.name());
    return job_on_pieces(job_, data, on_progress).dispatch(part_of(shape, layers), launch_mode::split);
}

std::vector<run_report::share> partial_launch::run_whole(const launch_shape& shape,
                                                         std::span<const host_piece> data) const {
    const trace_span traced(activity::run, job_.code.name());
    return job_on_pieces(job_, data).dispatch(shape, launch_mode::whole);
}

void partial_launch::verify(const launch_shape& shape, std::span<const host_piece> data) const {
    verify_declarations(job_on_pieces(job_, data).job(), shape, ready_.front().built.parameters);
}

run_report::build_counts partial_launch::build_counts() const {
    return builds_->build_counts();
}

} // namespace yoke::detail

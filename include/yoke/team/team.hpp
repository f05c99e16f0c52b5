#pragma once

#include "yoke/base/export.hpp"
#include "yoke/team/worker.hpp"

#include <cstddef>
#include <iosfwd>
#include <memory>
#include <string_view>
#include <vector>

namespace yoke {

/// A device that `team::shared_context` considered and did not take.
struct left_out_device {
    std::string name;
    std::string reason;
};

/// An immutable list of workers that share a job. Cheap to copy, and any thread may use it.
class YOKE_API team {
public:
    /// Every distinct device, best first; the selector in YOKE_DEVICES narrows it. Workers start in the
    /// background. Throws `no_device` if there is none.
    static team all();

    /// The devices that a selector such as "gpu+fp64,cpu" names, best first. Throws `no_device`, listing the
    /// candidates, if it matches none.
    static team matching(std::string_view selector);

    /// The team of this thread's innermost `scoped_team`, or else `all()`.
    static team current();

    /// Workers for the devices that a filter keeps, best first. Hardware that several platforms offer is
    /// taken once. Throws `no_device`, with each reason, if nothing is left.
    static team of(const ocl::device_filter& filter);
    /// Workers for the devices of some platforms, best first. Hardware that several offer is taken once.
    /// Throws `no_device` if they have none.
    static team of(const std::vector<ocl::platform>& platforms);

    /// Workers for these devices, in this order, less each that is the same hardware as an earlier one. A
    /// sub-device gets an adopted worker with a context of its own.
    static team of(const std::vector<ocl::device>& devices);

    /// Adopts every device of these contexts, in this order, each with a new queue. `remove` gives a worker
    /// back; the caller's own references are never released.
    static team of(const std::vector<ocl::context>& contexts);

    /// Workers on one context, so that they share buffers and virtual memory, each with its own queue. Like
    /// devices build a kernel once between them. The same devices always give the same workers.
    ///
    /// It takes the best device with SVM that `selector` names, and the others that it names on that
    /// platform and that have SVM. Throws `no_device`, with each reason, if there is none.
    static team shared_context(std::string_view selector = "all");

    /// Workers on one context, so that they share buffers and virtual memory: `preferred` first, and then the
    /// devices of its platform that meet the `requirements`. Throws `no_device` if `preferred` does not.
    static team shared_context(const ocl::device& preferred, const ocl::device_filter& requirements);

    /// A team of one.
    team(const worker& only);

    /// A team of `members`, in their order. Throws `argument_error` for an empty list, or one that names a
    /// worker twice.
    explicit team(std::vector<worker> members);

    // No move operations: a team is never left empty.
    team(const team&) = default;
    team& operator=(const team&) = default;

    std::size_t size() const noexcept;

    /// Throws `argument_error` if `index` is out of range.
    const worker& operator[](std::size_t index) const;
    const worker* begin() const noexcept;
    const worker* end() const noexcept;

    /// A team of these workers with fixed shares of every launch and array, whatever its size. That makes a
    /// split repeatable. Takes one finite weight per worker, none negative and at least one positive.
    [[nodiscard]] team with_weights(std::vector<double> weights) const;

    /// What `with_weights` was given; empty if shares follow the workers' speed.
    const std::vector<double>& weights() const noexcept;

    /// Each worker's device, and each of their contexts once, in the workers' order.
    std::vector<ocl::device> devices() const;
    std::vector<ocl::context> contexts() const;

    /// Why `shared_context` passed over each other device of the platform. Empty for other teams.
    const std::vector<left_out_device>& left_out() const noexcept;

    /// Returns when all work queued on these workers is done. Throws `launch_error` if some of it failed.
    void wait() const;

    /// Teams are equal if they have the same workers in the same order, and the same weights.
    friend YOKE_API bool operator==(const team& a, const team& b) noexcept;

private:
    team(std::vector<worker> members, std::vector<left_out_device> left_out);

    struct state;
    std::shared_ptr<const state> state_;
};

/// Prints one line for each worker, and one for each device that was left out.
YOKE_API std::ostream& operator<<(std::ostream& stream, const team& workers);

/// Makes a team `team::current()` on this thread until the end of the scope, and keeps its workers from being
/// removed meanwhile.
class YOKE_API scoped_team {
public:
    explicit scoped_team(const team& workers);
    scoped_team(const scoped_team&) = delete;
    scoped_team& operator=(const scoped_team&) = delete;
    ~scoped_team();

private:
    friend class team;
    struct frame;
    std::unique_ptr<frame> frame_;
};

} // namespace yoke

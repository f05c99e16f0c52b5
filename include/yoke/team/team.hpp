#pragma once

#include "yoke/base/export.hpp"
#include "yoke/team/worker.hpp"

#include <cstddef>
#include <iosfwd>
#include <memory>
#include <string_view>
#include <vector>

namespace yoke {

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

    /// A team of one.
    team(const worker& only);

    /// These workers, in this order. Throws `argument_error` for an empty list, or one that names a worker
    /// twice.
    explicit team(std::vector<worker> members);

    // No move operations: a team is never left empty.
    team(const team&) = default;
    team& operator=(const team&) = default;

    std::size_t size() const noexcept;

    /// Throws `argument_error` if `index` is out of range.
    const worker& operator[](std::size_t index) const;
    const worker* begin() const noexcept;
    const worker* end() const noexcept;

    /// The same workers with fixed shares of every launch and array, whatever its size. That makes a split
    /// repeatable. Takes one finite weight per worker, none negative and at least one positive.
    [[nodiscard]] team with_weights(std::vector<double> weights) const;

    /// What `with_weights` was given; empty if shares follow the workers' speed.
    const std::vector<double>& weights() const noexcept;

    /// Returns when all work queued on these workers is done. Throws `launch_error` if some of it failed.
    void wait() const;

    /// Teams are equal if they have the same workers in the same order, and the same weights.
    friend YOKE_API bool operator==(const team& a, const team& b) noexcept;

private:
    struct roster;
    std::shared_ptr<const roster> roster_;
};

/// Prints one line for each worker.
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

#pragma once

#include "yoke/team/team.hpp"

#include <deque>

namespace yoke {
namespace detail {

/// Throws `argument_error` if `member` is not in `workers`.
YOKE_API std::size_t position_in(const team& workers, const worker& member);

} // namespace detail

/// One `State` for each worker of a team. A `task_pool` runs one task at a time on a worker, so its tasks may
/// use their worker's state without a lock.
template <class State>
class per_worker {
public:
    /// Value-initialises each state.
    explicit per_worker(const team& workers) : workers_(workers), states_(workers.size()) {}

    /// Makes each state with `make(worker)`, while that worker is `team::current()`.
    template <class Make>
    per_worker(const team& workers, Make make) : workers_(workers) {
        for (const worker& member : workers) {
            const scoped_team use(member);
            states_.emplace_back(make(member));
        }
    }

    /// Throws `argument_error` for a worker outside the team.
    State& operator[](const worker& member) { return states_[detail::position_in(workers_, member)]; }
    const State& operator[](const worker& member) const {
        return states_[detail::position_in(workers_, member)];
    }

    /// The states in the team's order.
    auto begin() { return states_.begin(); }
    auto end() { return states_.end(); }
    auto begin() const { return states_.begin(); }
    auto end() const { return states_.end(); }

private:
    team workers_;
    std::deque<State> states_; // holds types that cannot move, and real bools
};

} // namespace yoke

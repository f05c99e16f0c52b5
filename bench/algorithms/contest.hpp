#pragma once

#include "algorithms/measuring.hpp"

#include <yoke/yoke.hpp>

#include <optional>

namespace yoke::bench {

enum class entrant { best, whole_team, portable, cpu, cub, boost, openmp, tbb };

const char* name_of(entrant who);

struct job {
    std::string task;
    std::size_t size = 0;

    std::string title() const;
    friend auto operator<=>(const job&, const job&) = default;
};

/// Times each library at each job once, and checks that all who did a job agree on its result.
class contest {
public:
    contest();

    const worker& best() const { return best_; }
    bool has(entrant who) const { return can(who, "sum/f32/random"); }
    bool can(entrant who, const std::string& task) const;

    /// Nothing if the library is missing here, or lacks the task.
    std::optional<double> seconds(entrant who, const job& what);

    /// The jobs on whose result the libraries differed, and those that nobody but yoke did.
    const std::vector<std::string>& disagreements() const { return disagreements_; }
    std::vector<std::string> unchecked() const;

    /// One measurement, which is neither kept nor compared.
    measurement run(entrant who, const job& what, const pace& effort) const;

private:
    worker best_;
    std::optional<worker> cpu_;
    std::map<entrant, task_list> tasks_;
    std::map<job, std::map<entrant, measurement>> done_;
    std::vector<std::string> disagreements_;
};

} // namespace yoke::bench

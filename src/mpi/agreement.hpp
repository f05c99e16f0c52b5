#pragma once

#include "base/fail.hpp"
#include "mpi/messages.hpp"

#include <exception>
#include <string_view>

namespace yoke::detail {

/// Collective, and the first thing that every collective operation does. It takes the time of one message,
/// sleeps while it waits, and leaves the ranks in step.
///
/// If some rank has a `failure`, all throw that of the lowest, as `cluster::together` says. Otherwise, if
/// `call` differs between ranks, all throw an `argument_error` that shows the first line that differs. So
/// `call` should describe, a line for each, all that must be the same for the messages that follow to match.
class agreement {
public:
    /// `call` must outlive this. Each rank may add a `note` for the others.
    agreement(const communicator& ranks, std::string_view call, std::exception_ptr failure,
              const std::string& note = {});

    /// Whether nothing has gone wrong on this rank, and whether `conclude` would not have to wait.
    bool is_sound() const { return !failure_; }
    bool has_all_votes() { return votes_.is_done(); }

    /// Returns the notes by rank. Before it throws, it discards the early messages.
    std::vector<std::string> conclude();

private:
    std::string cast_vote(const std::string& note);

    const communicator& ranks_;
    std::string_view call_;
    std::exception_ptr failure_;
    gathering votes_;
};

inline void agree(const communicator& ranks, std::string_view call,
                  const std::exception_ptr& failure = nullptr) {
    agreement(ranks, call, failure).conclude();
}

/// Runs `step`, which makes no collective call, and then agrees.
template <class Step>
void together(const communicator& ranks, std::string_view call, const Step& step) {
    agree(ranks, call, failure_of(step));
}

} // namespace yoke::detail

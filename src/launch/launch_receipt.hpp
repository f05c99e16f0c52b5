#pragma once

#include "memory/event_wait.hpp"
#include "team/worker_state.hpp"
#include "yoke/launch/run_report.hpp"

namespace yoke::detail {

/// What a launch leaves to its caller: who does how much, and the commands that may still be running.
struct launch_receipt {
    struct last_command {
        worker on;
        ticket end;
    };

    std::shared_ptr<const run_report> report;
    std::vector<last_command> commands;
    wait_history waits = {}; ///< of `run`, which a repeated launch hands on from one receipt to the next

    /// Waits for all commands, calling `has_ended(worker)` after each, and then throws the first failure.
    template <class HasEnded>
    void wait(const HasEnded& has_ended) const {
        std::exception_ptr first_failure;
        for (const last_command& command : commands) {
            try {
                worker_pin(command.on)->stream().wait(command.end);
                has_ended(command.on);
            } catch (const error&) {
                if (!first_failure) first_failure = std::current_exception();
            }
        }
        if (first_failure) std::rethrow_exception(first_failure);
    }
};

} // namespace yoke::detail

#include "yoke/launch/queued_run.hpp"

#include "base/interruption.hpp"
#include "launch/launch_receipt.hpp"
#include "os/process_exit.hpp"

namespace yoke {

void queued_run::wait() const {
    const detail::interruptible_waits scope;
    // At exit the queues have been drained, and a static destructor must be able to ask.
    if (receipt_ && !detail::exiting()) receipt_->wait([](const worker& /*done*/) {});
}

run_report queued_run::report() const {
    return receipt_ ? *receipt_->report : run_report{};
}

} // namespace yoke

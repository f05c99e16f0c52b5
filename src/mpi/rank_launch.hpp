#pragma once

#include "mpi/rank_plan.hpp"

namespace yoke::detail {

/// Takes the steps of a `rank_plan`. While the caller's thread passes the messages, a helper thread starts
/// the kernels: starting may block until some of those messages have come.
class rank_launch {
public:
    /// Takes all the memory that the messages need, and begins the downloads. The ranks must then agree.
    rank_launch(cluster_launch& launch, std::shared_ptr<const rank_plan> plan);

    /// If it was started early and never run, the outputs are spoilt.
    ~rank_launch();

    void send_ahead_of(agreement& vote) { messages_.send_ahead_of(vote); }

    /// Starts the kernels before the ranks have agreed, if no result has to pass through a host.
    void start_early();

    /// Collective. Returns when the kernels have been started, with any failure in the receipt.
    void run();

    /// Collective. Runs `grid::verify` in place of the kernels.
    void verify();

    /// Collective. Takes what was written in staged memory to its holders, and returns when it is there.
    void return_results();

    /// Makes every later read of this rank's piece of an output throw.
    void spoil_outputs(const std::exception_ptr& failure) const noexcept;

private:
    void start_beside_messages();
    void start_batches() const;

    cluster_launch& launch_;
    std::shared_ptr<const rank_plan> plan_;
    std::vector<scratch_bytes> staged_;
    std::vector<std::vector<local_piece>> pieces_; ///< by batch and argument
    message_executor messages_;
    std::future<void> starting_;
};

} // namespace yoke::detail

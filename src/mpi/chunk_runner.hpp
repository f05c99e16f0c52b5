#pragma once

#include "mpi/cluster_launch.hpp"
#include "mpi/waiting.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>

namespace yoke::detail {

/// Runs a rank's chunks one after another on a helper thread, so that the caller's can move data meanwhile.
class chunk_runner {
public:
    /// Throws `std::system_error` if no thread can be had.
    explicit chunk_runner(cluster_launch& launch);
    chunk_runner(const chunk_runner&) = delete;
    chunk_runner& operator=(const chunk_runner&) = delete;

    /// Waits for the chunks that are left.
    ~chunk_runner();

    void add(index_range layers, std::vector<host_piece> data);

    /// The oldest chunk that has ended and has not been taken. After one has failed, the rest end at once.
    struct outcome {
        index_range layers;
        std::exception_ptr failure;
    };
    std::optional<outcome> take_ended();

    /// Pauses as `idle` says, or until a chunk ends.
    void pause(backoff& idle);

private:
    struct order {
        index_range layers;
        std::vector<host_piece> data;
    };

    void work() noexcept;

    cluster_launch& launch_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<order> waiting_;
    std::deque<outcome> ended_;
    bool is_closing_ = false;
    bool is_working_ = true;
};

} // namespace yoke::detail

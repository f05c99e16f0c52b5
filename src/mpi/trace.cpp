#include "yoke/mpi/trace.hpp"

#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "mpi/agreement.hpp"
#include "mpi/cluster_state.hpp"
#include "mpi/messages.hpp"
#include "mpi/trace_joining.hpp"
#include "os/files.hpp"
#include "trace/trace_file.hpp"
#include "yoke/trace/trace.hpp"

#include <fstream>
#include <limits>

namespace yoke {
namespace detail {
namespace {

template <class Value>
void send_now(const communicator& ranks, int to, std::span<const Value> values) {
    transfers(ranks).send(to, std::as_bytes(values));
}

template <class Value>
Value received_from(const communicator& ranks, int from) {
    Value value{};
    transfers(ranks).receive(from, std::as_writable_bytes(std::span(&value, 1)));
    return value;
}

/// Collective. What to add to this rank's clock to get rank 0's, by the quickest of a few round trips.
trace_time offset_to_first_rank(const communicator& ranks) {
    constexpr int trips = 8;
    trace_time offset = 0;
    trace_time quickest = std::numeric_limits<trace_time>::max();
    for (int trip = 0; ranks.rank() != 0 && trip < trips; ++trip) {
        const trace_time asked = trace_now();
        send_now(ranks, 0, std::span(&asked, 1));
        const auto theirs = received_from<trace_time>(ranks, 0);
        const trace_time took = trace_now() - asked;
        if (took < quickest) offset = theirs - (asked + took / 2);
        quickest = std::min(quickest, took);
    }
    for (int trip = 0; ranks.rank() == 0 && trip < trips * (ranks.size() - 1); ++trip) {
        received_from<trace_time>(ranks, 1 + trip / trips);
        const trace_time now = trace_now();
        send_now(ranks, 1 + trip / trips, std::span(&now, 1));
    }
    return offset;
}

} // namespace
} // namespace detail

/// Each rank records to a temporary file that has no name, so none is left behind by a crash.
class mpi::trace::recording {
public:
    recording(const cluster& ranks, std::string path) : cluster_(ranks), path_(std::move(path)) {
        using namespace detail;
        together(ranks.state().ranks, "beginning a trace", [&] {
            if (ranks.rank() == 0) open_joined_file();
        });
        const trace_time offset = offset_to_first_rank(ranks.state().ranks);
        trace_time origin = 0;
        together(ranks.state().ranks, "beginning each rank's trace", [&] {
            begin_own_trace();
            origin = trace_now() + offset;
        });
        const trace_time earliest = std::ranges::min(gather_on_all(ranks.state().ranks, origin));
        shift_ = static_cast<double>(origin - earliest) / 1e3;
    }

    void finish() {
        using namespace detail;
        const communicator& ranks = cluster_.state().ranks;
        together(ranks, "ending a trace", [&] { own_->finish(); });
        // A failure must not stop the messages, which the other side is waiting for.
        std::exception_ptr failure = failure_of([&] {
            for (std::string batch = next_batch(); !batch.empty(); batch = next_batch()) pass_on(batch);
        });
        if (ranks.rank() != 0) pass_on("");
        for (int from = 1; ranks.rank() == 0 && from < ranks.size(); ++from) {
            while (const auto size = received_from<std::size_t>(ranks, from)) {
                std::string batch(size, '\0');
                transfers(ranks).receive(from, std::as_writable_bytes(std::span(batch)));
                joined_->append(batch);
            }
        }
        if (!failure && ranks.rank() == 0) failure = failure_of([&] { close_joined_file(); });
        agree(ranks, "writing a trace", failure);
    }

    void finish_alone() {
        if (cluster_.rank() != 0) return;
        own_->finish();
        for (std::string batch = next_batch(); !batch.empty(); batch = next_batch()) joined_->append(batch);
        close_joined_file();
    }

private:
    void open_joined_file() { joined_.emplace(path_).append(detail::trace_opening); }

    void close_joined_file() {
        joined_->append(detail::trace_closing);
        joined_->close();
    }

    void begin_own_trace() {
        const detail::nameless_file file(detail::nameless_file::medium::disk, "a trace");
        own_lines_.open(file.path(), std::ios::binary);
        own_.emplace(file.path());
    }

    /// More of this rank's events, ready for the joined file; nothing after the last.
    std::string next_batch() {
        std::string batch;
        for (std::string line; batch.size() < detail::mib && std::getline(own_lines_, line);)
            batch += detail::joined_trace_line(line, cluster_.rank(), shift_);
        return batch;
    }

    void pass_on(const std::string& batch) {
        if (cluster_.rank() == 0) {
            joined_->append(batch);
            return;
        }
        const std::size_t size = batch.size();
        detail::send_now(cluster_.state().ranks, 0, std::span(&size, 1));
        detail::send_now(cluster_.state().ranks, 0, std::span(batch));
    }

    cluster cluster_;
    std::string path_;
    std::optional<detail::growing_file> joined_; ///< on rank 0
    std::optional<yoke::trace> own_;
    std::ifstream own_lines_;
    double shift_ = 0; ///< in microseconds
};

mpi::trace::trace(const cluster& ranks, const std::string& path)
    : recording_(std::make_unique<recording>(ranks, path)) {}

mpi::trace::~trace() {
    try {
        if (recording_) recording_->finish_alone();
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "yoke: %s\n", failure.what());
    }
}

void mpi::trace::finish() {
    if (const std::unique_ptr<recording> ending = std::move(recording_)) ending->finish();
}

} // namespace yoke

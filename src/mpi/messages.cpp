#include "mpi/messages.hpp"

#include "base/sizes.hpp"
#include "mpi/waiting.hpp"

#include <algorithm>
#include <numeric>

namespace yoke::detail {
namespace {

/// MPI sends one of this size without waiting for the other side to poll.
constexpr std::size_t small_message = 4 * kib;

template <class Byte, class Visit>
void for_each_message(std::span<Byte> bytes, const Visit& visit) {
    const std::size_t most = longest_message();
    for (std::size_t at = 0; at < bytes.size(); at += most)
        visit(bytes.data() + at, static_cast<int>(std::min(most, bytes.size() - at)));
}

} // namespace

std::size_t& longest_message() noexcept {
    static std::size_t bytes = gib;
    return bytes;
}

void transfers::send(int to, std::span<const std::byte> bytes, message_tag tag) {
    for_each_message(bytes, [&](const std::byte* piece, int size) {
        MPI_Isend(piece, size, MPI_BYTE, to, static_cast<int>(tag), ranks_, &requests_.emplace_back());
    });
}

void transfers::receive(int from, std::span<std::byte> bytes, message_tag tag) {
    for_each_message(bytes, [&](std::byte* piece, int size) {
        MPI_Irecv(piece, size, MPI_BYTE, from, static_cast<int>(tag), ranks_, &requests_.emplace_back());
    });
}

bool transfers::are_done() {
    if (requests_.empty()) return true;
    int have_ended = 0;
    MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &have_ended, MPI_STATUSES_IGNORE);
    if (have_ended != 0) requests_.clear();
    return have_ended != 0;
}

void transfers::wait() {
    for (backoff moving; !are_done(); moving.pause()) moving.reset();
}

std::optional<int> receive_if_come(const communicator& ranks, message_tag tag, std::span<std::byte> bytes) {
    MPI_Status status;
    int has_come = 0;
    // A probe that finds nothing is what makes MPI look at the network, so the second may find more.
    for (int probe = 0; probe < 2 && has_come == 0; ++probe)
        MPI_Iprobe(MPI_ANY_SOURCE, static_cast<int>(tag), ranks.get(), &has_come, &status);
    if (has_come == 0) return std::nullopt;
    transfers(ranks).receive(status.MPI_SOURCE, bytes, tag);
    return status.MPI_SOURCE;
}

void broadcast(const communicator& ranks, int from, std::span<std::byte> bytes) {
    for_each_message(bytes, [&](std::byte* piece, int size) {
        if (bytes.size() > small_message)
            MPI_Bcast(piece, size, MPI_BYTE, from, ranks.get());
        else
            call_patiently(MPI_Ibcast, piece, size, MPI_BYTE, from, ranks.get());
    });
}

std::string broadcast_text(const communicator& ranks, int from, std::string text) {
    std::size_t size = text.size();
    broadcast(ranks, from, std::as_writable_bytes(std::span(&size, 1)));
    text.resize(size);
    broadcast(ranks, from, std::as_writable_bytes(std::span(text)));
    return text;
}

void all_to_all(const communicator& ranks, std::span<const std::span<const std::byte>> outgoing,
                std::span<const std::span<std::byte>> incoming) {
    // MPI_Alltoallv cannot reach past 2^31 bytes. Each rank begins with its neighbours, so that none is
    // swamped.
    transfers moving(ranks);
    const int own = ranks.rank();
    for (int step = 1; step < ranks.size(); ++step) {
        const int from = (own + ranks.size() - step) % ranks.size();
        const int to = (own + step) % ranks.size();
        moving.receive(from, incoming[from]);
        moving.send(to, outgoing[to]);
    }
    std::ranges::copy(outgoing[own], incoming[own].begin());
}

std::vector<std::size_t> all_to_all(const communicator& ranks, std::span<const std::size_t> counts) {
    std::vector<std::size_t> told(counts.size());
    constexpr int size = sizeof(std::size_t);
    call_patiently(MPI_Ialltoall, counts.data(), size, MPI_BYTE, told.data(), size, MPI_BYTE, ranks.get());
    return told;
}

void gather_bytes_on_all(const communicator& ranks, std::span<const std::byte> own,
                         std::span<std::byte> all) {
    const auto size = static_cast<int>(own.size());
    call_patiently(MPI_Iallgather, own.data(), size, MPI_BYTE, all.data(), size, MPI_BYTE, ranks.get());
}

std::vector<std::string> gather_texts_on_all(const communicator& ranks, std::string_view own) {
    const std::vector<std::size_t> sizes = gather_on_all(ranks, own.size());
    const std::size_t total = std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
    std::vector<std::string> texts;
    texts.reserve(sizes.size());
    if (total > longest_message()) {
        for (int from = 0; from < ranks.size(); ++from)
            texts.push_back(broadcast_text(ranks, from, std::string(from == ranks.rank() ? own : "")));
        return texts;
    }
    std::vector<int> counts(sizes.size());
    std::ranges::transform(sizes, counts.begin(), [](std::size_t size) { return static_cast<int>(size); });
    std::vector<int> starts(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    std::string joined(total, '\0');
    call_patiently(MPI_Iallgatherv, std::span(own).data(), counts[ranks.rank()], MPI_BYTE, joined.data(),
                   counts.data(), starts.data(), MPI_BYTE, ranks.get());
    for (std::size_t from = 0; from < sizes.size(); ++from)
        texts.push_back(joined.substr(starts[from], sizes[from]));
    return texts;
}

} // namespace yoke::detail

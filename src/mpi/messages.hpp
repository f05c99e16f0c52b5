/// Bytes between ranks, in any amount. All ranks are taken to have one byte order and one size of `size_t`.
/// These calls spin while data moves, as MPI needs, so the ranks must be in step: call `agree` first.
#pragma once

#include "mpi/communicator.hpp"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace yoke::detail {

/// MPI counts in `int`, so longer messages are cut into pieces of this size. Tests lower it, on all ranks.
std::size_t& longest_message() noexcept;

/// Messages of one tag between two ranks arrive in the order in which they were sent.
enum class message_tag { data, order, result };

/// Sends and receives that are under way. Both sides must give the same size; an empty one sends nothing.
class transfers {
public:
    explicit transfers(const communicator& ranks) : ranks_(ranks.get()) {}
    transfers(transfers&&) = default;
    transfers& operator=(transfers&&) = delete;

    /// Waits, as MPI may be using the memory.
    ~transfers() { wait(); }

    void send(int to, std::span<const std::byte> bytes, message_tag tag = message_tag::data);
    void receive(int from, std::span<std::byte> bytes, message_tag tag = message_tag::data);

    /// Moves them along, and says whether all have ended.
    bool are_done();
    void wait();

private:
    MPI_Comm ranks_;
    std::vector<MPI_Request> requests_;
};

/// If some rank has sent a message with `tag`, of just this size, takes it and returns that rank.
std::optional<int> receive_if_come(const communicator& ranks, message_tag tag, std::span<std::byte> bytes);

/// Collective. `bytes` has one size on all ranks, and ends up as on rank `from`.
void broadcast(const communicator& ranks, int from, std::span<std::byte> bytes);

/// Collective. The text of rank `from`.
std::string broadcast_text(const communicator& ranks, int from, std::string text);

/// Collective. Sends `outgoing[r]` to rank r, and fills `incoming[r]` with what rank r sends here.
void all_to_all(const communicator& ranks, std::span<const std::span<const std::byte>> outgoing,
                std::span<const std::span<std::byte>> incoming);

/// Collective. Tells each rank r the number `counts[r]`, and returns what each rank has told this one.
std::vector<std::size_t> all_to_all(const communicator& ranks, std::span<const std::size_t> counts);

/// Collective. Fills `all` with each rank's `own`, in rank order. They have one size, which is below 2 GiB.
void gather_bytes_on_all(const communicator& ranks, std::span<const std::byte> own, std::span<std::byte> all);

/// Collective. Each rank's `own`, by rank.
template <class Value>
    requires std::is_trivially_copyable_v<Value>
std::vector<Value> gather_on_all(const communicator& ranks, const Value& own) {
    std::vector<Value> all(ranks.size());
    gather_bytes_on_all(ranks, std::as_bytes(std::span(&own, 1)), std::as_writable_bytes(std::span(all)));
    return all;
}

/// Collective. Each rank's text, by rank. They may differ in size.
std::vector<std::string> gather_texts_on_all(const communicator& ranks, std::string_view own);

} // namespace yoke::detail

/// The command's own messages between all ranks. What moves data is collective.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace yoke::cli {

int own_rank();

/// The lowest rank that says yes; -1 if none does.
int first_rank_where(bool is_so);

/// What `rank` has as `text`, which is short.
std::string text_from(int rank, std::string text);
int number_from(int rank, int number);

/// These two match, for any size. Only the sender and rank 0 call them.
void send_to_first_rank(std::span<const char> bytes);
void receive_from(int rank, std::span<char> bytes);

} // namespace yoke::cli

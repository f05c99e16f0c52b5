#include "cli/ending.hpp"
#include "cli/run/hand_over.hpp"

#include <algorithm>
#include <string_view>

namespace {

/// It is told before the flags are read, so that a mistake in them is reported by one rank only.
bool asks_for_mpi(int count, char** words) {
    return count > 2 && std::string_view(words[1]) == "run" &&
           std::count(words + 2, words + count, std::string_view("--mpi")) != 0;
}

} // namespace

int main(int count, char** words) {
    using namespace yoke::cli;
    try {
        if (asks_for_mpi(count, words)) hand_over_to_mpi(words);
        const auto [text, status] = std::visit([](const auto& call) { return outcome{perform(call)}; },
                                               parse_command_line(count, words));
        print_result(text);
        return ending_with(status);
    } catch (const std::exception& failure) {
        print_failure(failure);
        return ending_with(status_after(failure));
    }
}

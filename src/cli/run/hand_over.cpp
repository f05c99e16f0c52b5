#include "cli/run/hand_over.hpp"

#include "os/command/process.hpp"

#include <cstdlib>
#include <string_view>
#include <utility>

namespace yoke::cli {

std::string mpi_program() {
    return program_beside_this("yoke-mpi");
}

void hand_over_to_mpi(char** words) {
    replace_process(mpi_program(), words);
}

unsigned long ranks_led_by_this_process() {
    for (const auto& [rank_name, size_name] :
         {std::pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"), std::pair("PMI_RANK", "PMI_SIZE")}) {
        const char* const rank = std::getenv(rank_name);
        const char* const size = std::getenv(size_name);
        if (rank != nullptr && size != nullptr && std::string_view(rank) == "0")
            return std::strtoul(size, nullptr, 10);
    }
    return 0;
}

} // namespace yoke::cli

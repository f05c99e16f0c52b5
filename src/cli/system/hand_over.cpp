#include "cli/system/hand_over.hpp"

#include "yoke/base/error.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string_view>
#include <unistd.h>
#include <utility>

namespace yoke::cli {

std::string mpi_program() {
    std::error_code unknown;
    return std::filesystem::read_symlink("/proc/self/exe", unknown).replace_filename("yoke-mpi");
}

void hand_over_to_mpi(char** words) {
    const std::string program = mpi_program();
    execv(program.c_str(), words);
    if (errno != ENOENT) throw error(fmt::format("cannot start {}: {}", program, std::strerror(errno)));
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

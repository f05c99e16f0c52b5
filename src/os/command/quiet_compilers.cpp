#include "os/command/quiet_compilers.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fcntl.h>
#include <string_view>
#include <unistd.h>

namespace yoke::cli {

quiet_compilers::quiet_compilers() {
    if (std::getenv("YOKE_LOG") != nullptr) return;
    original_ = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    if (original_ >= 0) held_ = std::tmpfile();
    if (held_ != nullptr) dup2(fileno(held_), STDERR_FILENO);
}

quiet_compilers::~quiet_compilers() {
    if (original_ < 0) return;
    dup2(original_, STDERR_FILENO);
    close(original_);
    if (held_ == nullptr) return;
    const bool is_rewound = std::fseek(held_, 0, SEEK_SET) == 0;
    for (std::array<char, 1024> piece{};
         is_rewound && std::fgets(piece.data(), piece.size(), held_) != nullptr;) {
        // Compilers on several threads print word by word, so their lines may be mixed up.
        std::string_view rest = piece.data();
        for (std::size_t before = 0; before != rest.size();) {
            before = rest.size();
            rest.remove_prefix(std::min(rest.find_first_not_of("0123456789 .s\n"), rest.size()));
            for (const std::string_view word : {"error", "warning", "and", "generated"})
                if (rest.starts_with(word)) rest.remove_prefix(word.size());
        }
        if (!rest.empty()) std::fputs(piece.data(), stderr);
    }
    std::fclose(held_);
}

} // namespace yoke::cli

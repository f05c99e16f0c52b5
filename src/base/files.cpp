#include "base/files.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

namespace yoke::detail {

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
    std::FILE* file = std::fopen(path.c_str(), "rbe");
    if (file == nullptr) return std::nullopt;
    std::string bytes;
    std::array<char, 16384> piece{};
    while (bytes.size() <= limit && std::feof(file) == 0 && std::ferror(file) == 0)
        bytes.append(piece.data(), std::fread(piece.data(), 1, piece.size(), file));
    const int problem = std::ferror(file) != 0 ? errno : bytes.size() > limit ? EFBIG : 0;
    std::fclose(file);
    errno = problem;
    if (problem != 0) return std::nullopt;
    return bytes;
}

bool can_publish(const std::string& path) {
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    return access((folder / ".").c_str(), W_OK) == 0;
}

bool publish_file(const std::string& path, std::string_view bytes) {
    std::error_code ignored; // a folder that cannot be made shows when the file is opened
    std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
    std::string draft = path + ".draft-XXXXXX";
    const int file = mkostemp(draft.data(), O_CLOEXEC);
    if (file < 0) return false;
    while (!bytes.empty()) { // a write may be cut short, and only the next one says whether that is final
        const ssize_t written = write(file, bytes.data(), bytes.size());
        if (written <= 0) break;
        bytes.remove_prefix(static_cast<std::size_t>(written));
    }
    const bool published = close(file) == 0 && bytes.empty() && std::rename(draft.c_str(), path.c_str()) == 0;
    if (!published) unlink(draft.c_str());
    return published;
}

} // namespace yoke::detail

#include "base/files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <filesystem>
#include <mutex>
#include <poll.h>
#include <set>
#include <unistd.h>

namespace yoke::detail {
namespace {

struct read_files {
    std::mutex mutex;
    std::set<std::string> paths;
};

read_files& the_read_files() {
    static auto* const files = new read_files; // used during exit
    return *files;
}

} // namespace

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
    std::FILE* file = std::fopen(path.c_str(), "rbe");
    if (file == nullptr) return std::nullopt;
    {
        const std::lock_guard lock(the_read_files().mutex);
        the_read_files().paths.insert(path);
    }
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

bool was_read(const std::string& path) {
    const std::lock_guard lock(the_read_files().mutex);
    return std::ranges::any_of(the_read_files().paths, [&](const std::string& read) {
        std::error_code absent;
        return std::filesystem::equivalent(path, read, absent);
    });
}

bool write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) { // a write may be cut short, and only the next one says whether that is final
        const ssize_t written = write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR && errno != EAGAIN) return false;
        if (pollfd room{descriptor, POLLOUT, 0}; written < 0) poll(&room, 1, -1);
        bytes.remove_prefix(std::max<ssize_t>(written, 0));
    }
    return true;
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
    const bool is_whole = write_all(file, bytes);
    const bool published = close(file) == 0 && is_whole && std::rename(draft.c_str(), path.c_str()) == 0;
    if (!published) unlink(draft.c_str());
    return published;
}

} // namespace yoke::detail

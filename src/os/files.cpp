#include "os/files.hpp"

#include "base/fail.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <mutex>
#include <poll.h>
#include <set>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

namespace yoke::detail {
namespace {

struct input_files {
    std::mutex mutex;
    std::set<std::filesystem::path> paths;
    std::size_t next_pruning = 64; ///< At this many paths, those that lead to no file are dropped.
};

input_files& the_input_files() {
    static auto* const files = new input_files; // used during exit
    return *files;
}

} // namespace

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

std::size_t note_input_file(const std::string& path) {
    input_files& inputs = the_input_files();
    const std::lock_guard lock(inputs.mutex);
    std::error_code absent;
    inputs.paths.insert(std::filesystem::absolute(path, absent));
    if (inputs.paths.size() >= inputs.next_pruning) {
        std::erase_if(inputs.paths, [&](const auto& input) { return !exists(input, absent); });
        inputs.next_pruning = 2 * inputs.paths.size() + 64;
    }
    return inputs.paths.size();
}

bool is_input_file(const std::string& path) {
    const std::lock_guard lock(the_input_files().mutex);
    return std::ranges::any_of(the_input_files().paths, [&](const std::filesystem::path& input) {
        std::error_code absent;
        return equivalent(input, path, absent);
    });
}

std::FILE* open_in_memory(std::string& bytes) {
    return fmemopen(bytes.data(), bytes.size(), "rb");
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

std::shared_ptr<void> lock_between_processes(const std::string& path, std::uint64_t number,
                                             std::chrono::milliseconds patience) {
    const int file = can_publish(path) ? open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file < 0) return nullptr;
    const auto set = [file, number](short kind) {
        struct flock byte = {
            .l_type = kind, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(number >> 2U), .l_len = 1};
        return fcntl(file, F_OFD_SETLK, &byte) == 0;
    };
    std::shared_ptr<void> held(new int(file), [file, set](const int* token) {
        delete token;
        set(F_UNLCK); // a forked child may have the file open too
        close(file);
    });
    const auto end = std::chrono::steady_clock::now() + patience;
    while (!set(F_WRLCK)) {
        if (errno != EAGAIN || std::chrono::steady_clock::now() > end) return nullptr;
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    return held;
}

nameless_file::nameless_file(medium where, std::string_view purpose) {
    if (where == medium::memory) {
        descriptor_ = memfd_create("yoke", MFD_CLOEXEC);
        if (descriptor_ < 0)
            fail<error>("cannot make a file in memory for {}: {}", purpose, std::strerror(errno));
        return;
    }
    const char* const folder = std::getenv("TMPDIR");
    std::string name = std::string(folder != nullptr && *folder != '\0' ? folder : "/tmp") + "/yoke-XXXXXX";
    descriptor_ = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor_ < 0)
        fail<argument_error>("cannot make the temporary file '{}' for {}: {}; set TMPDIR", name, purpose,
                             std::strerror(errno));
    unlink(name.c_str());
}

nameless_file::~nameless_file() {
    close(descriptor_);
}

std::string nameless_file::path() const {
    return fmt::format("/dev/fd/{}", descriptor_);
}

} // namespace yoke::detail

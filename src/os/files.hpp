#pragma once

#include "yoke/base/export.hpp"
#include <cstdio>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace yoke::detail {

/// The bytes of a file, or nothing if it cannot be read or is longer than `limit`. Then `errno` says why.
std::optional<std::string> read_file(const std::string& path, std::size_t limit);

/// Marks a file as one of the user's inputs, which no output may replace. Returns how many are marked. Files
/// that have been deleted are forgotten in time, so that number is bounded by those that exist.
std::size_t note_input_file(const std::string& path);

/// Whether the file at `path` has been marked so, under any name.
bool is_input_file(const std::string& path);

/// A stream that reads `bytes`, which must outlive it. If it is null, `errno` says why.
YOKE_API std::FILE* open_in_memory(std::string& bytes);

/// Waits for room where there is none. If it returns false, `errno` says why.
YOKE_API bool write_all(int descriptor, std::string_view bytes);

/// Replaces the file at `path` by a rename, so that no reader sees a part of it, and makes its folder if
/// need be. Returns whether that worked.
bool publish_file(const std::string& path, std::string_view bytes);

/// Makes the folder of `path`, and says whether a file can be written there.
bool can_publish(const std::string& path);

/// Waits until no other holder has the lock of that `number` in the file at `path`, which is made if need be,
/// and holds it while the result lives. Null if that is not possible, or takes longer than `patience`.
std::shared_ptr<void> lock_between_processes(const std::string& path, std::uint64_t number,
                                             std::chrono::milliseconds patience);

/// A file that is in no folder, so that not even a crash leaves it behind.
class YOKE_API nameless_file {
public:
    enum class medium { memory, disk };

    /// Throws `error`, whose message has the `purpose`, such as "a trace".
    nameless_file(medium where, std::string_view purpose);
    nameless_file(const nameless_file&) = delete;
    nameless_file& operator=(const nameless_file&) = delete;
    ~nameless_file();

    int descriptor() const { return descriptor_; }

    /// Opens the file while this object lives. What was opened may outlast it.
    std::string path() const;

private:
    int descriptor_ = -1;
};

} // namespace yoke::detail

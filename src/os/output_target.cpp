#include "os/output_target.hpp"
#include "base/text.hpp"

#include "base/fail.hpp"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

namespace yoke::detail {
namespace {

enum class descriptor_owner { nobody, this_process, another_process };

/// Whose open files are the entries of `folder`, a path without links.
descriptor_owner owner_of_descriptors_in(const std::string& folder) {
    if (fnmatch("/proc/[0-9]*/fd", folder.c_str(), 0) != 0) return descriptor_owner::nobody;
    std::error_code unknown; // In a container, the number there need not be `process_id()`.
    const bool is_own = folder.starts_with(std::filesystem::canonical("/proc/self", unknown).string() + '/');
    return is_own ? descriptor_owner::this_process : descriptor_owner::another_process;
}

output_target target_at_descriptor(const std::string& path, const std::string& number) {
    const int descriptor = as_integer<int>(number).value_or(-1);
    const int mode = fcntl(descriptor, F_GETFL);
    if (mode < 0 || (mode & O_ACCMODE) == O_RDONLY)
        fail<argument_error>("descriptor {} is not open for writing", number);
    return {path, true, descriptor};
}

} // namespace

output_target output_target_at(const std::string& path) {
    namespace fs = std::filesystem;
    struct stat about{};
    const bool exists = stat(path.c_str(), &about) == 0;
    if (!exists && (errno != ENOENT || path.empty())) throw argument_error(std::strerror(errno));
    if (exists && S_ISDIR(about.st_mode)) throw argument_error("that is a folder; name a file");

    // Link by link, since the last may lead to no file yet, and that of a descriptor must not be followed.
    fs::path place = fs::absolute(path);
    for (std::error_code problem;; place = place.parent_path() / fs::read_symlink(place)) {
        const fs::path folder = fs::canonical(place.parent_path(), problem);
        if (problem) throw argument_error(problem.message());
        place = folder / place.filename();
        const descriptor_owner owner = owner_of_descriptors_in(folder);
        if (owner == descriptor_owner::this_process) return target_at_descriptor(path, place.filename());
        if (owner == descriptor_owner::another_process) return {path, true};
        if (!fs::is_symlink(place, problem)) break;
    }
    if (exists && access(path.c_str(), W_OK) != 0) throw argument_error(std::strerror(errno));
    return exists && !S_ISREG(about.st_mode) ? output_target{path, true} : output_target{place};
}

int open_stream(const output_target& stream) {
    const int descriptor = stream.descriptor >= 0 ? fcntl(stream.descriptor, F_DUPFD_CLOEXEC, 0)
                                                  : open(stream.path.c_str(), O_WRONLY | O_CLOEXEC);
    struct stat about{};
    if (descriptor >= 0 && fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode))
        lseek(descriptor, 0, SEEK_END);
    return descriptor;
}

bool name_one_file(const std::string& first, const std::string& second) {
    namespace fs = std::filesystem;
    std::error_code absent;
    if (fs::exists(first, absent))
        return fs::is_regular_file(first, absent) && fs::equivalent(first, second, absent);
    const fs::path one = fs::absolute(first, absent);
    const fs::path other = fs::absolute(second, absent);
    return one.filename() == other.filename() &&
           fs::equivalent(one.parent_path(), other.parent_path(), absent);
}

} // namespace yoke::detail

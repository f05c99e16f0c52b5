#include "os/growing_file.hpp"

#include "base/fail.hpp"
#include "os/files.hpp"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <map>
#include <mutex>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace yoke::detail {
namespace {

std::atomic<bool> older_traces_stay = false;

struct growing_files {
    std::mutex mutex;
    std::map<const growing_file*, output_target> targets;
};

growing_files& the_growing_files() {
    static auto* const files = new growing_files; // used during exit
    return *files;
}

void claim_target(const growing_file* file, const output_target& target) {
    if (is_input_file(target.path)) throw argument_error("this process reads that file; name another");
    const std::lock_guard lock(the_growing_files().mutex);
    for (const auto& [other_file, other] : the_growing_files().targets)
        if (name_one_file(target.path, other.path))
            throw argument_error("another trace is being written there; give each its own file");
    the_growing_files().targets[file] = target;
}

void release_target(const growing_file* file) {
    const std::lock_guard lock(the_growing_files().mutex);
    the_growing_files().targets.erase(file);
}

} // namespace

void growing_file::keep_older_files() noexcept {
    older_traces_stay = true;
}

growing_file::growing_file(std::string name) : name_(std::move(name)) {
    try {
        target_ = output_target_at(name_);
        claim_target(this, target_);
        if (target_.is_stream)
            descriptor_ = open_stream(target_);
        else
            open_file();
        if (descriptor_ < 0) throw argument_error(std::strerror(errno));
    } catch (const std::exception& refusal) {
        release_target(this);
        fail<argument_error>("cannot write the trace '{}': {}", name_, refusal.what());
    }
}

growing_file::~growing_file() {
    if (descriptor_ >= 0) ::close(descriptor_);
    if (!draft_.empty()) unlink(draft_.c_str());
    release_target(this);
}

void growing_file::open_file() {
    descriptor_ = open(target_.path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ >= 0 || errno != EEXIST) return;
    draft_ = target_.path + ".draft-XXXXXX";
    descriptor_ = mkostemp(draft_.data(), O_CLOEXEC);
    struct stat older{};
    if (descriptor_ >= 0 && stat(target_.path.c_str(), &older) == 0)
        fchmod(descriptor_, older.st_mode & 0777);
}

void growing_file::append(std::string_view bytes) {
    if (first_errno_ == 0 && !write_all(descriptor_, bytes)) first_errno_ = errno;
}

void growing_file::close() {
    if (::close(std::exchange(descriptor_, -1)) != 0 && first_errno_ == 0) first_errno_ = errno;
    release_target(this);
    if (first_errno_ != 0)
        fail<error>("the trace '{}' is incomplete: {}", name_, std::strerror(first_errno_));
    if (draft_.empty() || older_traces_stay) return;
    if (is_input_file(target_.path))
        fail<error>("cannot write the trace '{}': this process reads that file; name another", name_);
    if (std::rename(draft_.c_str(), target_.path.c_str()) != 0)
        fail<error>("cannot write the trace '{}': {}", name_, std::strerror(errno));
    draft_.clear();
}

} // namespace yoke::detail

#include "cli/system/files_to_remove.hpp"

#include <atomic>
#include <unistd.h>

namespace yoke::cli {
namespace {

std::atomic<const std::vector<std::string>*> paths_to_remove = nullptr;

void remove_and_end(int number) {
    if (const auto* const paths = paths_to_remove.load())
        for (const std::string& path : *paths) unlink(path.c_str());
    std::signal(number, SIG_DFL);
    std::raise(number);
}

} // namespace

files_to_remove::files_to_remove() {
    struct sigaction remove{};
    remove.sa_handler = remove_and_end;
    for (std::size_t i = 0; i < before_.size(); ++i) {
        sigaction(held_signals::held[i], nullptr, &before_[i]);
        if (before_[i].sa_handler != SIG_IGN) sigaction(held_signals::held[i], &remove, nullptr);
    }
}

files_to_remove::~files_to_remove() {
    for (std::size_t i = 0; i < before_.size(); ++i) sigaction(held_signals::held[i], &before_[i], nullptr);
    paths_to_remove = nullptr;
}

void files_to_remove::are(const std::vector<std::string>& paths) {
    if (paths_to_remove.load() != nullptr) return;
    paths_ = paths;
    paths_to_remove = &paths_;
}

} // namespace yoke::cli

#include "os/command/signals.hpp"

#include "yoke/base/error.hpp"

#include <atomic>
#include <unistd.h>

namespace yoke::cli {
namespace {

std::atomic<int> noted_signal = 0;

std::atomic<const std::vector<std::string>*> paths_to_remove = nullptr;

void remove_and_end(int number) {
    if (const auto* const paths = paths_to_remove.load())
        for (const std::string& path : *paths) unlink(path.c_str());
    std::signal(number, SIG_DFL);
    std::raise(number);
}

/// Gives `handler` each of the held signals that is not ignored.
void handle_held_signals(void (*handler)(int), held_signals::actions& before) {
    struct sigaction action{};
    action.sa_handler = handler;
    for (std::size_t i = 0; i < before.size(); ++i) {
        sigaction(held_signals::held[i], nullptr, &before[i]);
        if (before[i].sa_handler != SIG_IGN) sigaction(held_signals::held[i], &action, nullptr);
    }
}

void restore_held_signals(const held_signals::actions& before) {
    for (std::size_t i = 0; i < before.size(); ++i) sigaction(held_signals::held[i], &before[i], nullptr);
}

} // namespace

held_signals::held_signals() {
    handle_held_signals([](int number) { noted_signal = number; }, before_);
}

held_signals::~held_signals() {
    restore_held_signals(before_);
    if (noted_signal != 0) std::raise(noted_signal);
}

void held_signals::stop_if_any() {
    if (noted_signal != 0) throw error("interrupted");
}

files_to_remove::files_to_remove() {
    handle_held_signals(remove_and_end, before_);
}

files_to_remove::~files_to_remove() {
    restore_held_signals(before_);
    paths_to_remove = nullptr;
}

void files_to_remove::are(const std::vector<std::string>& paths) {
    if (paths_to_remove.load() != nullptr) return;
    paths_ = paths;
    paths_to_remove = &paths_;
}

} // namespace yoke::cli

#include "cli/system/held_signals.hpp"

#include "yoke/base/error.hpp"

#include <atomic>

namespace yoke::cli {
namespace {

std::atomic<int> noted_signal = 0;

} // namespace

held_signals::held_signals() {
    struct sigaction note{};
    note.sa_handler = [](int number) { noted_signal = number; };
    for (std::size_t i = 0; i < held.size(); ++i) {
        sigaction(held[i], nullptr, &before_[i]);
        if (before_[i].sa_handler != SIG_IGN) sigaction(held[i], &note, nullptr);
    }
}

held_signals::~held_signals() {
    for (std::size_t i = 0; i < held.size(); ++i) sigaction(held[i], &before_[i], nullptr);
    if (noted_signal != 0) std::raise(noted_signal);
}

void held_signals::stop_if_any() {
    if (noted_signal != 0) throw error("interrupted");
}

} // namespace yoke::cli

#include "schedule/rate_book.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <vector>

namespace yoke::detail {
namespace {

/// Reads a number and the space after it from the front of `line`.
template <class Number>
bool take_number(std::string_view& line, Number& number) {
    const auto [end, problem] = std::from_chars(line.data(), line.data() + line.size(), number);
    line.remove_prefix(static_cast<std::size_t>(end - line.data()));
    if (problem != std::errc() || !line.starts_with(' ')) return false;
    line.remove_prefix(1);
    return true;
}

bool is_plausible(pace speed) {
    return speed.slowest > 1e-9 && speed.slowest <= speed.mean && speed.mean < 1e18;
}

} // namespace

rate_book rate_book::from_text(std::string_view text) {
    rate_book book;
    for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
        std::string_view line = text.substr(0, end);
        text.remove_prefix(end + 1);
        std::uint64_t key = 0;
        entry read;
        if (!take_number(line, key) || !take_number(line, read.speed.mean) ||
            !take_number(line, read.speed.slowest) || !is_plausible(read.speed))
            continue;
        if (!take_number(line, read.idle_launches) || !take_number(line, read.idle_launches_before_retry))
            read = {read.speed};
        entry& noted = book.use_entry(key);
        read.last_use = noted.last_use;
        noted = read;
    }
    return book;
}

std::string rate_book::to_text() const {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> keys_by_use;
    keys_by_use.reserve(entries_.size());
    for (const auto& [key, each] : entries_) keys_by_use.emplace_back(each.last_use, key);
    std::ranges::sort(keys_by_use);
    std::string text;
    for (const auto& [use, key] : keys_by_use) {
        const entry& each = entries_.at(key);
        text += fmt::format("{} {} {} {} {} \n", key, each.speed.mean, each.speed.slowest, each.idle_launches,
                            each.idle_launches_before_retry);
    }
    return text;
}

std::optional<pace> rate_book::recall(std::uint64_t key) const {
    const auto found = entries_.find(key);
    if (found == entries_.end() || found->second.idle_launches >= found->second.idle_launches_before_retry)
        return std::nullopt;
    return found->second.speed;
}

void rate_book::record(std::uint64_t key, pace measured) {
    const std::optional<pace> earlier = recall(key);
    entry& noted = use_entry(key);
    const bool confirms_idleness = !earlier && measured.mean < 1.5 * noted.speed.mean;
    noted.idle_launches_before_retry = confirms_idleness ? noted.idle_launches_before_retry * 8 : first_retry;
    // The arithmetic mean leans to the faster figure, as it should: noise only ever slows a worker.
    noted.speed = earlier
                      ? pace{(earlier->mean + measured.mean) / 2, (earlier->slowest + measured.slowest) / 2}
                      : measured;
    noted.idle_launches = 0;
}

rate_book::entry& rate_book::use_entry(std::uint64_t key) {
    if (entries_.size() == most_entries && !entries_.contains(key))
        entries_.erase(
            std::ranges::min_element(entries_, {}, [](const auto& each) { return each.second.last_use; }));
    entry& used = entries_[key];
    used.last_use = ++uses_;
    return used;
}

void rate_book::record_idle(std::uint64_t key) {
    if (const auto found = entries_.find(key); found != entries_.end()) ++found->second.idle_launches;
}

void rate_book::record_launch(std::uint64_t key, double items, seconds time) {
    entry& noted = use_entry(key);
    noted.speed = {items / time, items / time};
    noted.launches = {noted.launches.launches + 1, noted.launches.time + time};
}

std::optional<track_record> rate_book::launches_of(std::uint64_t key) const {
    const auto found = entries_.find(key);
    return found != entries_.end() ? std::optional(found->second.launches) : std::nullopt;
}

} // namespace yoke::detail

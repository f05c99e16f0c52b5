#pragma once

#include "schedule/pace.hpp"

#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace yoke::detail {

/// For keys: sizes of one class are within a factor of four.
inline char rate_class(std::size_t size) {
    return static_cast<char>(std::bit_width(size) / 2);
}

/// Whole launches of one kind in this process.
struct track_record {
    std::size_t launches = 0;
    seconds time = 0;
};

/// The paces that one device has shown, in work-items per second, under keys that stand for kinds of launch.
/// It keeps the most recently used, and can be written as text and read back.
class rate_book {
public:
    static constexpr std::size_t most_entries = 1024;

    /// Reads what `to_text` wrote; of two lines for one key the later counts. Damaged lines are passed over:
    /// a pace is only ever a hint.
    static rate_book from_text(std::string_view text);
    std::string to_text() const;

    /// The pace to plan with. Nothing if there is none, or it is time to measure an idle worker again.
    std::optional<pace> recall(std::uint64_t key) const;

    void record(std::uint64_t key, pace measured);

    /// Notes that the device got no work. One unlucky measurement could keep it idle for ever, so it is given
    /// another try after 8 such launches, after 64 and so on.
    void record_idle(std::uint64_t key);

    /// Notes that the device had a part in a whole launch of `items`.
    void record_launch(std::uint64_t key, double items, seconds time);

    /// Nothing if the device has never had a part in one. Launches of earlier processes count only for that.
    std::optional<track_record> launches_of(std::uint64_t key) const;

private:
    static constexpr std::uint64_t first_retry = 8;

    struct entry {
        pace speed;
        std::uint64_t last_use = 0;
        std::uint64_t idle_launches = 0;
        std::uint64_t idle_launches_before_retry = first_retry;
        track_record launches = {};
    };

    entry& use_entry(std::uint64_t key);

    std::map<std::uint64_t, entry> entries_;
    std::uint64_t uses_ = 0;
};

} // namespace yoke::detail

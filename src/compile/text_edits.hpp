#pragma once

#include <algorithm>
#include <cassert>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::detail {

/// Puts `replacement` in the place of `place`, a view into the text to edit. An empty place inserts.
struct text_edit {
    std::string_view place;
    std::string replacement;
};

inline text_edit insert_before(std::string_view place, std::string text) {
    return {place.substr(0, 0), std::move(text)};
}

inline text_edit insert_after(std::string_view place, std::string text) {
    return {place.substr(place.size()), std::move(text)};
}

/// `text` with the edits made. One that starts inside an earlier one is left out. Line breaks in a replaced
/// place are kept, so that later lines keep their numbers.
inline std::string edited(std::string_view text, std::vector<text_edit> edits) {
    std::ranges::stable_sort(edits, {}, [](const text_edit& edit) { return edit.place.data(); });
    std::string result;
    const char* copied = text.data();
    for (const text_edit& edit : edits) {
        assert(text.data() <= edit.place.data() &&
               edit.place.data() + edit.place.size() <= text.data() + text.size());
        if (edit.place.data() < copied) continue;
        result.append(copied, static_cast<std::size_t>(edit.place.data() - copied)).append(edit.replacement);
        for (auto breaks = std::ranges::count(edit.place, '\n'); breaks > 0; --breaks) result += " \\\n";
        copied = edit.place.data() + edit.place.size();
    }
    return result.append(copied, text.data() + text.size());
}

} // namespace yoke::detail

#include "platform/window_cache.hpp"

namespace yoke::detail::icd {

constexpr std::size_t most_windows = 4096;

const ocl::buffer& window_cache::of(const ocl::buffer& whole, index_range bytes) {
    const std::pair key(bytes.begin, bytes.end);
    if (const auto known = windows_.find(key); known != windows_.end()) return known->second;
    do_some_overlap_ = would_overlap(bytes);
    return windows_.emplace(key, whole.sub_buffer(bytes.begin, bytes.size())).first->second;
}

void window_cache::make_way_for(index_range next) {
    if (!windows_.contains({next.begin, next.end}) &&
        (windows_.size() >= most_windows || would_overlap(next)))
        clear();
}

bool window_cache::would_overlap(index_range bytes) const {
    if (windows_.empty()) return false;
    const auto after = windows_.lower_bound({bytes.end, 0});
    return do_some_overlap_ || (after != windows_.begin() && std::prev(after)->first.second > bytes.begin);
}

} // namespace yoke::detail::icd

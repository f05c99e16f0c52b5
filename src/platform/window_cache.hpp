#pragma once

#include "base/index_range.hpp"
#include "yoke/ocl/buffer.hpp"

#include <map>

namespace yoke::detail::icd {

/// The driver's sub-buffers of one allocation that launches have needed lately.
class window_cache {
public:
    const ocl::buffer& of(const ocl::buffer& whole, index_range bytes);

    /// Comes before a launch that takes the window `next`. If that is new, and they would be many or some
    /// would overlap, all are let go: NVIDIA's driver crashes over many that overlap. So none may be a
    /// kernel's argument that is yet to be launched.
    void make_way_for(index_range next);

    void clear() { windows_.clear(); }

private:
    bool would_overlap(index_range bytes) const;

    std::map<std::pair<std::size_t, std::size_t>, ocl::buffer> windows_;
    bool do_some_overlap_ = false; ///< Of no meaning while there are none.
};

} // namespace yoke::detail::icd

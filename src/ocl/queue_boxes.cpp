/// The queue's commands on rectangles and images.
#include "base/fail.hpp"
#include "ocl/enqueue.hpp"

#include <algorithm>

namespace yoke::ocl {
namespace {

/// A box as the C API wants it: always in three dimensions.
struct raw_box {
    std::array<std::size_t, 3> origin{};
    std::array<std::size_t, 3> size{1, 1, 1};

    std::size_t volume() const { return size[0] * size[1] * size[2]; }
    bool is_empty() const { return std::ranges::find(size, 0U) != size.end(); }
};

raw_box box_of(extent origin, extent size) {
    raw_box box{origin.values};
    std::copy_n(size.values.begin(), std::max(size.rank, 1U), box.size.begin());
    return box;
}

raw_box box_of(const image& pixels, const image_region& region) {
    const raw_box whole = box_of({}, pixels.size());
    raw_box box = box_of(region.origin, region.size);
    for (std::size_t d = 0; d < 3; ++d) {
        const std::size_t room = whole.size[d] - std::min(box.origin[d], whole.size[d]);
        if (region.size.rank == 0) box.size[d] = room;
        if (box.origin[d] > whole.size[d] || box.size[d] > room)
            detail::fail<argument_error>("in dimension {}, {} pixels from {} do not fit in an image of {}", d,
                                         box.size[d], box.origin[d], whole.size[d]);
    }
    return box;
}

std::size_t traced_bytes(const image& pixels, const raw_box& box) {
    return detail::tracing() ? box.volume() * pixels.info_as<std::size_t>(CL_IMAGE_ELEMENT_SIZE) : 0;
}

} // namespace

event queue::write_rect(const buffer& to, const rect_layout& to_layout, extent size, const void* from,
                        const rect_layout& from_layout, wait_list after) const {
    const raw_box box = box_of(to_layout.origin, size);
    if (box.is_empty()) return marker(after);
    return YOKE_CL_TRACED(upload, box.volume(), clEnqueueWriteBufferRect, *this, after, to.get(), CL_FALSE,
                          box.origin.data(), from_layout.origin.values.data(), box.size.data(),
                          to_layout.row_pitch, to_layout.slice_pitch, from_layout.row_pitch,
                          from_layout.slice_pitch, from);
}

event queue::read_rect(const buffer& from, const rect_layout& from_layout, extent size, void* to,
                       const rect_layout& to_layout, wait_list after) const {
    const raw_box box = box_of(from_layout.origin, size);
    if (box.is_empty()) return marker(after);
    return YOKE_CL_TRACED(download, box.volume(), clEnqueueReadBufferRect, *this, after, from.get(), CL_FALSE,
                          box.origin.data(), to_layout.origin.values.data(), box.size.data(),
                          from_layout.row_pitch, from_layout.slice_pitch, to_layout.row_pitch,
                          to_layout.slice_pitch, to);
}

event queue::copy_rect(const buffer& from, const rect_layout& from_layout, const buffer& to,
                       const rect_layout& to_layout, extent size, wait_list after) const {
    const raw_box box = box_of(from_layout.origin, size);
    if (box.is_empty()) return marker(after);
    return YOKE_CL_TRACED(copy, box.volume(), clEnqueueCopyBufferRect, *this, after, from.get(), to.get(),
                          box.origin.data(), to_layout.origin.values.data(), box.size.data(),
                          from_layout.row_pitch, from_layout.slice_pitch, to_layout.row_pitch,
                          to_layout.slice_pitch);
}

event queue::write(const image& to, const image_region& region, const void* from, wait_list after) const {
    const raw_box box = box_of(to, region);
    if (box.is_empty()) return marker(after);
    return YOKE_CL_TRACED(upload, traced_bytes(to, box), clEnqueueWriteImage, *this, after, to.get(),
                          CL_FALSE, box.origin.data(), box.size.data(), 0U, 0U, from);
}

event queue::read(const image& from, const image_region& region, void* to, wait_list after) const {
    const raw_box box = box_of(from, region);
    if (box.is_empty()) return marker(after);
    return YOKE_CL_TRACED(download, traced_bytes(from, box), clEnqueueReadImage, *this, after, from.get(),
                          CL_FALSE, box.origin.data(), box.size.data(), 0U, 0U, to);
}

event queue::copy(const image& from, const image_region& region, const image& to, extent to_origin,
                  wait_list after) const {
    const raw_box box = box_of(from, region);
    if (box.is_empty()) return marker(after);
    return YOKE_CL_TRACED(copy, traced_bytes(from, box), clEnqueueCopyImage, *this, after, from.get(),
                          to.get(), box.origin.data(), to_origin.values.data(), box.size.data());
}

event queue::copy(const image& from, const image_region& region, const buffer& to, std::size_t to_offset,
                  wait_list after) const {
    const raw_box box = box_of(from, region);
    if (box.is_empty()) return marker(after);
    return YOKE_CL_TRACED(copy, traced_bytes(from, box), clEnqueueCopyImageToBuffer, *this, after, from.get(),
                          to.get(), box.origin.data(), box.size.data(), to_offset);
}

event queue::copy(const buffer& from, std::size_t from_offset, const image& to, const image_region& region,
                  wait_list after) const {
    const raw_box box = box_of(to, region);
    if (box.is_empty()) return marker(after);
    return YOKE_CL_TRACED(copy, traced_bytes(to, box), clEnqueueCopyBufferToImage, *this, after, from.get(),
                          to.get(), from_offset, box.origin.data(), box.size.data());
}

event queue::fill(const image& to, const image_region& region, const void* color, wait_list after) const {
    const raw_box box = box_of(to, region);
    if (box.is_empty()) return marker(after);
    return YOKE_CL_TRACED(fill, traced_bytes(to, box), clEnqueueFillImage, *this, after, to.get(), color,
                          box.origin.data(), box.size.data());
}

mapping queue::map(const image& memory, cl_map_flags access, const image_region& region,
                   wait_list after) const {
    const raw_box box = box_of(memory, region);
    if (box.is_empty()) return {nullptr, marker(after)};
    const detail::raw_wait_list waits(after);
    const detail::traced_command traced(detail::activity::map);
    mapping mapped;
    cl_event made = nullptr;
    mapped.data = YOKE_CL_MAKE(clEnqueueMapImage, get(), memory.get(), CL_FALSE, access, box.origin.data(),
                               box.size.data(), &mapped.row_pitch, &mapped.slice_pitch, waits.size(),
                               waits.data(), &made);
    mapped.ready = traced(*this, event::take(made));
    return mapped;
}

event queue::unmap(const image& memory, void* data, wait_list after) const {
    return unmap(buffer::retain(memory.get()), data, after); // one call unmaps both kinds
}

} // namespace yoke::ocl

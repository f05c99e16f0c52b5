#pragma once

#include "algorithm/device/shaped_program.hpp"

namespace yoke::detail {

/// Where a kernel writes a result whose size only it finds out. There is room for all that it might be, and
/// perhaps a smaller block for its first `few` elements. If it ends there, it needs no copy to fit its size.
class result_room {
public:
    result_room(const worker_pin& worker, std::size_t element_size, std::size_t most, std::size_t few);

    const ocl::buffer& all() const { return all_.buffer(); }
    cl_mem few() const { return few_ ? few_->buffer().get() : nullptr; }

    /// Once the kernel has ended: a part that begins with its `count` elements.
    array_part holding(std::size_t count) &&;

private:
    std::size_t element_size_;
    array_part all_;
    std::optional<array_part> few_;
};

/// A number for `few`, from what this thread last got of that program; 0 if that was not much less than all,
/// or memory is short.
std::size_t likely_few(const shaped_program& shaped, const part_place& input, std::size_t element_size);
void note_result_size(const shaped_program& shaped, std::size_t most, std::size_t count);

} // namespace yoke::detail

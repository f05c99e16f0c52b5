#pragma once

#include <bit>
#include <cstdint>

namespace yoke::python {

/// The OpenCL object of which PyOpenCL gives the `int_ptr`.
template <class Handle>
Handle handle_at(std::uintptr_t address) {
    return std::bit_cast<Handle>(address);
}

} // namespace yoke::python

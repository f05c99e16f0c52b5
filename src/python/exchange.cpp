/// What python/yoke/_pyopencl.py and _dlpack.py are made of.
#include "array/views.hpp"
#include "python/array_object.hpp"
#include "python/lending.hpp"
#include "python/waiting.hpp"
#include "yoke/array/buffer_array.hpp"
#include "yoke/array/buffer_copy.hpp"
#include "yoke/team/adopt.hpp"

#include <nanobind/stl/vector.h>

namespace yoke::python {
namespace {

/// A lazy array that reads the buffer where it is.
ndarray over_buffer(const team& home, std::uintptr_t buffer, std::size_t first,
                    const std::vector<std::size_t>& extents, nb::handle type) {
    const dtype own = dtype_from(type);
    return waiting([&] {
        detail::index_map places = detail::index_map::dense(extents);
        places.first = first;
        const array_shape reach(first + places.size());
        const detail::lent_array lent(home, handle_at<cl_mem>(buffer), device_type(own), &reach);
        return ndarray(home, own, detail::mapped(lent, places));
    });
}

void write_buffer(const ndarray& values, std::uintptr_t buffer, std::size_t first) {
    waiting([&] {
        detail::write_to_buffer(detail::array_node(values.stored().elements, device_type(values.type())),
                                handle_at<cl_mem>(buffer), first);
    });
}

/// Sets DLPACK_FLAG_BITMASK_IS_COPIED, if the capsule is of a version that has flags.
void mark_as_copied(nb::handle capsule) {
    struct versioned_head {
        std::uint32_t major;
        std::uint32_t minor;
        void* manager;
        void (*deleter)(void*);
        std::uint64_t flags;
    };
    const char* const name = "dltensor_versioned";
    if (PyCapsule_IsValid(capsule.ptr(), name) != 0)
        static_cast<versioned_head*>(PyCapsule_GetPointer(capsule.ptr(), name))->flags |= 2;
}

} // namespace

void bind_exchange(nb::module_& core) {
    core.def("adopt", [](std::uintptr_t queue) {
        return waiting([&] { return adopt(handle_at<cl_command_queue>(queue)); });
    });
    core.def("remove", [](const worker& adopted) { waiting([&] { remove(adopted); }); });
    core.def("over_buffer", over_buffer);
    core.def("write_buffer", write_buffer);
    core.def("mark_as_copied", mark_as_copied);
}

} // namespace yoke::python

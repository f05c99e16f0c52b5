/// A kernel's parameters, and the arguments that python/yoke/_kernel_arguments.py makes for them. A number
/// type is named as NumPy's `dtype.str` names it, without the byte order.
#include "data/lent_storage.hpp"
#include "launch/member_match.hpp"
#include "python/array_object.hpp"
#include "python/lending.hpp"
#include "python/waiting.hpp"
#include "yoke/launch/lent_memory.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>

namespace yoke::python {
namespace {

/// In the order of `scalar_type`.
constexpr std::array<std::string_view, 12> scalar_codes{"V1", "i1", "u1", "i2", "u2", "i4",
                                                        "u4", "i8", "u8", "f2", "f4", "f8"};

scalar_type scalar_with_code(std::string_view code) {
    const auto* const found = std::ranges::find(scalar_codes, code);
    return found == scalar_codes.end() ? scalar_type::opaque
                                       : static_cast<scalar_type>(found - scalar_codes.begin());
}

const char* kind_name(const parameter& taken_as) {
    switch (taken_as.kind) {
    case parameter_kind::value:
        return "value";
    case parameter_kind::global_pointer:
    case parameter_kind::constant_pointer:
        return "data";
    case parameter_kind::local_pointer:
        return "local";
    default:
        return "other";
    }
}

/// Name, offset, number type and count.
using member_row = std::tuple<std::string, std::size_t, std::string, std::size_t>;

std::optional<std::string> conflict_with(const parameter& taken_as, const std::vector<member_row>& rows) {
    std::vector<element_member> given;
    given.reserve(rows.size());
    for (const auto& [name, offset, code, count] : rows)
        given.push_back({name, offset, scalar_with_code(code), count});
    return detail::conflict_of_members(std::move(given), taken_as.members);
}

detail::argument_request plain_data(detail::operand data, bool is_written) {
    const auto role = is_written ? detail::argument_role::inout : detail::argument_role::in;
    detail::argument_request request = argument(role, std::move(data)).request();
    request.is_plain = true;
    return request;
}

/// The caller keeps `contiguous` alive.
argument host_data(nb::handle contiguous, const std::string& code, std::size_t size, bool is_written) {
    Py_buffer view;
    if (PyObject_GetBuffer(contiguous.ptr(), &view, is_written ? PyBUF_WRITABLE : PyBUF_SIMPLE) != 0)
        throw nb::python_error();
    const untyped_span elements{
        view.buf, static_cast<std::size_t>(view.len) / size, {scalar_with_code(code), size}};
    PyBuffer_Release(&view);
    return argument(plain_data({elements, nullptr}, is_written));
}

argument lent_data(std::uintptr_t buffer, std::size_t first, std::size_t count, const std::string& code,
                   std::size_t size, bool is_written) {
    return waiting([&] {
        const auto memory = ocl::buffer::retain(handle_at<cl_mem>(buffer));
        if (is_written) detail::release_from_readers(memory);
        detail::argument_request request = plain_data(
            detail::buffer_operand(memory, {scalar_with_code(code), size}, first + count), is_written);
        request.origin = first * size;
        return argument(std::move(request));
    });
}

/// The first position of a view's elements among those of its base, and the stride along each axis.
std::tuple<std::size_t, std::vector<std::ptrdiff_t>> places_of(const ndarray& view) {
    const detail::index_map places = view.places();
    std::vector<std::ptrdiff_t> strides;
    strides.reserve(places.axes.size());
    for (const detail::map_axis& each : places.axes) strides.push_back(each.stride);
    return {places.first, strides};
}

} // namespace

void bind_kernel_arguments(nb::module_& core) {
    nb::class_<parameter>(core, "Parameter")
        .def_ro("name", &parameter::name)
        .def_ro("type", &parameter::type)
        .def_prop_ro("kind", kind_name)
        .def_prop_ro("size", [](const parameter& self) { return self.element.size; })
        .def_prop_ro("scalar",
                     [](const parameter& self) {
                         return std::string(scalar_codes.at(static_cast<std::size_t>(self.element.scalar)));
                     })
        .def_prop_ro(
            "components",
            [](const parameter& self) {
                return self.members.size() == 1 && self.members[0].name.empty() ? self.members[0].count : 0;
            },
            "1 for a number, 3 for a float3, and 0 for a struct.")
        .def("conflict_with", conflict_with);
    core.def("places_of", places_of);
    core.def("may_clash",
             [](const ndarray& a, const ndarray& b) { return a.has_contents_of(b) && !a.is_same_view(b); });
    nb::class_<argument>(core, "Argument")
        .def_static("host_data", host_data, nb::keep_alive<0, 1>())
        .def_static("lent_data", lent_data)
        .def_static("value",
                    [](const nb::bytes& value, const std::string& code) {
                        return argument(value.c_str(), {scalar_with_code(code), value.size()});
                    })
        .def_static("local_memory", [](std::size_t count, const std::string& code, std::size_t size) {
            const untyped_span elements{nullptr, count, {scalar_with_code(code), size}};
            return argument(detail::argument_role::local, {elements, nullptr});
        });
}

} // namespace yoke::python

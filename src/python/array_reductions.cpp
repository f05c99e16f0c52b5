/// The reductions, as functions and as methods. Their arguments are sorted out here, since doing that in
/// Python takes as long as a launch.
#include "dynamic/algorithms.hpp"
#include "python/array_object.hpp"
#include "python/waiting.hpp"

#include <fmt/core.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <numeric>

namespace yoke::python {
namespace {

struct reduction_call {
    std::string_view kind; ///< One of `dynamic::reduced`'s, or "mean".
    nb::handle axis;
    bool keeps_axes;
    nb::handle type;
};

/// What is not plainly right is left to `chosen_axes`, which raises as NumPy does.
dynamic::axis_numbers reduced_axes_of(nb::handle x, const reduction_call& call) {
    const std::size_t count = nb::cast<const ndarray&>(x).axes();
    if (call.axis.is_none()) {
        dynamic::axis_numbers all(count);
        std::iota(all.begin(), all.end(), 0);
        return all;
    }
    const auto limit = static_cast<std::ptrdiff_t>(count);
    if (std::ptrdiff_t k = 0;
        PyLong_CheckExact(call.axis.ptr()) && nb::try_cast(call.axis, k) && k >= -limit && k < limit)
        return {static_cast<std::size_t>(k < 0 ? k + limit : k)};
    const nb::object given = call.kind.starts_with("arg")
                                 ? nb::module_::import_("operator").attr("index")(call.axis)
                                 : nb::borrow(call.axis);
    return nb::cast<dynamic::axis_numbers>(
        nb::module_::import_("yoke._manipulation").attr("chosen_axes")(x, given));
}

/// A temporary `operand` has `passing_references`.
nb::object reduce_as_called(nb::handle operand, Py_ssize_t passing_references, const reduction_call& call) {
    keep_if_named(operand, passing_references);
    const nb::object x = nb::isinstance<ndarray>(operand)
                             ? nb::borrow(operand)
                             : nb::module_::import_("yoke._creation").attr("as_array")(operand);
    const ndarray& values = *nb::inst_ptr<ndarray>(x);
    const dynamic::axis_numbers along = reduced_axes_of(x, call);
    const bool is_mean = call.kind == "mean";
    std::optional<dtype> type;
    if (!call.type.is_none()) type = dtype_from(call.type);
    if (is_mean) type = is_inexact(values.type()) ? values.type() : dtype::float64;
    nb::object result = nb::cast(waiting(
        [&] { return dynamic::reduced(is_mean ? "sum" : call.kind, values, along, call.keeps_axes, type); }));
    if (!is_mean) return result;
    std::size_t length = 1;
    for (const std::size_t k : along) length *= values.shape()[k];
    return result / nb::int_(length);
}

void bind_reducing_method(nb::class_<ndarray>& array, const char* name) {
    const std::string_view kind = name;
    const bool takes_type = kind == "sum" || kind == "prod";
    const std::string signature =
        fmt::format("def {}(self, axis: {} | None = None, *, dtype: {}None = None, out: None = None, "
                    "keepdims: bool = False) -> Array",
                    name, kind.starts_with("arg") ? "int" : "int | tuple[int, ...]",
                    takes_type ? "numpy.typing.DTypeLike | " : "");
    const std::string doc = fmt::format("`yoke.{}` of this array.", name);
    const auto call = [=](nb::handle self, nb::handle axis, nb::handle type, nb::handle out,
                          bool keeps_axes) {
        if (!out.is_none() || (!type.is_none() && !takes_type))
            throw dynamic::type_error(
                fmt::format("{}() takes no '{}' but None", kind, out.is_none() ? "dtype" : "out"));
        return reduce_as_called(self, 1, {kind, axis, keeps_axes, type});
    };
    array.def(name, call, nb::arg("axis") = nb::none(), nb::kw_only(), nb::arg("dtype") = nb::none(),
              nb::arg("out") = nb::none(), nb::arg("keepdims") = false, nb::sig(signature.c_str()),
              doc.c_str());
}

} // namespace

void bind_reductions(nb::module_& core, nb::class_<ndarray>& array) {
    for (const char* name : {"all", "any", "argmax", "argmin", "max", "mean", "min", "prod", "sum"})
        bind_reducing_method(array, name);
    core.def(
        "reduced",
        [](std::string_view kind, nb::handle x, nb::handle axis, bool keeps_axes, nb::handle type) {
            // The caller's frame has one reference, and its call of this module another.
            return reduce_as_called(x, 2, {kind, axis, keeps_axes, type});
        },
        nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg().none(),
        nb::sig(
            "def reduced(kind: str, x: object, axis: object, keepdims: bool, dtype: object, /) -> Array"));
}

} // namespace yoke::python

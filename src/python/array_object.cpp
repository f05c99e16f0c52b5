/// The class `yoke.Array`: its attributes, its indexing and its way to the host.
#include "python/array_object.hpp"

#include "array/scalar.hpp"
#include "base/fail.hpp"
#include "launch/value_conversion.hpp"
#include "python/waiting.hpp"

namespace yoke::python {
namespace {

using detail::fail;

void translate_array_error(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const dynamic::type_error& failure) {
        PyErr_SetString(PyExc_TypeError, failure.what());
    } catch (const dynamic::index_error& failure) {
        PyErr_SetString(PyExc_IndexError, failure.what());
    } catch (const dynamic::overflow_error& failure) {
        PyErr_SetString(PyExc_OverflowError, failure.what());
    }
}

nb::object only_element(const ndarray& self) {
    if (self.size() != 1)
        fail<argument_error>("an array of the shape {} is not one number; use any() or all(), or index it",
                             self.shape().text());
    std::array<char, 16> bytes{};
    waiting([&] { self.copy_to_host(bytes.data()); });
    const scalar_type part = device_type(real_type(self.type()));
    const long double value = detail::read_number(bytes.data(), part).value_or(0);
    if (self.type() == dtype::bool_) return nb::bool_(value != 0);
    if (is_integer(self.type()))
        return value < 0 ? nb::int_(static_cast<std::int64_t>(value))
                         : nb::int_(static_cast<std::uint64_t>(value));
    if (!is_complex(self.type())) return nb::float_(static_cast<double>(value));
    const long double imaginary = detail::read_number(&bytes[size_of(part)], part).value_or(0);
    return nb::steal(PyComplex_FromDoubles(static_cast<double>(value), static_cast<double>(imaginary)));
}

nb::object as_number(const ndarray& self, PyTypeObject* type) {
    if (self.axes() != 0)
        fail<dynamic::type_error>(
            "only an array with no axes is a number, but this has the shape {}; use item()",
            self.shape().text());
    return nb::handle(reinterpret_cast<PyObject*>(type))(only_element(self));
}

std::size_t length_of(const ndarray& self) {
    if (self.axes() == 0) fail<dynamic::type_error>("an array with no axes has no length");
    return self.shape()[0];
}

ndarray transposed(const ndarray& self, std::size_t kept_axes) {
    std::vector<std::ptrdiff_t> order(self.axes());
    for (std::size_t k = 0; k < order.size(); ++k)
        order[k] = static_cast<std::ptrdiff_t>(k < kept_axes ? k : order.size() - 1 - k + kept_axes);
    return waiting([&] { return self.permuted(order); });
}

void bind_attributes(nb::class_<ndarray>& array) {
    array
        .def_prop_ro(
            "dtype", [](const ndarray& self) { return numpy_dtype(self.type()); },
            nb::sig("def dtype(self) -> numpy.dtype[typing.Any]"), "The type of the elements, as NumPy's.")
        .def_prop_ro(
            "shape",
            [](const ndarray& self) {
                nb::list extents;
                for (const std::size_t extent : self.shape()) extents.append(extent);
                return nb::tuple(extents);
            },
            nb::sig("def shape(self) -> tuple[int, ...]"), "The extent along each axis.")
        .def_prop_ro("ndim", &ndarray::axes, "The number of axes.")
        .def_prop_ro("size", &ndarray::size, "The number of elements.")
        .def_prop_ro(
            "nbytes", [](const ndarray& self) { return self.size() * size_of(self.type()); },
            "The bytes of all elements.")
        .def_prop_ro(
            "device", [](const ndarray& self) { return self.home(); }, "The team that holds the elements.")
        .def_prop_ro(
            "T", [](const ndarray& self) { return transposed(self, 0); }, "A view with the axes reversed.")
        .def_prop_ro(
            "mT",
            [](const ndarray& self) {
                if (self.axes() < 2)
                    fail<argument_error>("a matrix has two axes, but the shape is {}", self.shape().text());
                return transposed(self, self.axes() - 2);
            },
            "A view with the last two axes exchanged.")
        .def_prop_ro(
            "real", [](const ndarray& self) { return is_complex(self.type()) ? self.complex_part(0) : self; },
            "A view of the real parts.")
        .def_prop_ro(
            "imag",
            [](const ndarray& self) {
                if (is_complex(self.type())) return self.complex_part(1);
                return waiting([&] {
                    return ndarray::filled(self.home(), self.type(), {}, {}).broadcast_to(self.shape());
                });
            },
            "A view of the imaginary parts.")
        .def("__len__", length_of);
}

void bind_host_access(nb::class_<ndarray>& array) {
    array
        .def(
            "__array__",
            [](const ndarray& self, nb::handle type, nb::handle copy) {
                if (copy.is(Py_False))
                    fail<argument_error>(
                        "a yoke array cannot be given to NumPy without a copy; leave out copy=False");
                const nb::object host = to_numpy(self);
                return type.is_none() ? host : host.attr("astype")(type, nb::arg("copy") = false);
            },
            nb::arg("dtype").none() = nb::none(), nb::arg("copy").none() = nb::none(),
            nb::sig("def __array__(self, dtype: typing.Any = None, copy: bool | None = None) -> "
                    "numpy.typing.NDArray[typing.Any]"),
            "A copy on the host.")
        .def("item", only_element, nb::sig("def item(self) -> typing.Any"),
             "The only element, as a Python number.")
        .def(
            "tolist", [](const ndarray& self) { return to_numpy(self).attr("tolist")(); },
            nb::sig("def tolist(self) -> typing.Any"), "The elements as nested lists of Python numbers.")
        .def("__bool__", [](const ndarray& self) { return PyObject_IsTrue(only_element(self).ptr()) == 1; })
        .def(
            "__int__", [](const ndarray& self) { return as_number(self, &PyLong_Type); },
            nb::sig("def __int__(self) -> int"))
        .def(
            "__float__", [](const ndarray& self) { return as_number(self, &PyFloat_Type); },
            nb::sig("def __float__(self) -> float"))
        .def(
            "__complex__", [](const ndarray& self) { return as_number(self, &PyComplex_Type); },
            nb::sig("def __complex__(self) -> complex"))
        .def(
            "__index__",
            [](const ndarray& self) {
                if (!is_integer(self.type()))
                    fail<dynamic::type_error>("an index must be an integer, but this is {}",
                                              name_of(self.type()));
                return as_number(self, &PyLong_Type);
            },
            nb::sig("def __index__(self) -> int"))
        .def(
            "compute",
            [](const ndarray& self) {
                if (!self.is_known()) waiting([&] { self.compute(); });
                return nb::find(self);
            },
            nb::sig("def compute(self) -> Array"),
            "Queues the work for a lazy array now, and returns the array.")
        .def(
            "wait",
            [](const ndarray& self) {
                if (!self.is_known()) waiting([&] { detail::wait_for_array(self.compute().get()); });
                return nb::find(self);
            },
            nb::sig("def wait(self) -> Array"), "Returns the array when its elements have been computed.");
}

void bind_indexing(nb::class_<ndarray>& array) {
    array
        .def(
            "__getitem__",
            [](const ndarray& self, nb::handle key) {
                const auto items = key_from(key, self);
                return waiting([&] { return indexed(self, items); });
            },
            nb::arg().none(), nb::sig("def __getitem__(self, key: typing.Any, /) -> Array"))
        .def(
            "__setitem__",
            [](nb::pointer_and_handle<ndarray> self, nb::handle key, nb::handle value) {
                keep_if_named(value, 1);
                const auto items = key_from(key, *self.p);
                const bool is_list = nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value);
                const nb::object given =
                    is_list ? nb::cast(array_from_host(value, numpy_dtype(self.p->type()), self.p->home()))
                            : plain_if_scalar(value);
                const operand_list both{self.h, given};
                waiting([&] { assign_indexed(*self.p, items, both[1]); });
            },
            nb::arg().none(), nb::arg(),
            nb::sig("def __setitem__(self, key: typing.Any, value: numpy.typing.ArrayLike, /) -> None"));
    const auto copy = [](const ndarray& self) {
        return waiting([&] { return self.is_scalar() ? self.copy().as_result() : self.copy(); });
    };
    array
        .def("copy", copy,
             "A new array with these elements. Memory is shared until one of the two is written.")
        .def("__copy__", copy)
        .def("__deepcopy__", [copy](const ndarray& self, nb::handle /*memo*/) { return copy(self); });
}

} // namespace

void bind_arrays(nb::module_& core) {
    nb::register_exception_translator(translate_array_error);
    numpy_dtype(dtype::bool_);
    nb::class_<ndarray> array(core, "Array", nb::is_weak_referenceable(),
                              "Elements on the devices of a team, with NumPy's habits. `asarray` makes one.");
    bind_attributes(array);
    bind_host_access(array);
    bind_indexing(array);
    bind_methods(array);
    bind_reductions(core, array);
    bind_operators(core, array);
    array.attr("__hash__") = nb::none();
    array.attr("__array_ufunc__") = nb::none(); // or NumPy would compute on the host in silence
}

} // namespace yoke::python

/// Python's and NumPy's objects as types, arrays, operands and keys.
#include "base/fail.hpp"
#include "python/array_object.hpp"
#include "python/waiting.hpp"

#include <nanobind/ndarray.h>

#include <cmath>

namespace yoke::python {
namespace {

/// What is needed of NumPy. It lives for ever.
struct numpy_names {
    nb::handle module = nb::module_::import_("numpy").release();
    nb::handle array = nb::object(module.attr("ndarray")).release();
    nb::handle scalar = nb::object(module.attr("generic")).release();
    std::array<nb::handle, dynamic::dtype_count> types;

    numpy_names() {
        for (std::size_t k = 0; k < types.size(); ++k)
            types[k] = module.attr("dtype")(name_of(static_cast<dtype>(k))).release();
    }
};

/// `bind_arrays` makes the first call.
const numpy_names& numpy() {
    static const numpy_names names;
    return names;
}

/// An integer beyond 64 bits is rounded.
long double integer_value(nb::handle value) {
    int overflow = 0;
    const long long narrow = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
    if (overflow == 0) return static_cast<long double>(narrow);
    if (unsigned long long wide = 0; nb::try_cast(value, wide)) return static_cast<long double>(wide);
    const double rounded = PyLong_AsDouble(value.ptr());
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    return overflow < 0 ? std::min<long double>(rounded, -0x1p63L - 1) : rounded;
}

dynamic::key_item key_item_from(nb::handle item, const ndarray& source) {
    if (item.is_none()) return new_axis;
    if (item.is(Py_Ellipsis)) return ellipsis;
    if (PySlice_Check(item.ptr())) {
        std::array<Py_ssize_t, 3> ends{};
        if (PySlice_Unpack(item.ptr(), ends.data(), &ends[1], &ends[2]) != 0) throw nb::python_error();
        return slice(ends[0], ends[1], ends[2]);
    }
    if (nb::isinstance<ndarray>(item)) {
        const auto& array = nb::cast<const ndarray&>(item);
        if (!array.is_scalar() || !is_integer(array.type())) return array;
    } else if (!PyLong_CheckExact(item.ptr()) && operand_list::takes(item) &&
               (PyBool_Check(item.ptr()) || PyIndex_Check(item.ptr()) == 0 ||
                nb::isinstance(item, numpy().array))) {
        const bool is_empty_list = nb::isinstance<nb::list>(item) && nb::len(item) == 0;
        return array_from_host(item, is_empty_list ? numpy_dtype(dtype::int64) : nb::none(), source.home());
    }
    if (PyIndex_Check(item.ptr()) == 0)
        detail::fail<dynamic::index_error>(
            "a key is made of integers, slices, None, ... and arrays of integers or bools, but has a {}",
            nb::inst_name(item).c_str());
    const Py_ssize_t index = PyNumber_AsSsize_t(item.ptr(), PyExc_IndexError);
    if (index == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
    return subscript(index);
}

} // namespace

dtype dtype_from(nb::handle type) {
    const auto& all = numpy().types;
    for (std::size_t k = 0; k < all.size(); ++k)
        if (type.is(all[k])) return static_cast<dtype>(k);
    const nb::object given = numpy().module.attr("dtype")(type);
    const nb::object native =
        nb::cast<bool>(given.attr("isnative")) ? given : given.attr("newbyteorder")("=");
    for (std::size_t k = 0; k < all.size(); ++k)
        if (native.equal(all[k])) return static_cast<dtype>(k);
    detail::fail<dynamic::type_error>("a yoke array cannot hold {}, but only bool, integers of 8 to 64 bits, "
                                      "float32, float64, complex64 and complex128; give one as dtype",
                                      nb::str(nb::handle(given)).c_str());
}

nb::handle numpy_dtype(dtype type) {
    return numpy().types[static_cast<std::size_t>(type)];
}

ndarray array_from_host(nb::handle values, nb::handle type, const team& home) {
    const nb::object as_array = numpy().module.attr("asarray");
    const nb::object given = type.is_none() ? as_array(values) : nb::borrow(values);
    const dtype own = dtype_from(type.is_none() ? nb::object(given.attr("dtype")) : nb::borrow(type));
    const auto dense = nb::cast<nb::ndarray<nb::ro>>(as_array(given, numpy_dtype(own), "C"));
    const array_shape shape = std::vector<std::size_t>(dense.shape_ptr(), dense.shape_ptr() + dense.ndim());
    return waiting([&] { return ndarray::from_host(home, own, shape, dense.data()); });
}

nb::object to_numpy(const ndarray& values) {
    nb::list extents;
    for (const std::size_t extent : values.shape()) extents.append(extent);
    nb::object result = numpy().module.attr("empty")(extents, numpy_dtype(values.type()));
    void* const to = nb::cast<nb::ndarray<>>(result).data();
    waiting([&] { values.copy_to_host(to); });
    return result;
}

std::optional<dynamic::host_number> number_from(nb::handle value) {
    PyObject* const raw = value.ptr();
    if (PyFloat_CheckExact(raw)) return {{dtype::float64, PyFloat_AsDouble(raw)}};
    if (PyLong_CheckExact(raw)) return {{dtype::int64, integer_value(value)}};
    if (PyBool_Check(raw)) return {{dtype::bool_, raw == Py_True ? 1.0L : 0.0L}};
    if (!PyComplex_CheckExact(raw)) return std::nullopt;
    return {{dtype::complex128, PyComplex_RealAsDouble(raw), PyComplex_ImagAsDouble(raw)}};
}

nb::object plain_if_scalar(nb::handle value) {
    return nb::isinstance(value, numpy().scalar) ? value.attr("item")() : nb::borrow(value);
}

bool operand_list::takes(nb::handle value) {
    PyObject* const raw = value.ptr();
    return nb::isinstance<ndarray>(value) || PyLong_Check(raw) || PyFloat_Check(raw) ||
           PyComplex_Check(raw) || PyList_Check(raw) || PyTuple_Check(raw) || PyRange_Check(raw) ||
           nb::isinstance(value, numpy().array) || nb::isinstance(value, numpy().scalar);
}

operand_list::operand_list(std::initializer_list<nb::handle> given) {
    const ndarray* first = nullptr;
    for (const nb::handle each : given) {
        const ndarray* const array =
            nb::isinstance<ndarray>(each) ? &nb::cast<const ndarray&>(each) : nullptr;
        operands_.at(count_++).array = array;
        if (first == nullptr) first = array;
    }
    for (std::size_t k = 0; k < count_; ++k) {
        if (operands_[k].array != nullptr) continue;
        if (const auto number = number_from(given.begin()[k])) {
            operands_[k].number = *number;
        } else if (nb::isinstance(given.begin()[k], numpy().array) && nb::hasattr(given.begin()[k], "mask")) {
            detail::fail<dynamic::type_error>("a yoke array has no mask; pass the masked array's filled()");
        } else {
            const team home = first != nullptr ? first->home() : waiting(team::current);
            operands_[k].array = &copies_[k].emplace(array_from_host(given.begin()[k], nb::none(), home));
        }
    }
}

std::vector<dynamic::key_item> key_from(nb::handle key, const ndarray& source) {
    if (!nb::isinstance<nb::tuple>(key)) return {key_item_from(key, source)};
    std::vector<dynamic::key_item> items;
    for (const nb::handle item : nb::borrow<nb::tuple>(key)) items.push_back(key_item_from(item, source));
    return items;
}

void keep_if_named(nb::handle value, Py_ssize_t passing_references) {
    if (Py_REFCNT(value.ptr()) <= passing_references || !nb::isinstance<ndarray>(value)) return;
    const auto& array = nb::cast<const ndarray&>(value);
    waiting([&] { array.expect_reuse(); });
}

} // namespace yoke::python

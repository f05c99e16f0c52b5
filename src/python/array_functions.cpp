/// What the package's functions on arrays are made of. They have checked the axes, which count from 0.
#include "dynamic/algorithms.hpp"
#include "python/array_object.hpp"
#include "python/waiting.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace yoke::python {
namespace {

using namespace dynamic;
using signed_numbers = std::vector<std::ptrdiff_t>;
using host_indices = nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig>;

array_shape shape_from(const signed_numbers& extents) {
    return std::vector<std::size_t>(extents.begin(), extents.end());
}

std::optional<dtype> optional_dtype(nb::handle type) {
    return type.is_none() ? std::nullopt : std::optional(dtype_from(type));
}

host_number required_number(nb::handle value) {
    const std::optional<host_number> number = number_from(value);
    if (!number)
        throw type_error(std::string("a number is needed, but got a ") + nb::inst_name(value).c_str());
    return *number;
}

/// `function`, without the GIL.
template <class Result, class... Parameters>
auto released(Result (*function)(Parameters...)) {
    return [function](Parameters... given) { return waiting([&] { return function(given...); }); };
}

void bind_making(nb::module_& core) {
    core.def("from_host", array_from_host, nb::arg("values").none(), nb::arg("dtype").none(),
             nb::arg("team"));
    core.def(
        "checked_dtype", [](nb::handle type) { return numpy_dtype(dtype_from(type)); },
        nb::sig("def checked_dtype(dtype: object, /) -> numpy.dtype[typing.Any]"));
    core.def(
        "filled",
        [](const team& home, nb::handle type, const signed_numbers& shape, nb::handle value) {
            const host_number number = required_number(value);
            const dtype own = optional_dtype(type).value_or(number.type);
            return waiting([&] { return ndarray::filled(home, own, shape_from(shape), number); });
        },
        nb::arg("team"), nb::arg("dtype").none(), nb::arg("shape"), nb::arg("value"));
    core.def("counting", released(counting));
    core.def("drawn", [](const team& home, std::string_view kind, nb::handle type, std::size_t size,
                         std::uint64_t seed, std::uint64_t draw, nb::handle a, nb::handle b) {
        const dtype own = dtype_from(type);
        const std::array ends{required_number(a).real, required_number(b).real};
        return waiting([&] { return drawn(home, kind, own, size, seed, draw, ends[0], ends[1]); });
    });
    core.def("converted", [](const ndarray& x, nb::handle type) {
        return waiting([&, own = dtype_from(type)] { return x.converted_to(own); });
    });
    core.def("moved",
             [](const ndarray& x, const team& home) { return waiting([&] { return x.moved_to(home); }); });
    core.def("is_scalar", &ndarray::is_scalar);
    core.def("joined", [](const std::vector<ndarray>& pieces, std::size_t along) {
        return waiting([&] { return joined(pieces, along); });
    });
}

void bind_views(nb::module_& core) {
    core.def("reshaped", [](const ndarray& x, const signed_numbers& shape) {
        return waiting([&] { return x.reshaped(shape_from(shape)); });
    });
    core.def("permuted", [](const ndarray& x, const signed_numbers& order) {
        return waiting([&] { return x.permuted(order); });
    });
    core.def("broadcast", [](const ndarray& x, const signed_numbers& shape) {
        return waiting([&] { return x.broadcast_to(shape_from(shape)); });
    });
    core.def("rolled", released(rolled_along));
    core.def("taken", released(taken));
    core.def("add_at", [](nb::pointer_and_handle<ndarray> x, nb::handle key, nb::handle values) {
        const auto items = key_from(key, *x.p);
        const operand_list both{x.h, values};
        waiting([&] { add_indexed(*x.p, items, both[1]); });
    });
}

void bind_algorithms(nb::module_& core) {
    core.def(
        "scanned",
        [](std::string_view name, const ndarray& x, std::size_t along, nb::handle type) {
            return waiting([&, own = optional_dtype(type)] { return scanned(name, x, along, own); });
        },
        nb::arg("name"), nb::arg("x"), nb::arg("axis"), nb::arg("dtype").none());
    core.def("scanned_by_key", released(scanned_by_key));
    core.def("reduced_by_key", released(reduced_by_key));
    core.def("sorted_along", released(sorted));
    core.def("sorting_order", released(sorting_order));
    core.def("sorted_by_key", released(sorted_by_key));
    core.def("places_among", [](nb::pointer_and_handle<ndarray> table, nb::handle wanted, bool counts_equal) {
        const operand_list both{table.h, wanted};
        return waiting([&] { return places_among(*table.p, both[1], counts_equal); });
    });
    core.def("bin_counts", released(bin_counts));
    core.def("fourier", released(fourier), nb::arg("kind"), nb::arg("x"), nb::arg("axes"),
             nb::arg("length").none());
}

void bind_sparse(nb::module_& core) {
    nb::class_<sparse_rows>(core, "SparseRows")
        .def("__init__",
             [](sparse_rows* self, const team& home, nb::handle type, std::size_t columns,
                const host_indices& starts, const host_indices& indices,
                const nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig>& values) {
                 const dtype own = dtype_from(type);
                 if (values.itemsize() != size_of(own))
                     throw type_error("the values do not have the matrix's type");
                 new (self) sparse_rows(waiting([&] {
                     return sparse_rows(home, own, columns, {starts.data(), starts.size()},
                                        {indices.data(), indices.size()}, values.data(), values.size());
                 }));
             })
        .def("times", [](const sparse_rows& self, const ndarray& dense) {
            return waiting([&] { return self.times(dense); });
        });
}

} // namespace

void bind_array_functions(nb::module_& core) {
    bind_making(core);
    bind_views(core);
    bind_algorithms(core);
    bind_sparse(core);
}

} // namespace yoke::python

/// `yoke.Array` is `dynamic::ndarray`, bound with `nb::class_`. Its handle never changes, so `waiting` may be
/// given a reference to one, and any member that reads or writes elements must be called inside `waiting`.
///
///     ndarray(home, type, untyped_array)      a new array
///     x.stored()                              its present value
///     ndarray::change_in_place(arrays, f)     lets a kernel write to them
#pragma once

#include "dynamic/indexing.hpp"
#include "python/module.hpp"

namespace yoke::python {

using dynamic::dtype;
using dynamic::ndarray;

/// Takes whatever `numpy.dtype` does. Raises TypeError for a type that arrays cannot hold.
dtype dtype_from(nb::handle type);
nb::handle numpy_dtype(dtype type);

/// A copy of whatever `numpy.asarray` takes. `type` may be None.
ndarray array_from_host(nb::handle values, nb::handle type, const team& home);
nb::object to_numpy(const ndarray& values);

/// Nothing unless `value` is a bool, int, float or complex, and no subclass of one.
std::optional<dynamic::host_number> number_from(nb::handle value);

/// One of NumPy's scalars as Python's own, which is refused where it does not fit. Anything else as it is.
nb::object plain_if_scalar(nb::handle value);

/// Python's objects as operands. Host data is copied to the team of the first array among them.
class operand_list {
public:
    operand_list(std::initializer_list<nb::handle> given);
    operand_list(const operand_list&) = delete;
    operand_list& operator=(const operand_list&) = delete;

    /// Whether `value` is an array, a number, a list or a tuple, of yoke, NumPy or Python.
    static bool takes(nb::handle value);

    std::span<const dynamic::operand> all() const { return {operands_.data(), count_}; }
    const dynamic::operand& operator[](std::size_t k) const { return operands_.at(k); }

private:
    std::array<dynamic::operand, 3> operands_;
    std::array<std::optional<ndarray>, 3> copies_;
    std::size_t count_ = 0;
};

/// What stands between the brackets of `source[...]`.
std::vector<dynamic::key_item> key_from(nb::handle key, const ndarray& source);

/// Computes `value` now if it is a costly lazy array that has a name, and so may be used again. A temporary
/// one has `passing_references`. A wrong guess costs only time.
void keep_if_named(nb::handle value, Py_ssize_t passing_references);

void bind_methods(nb::class_<ndarray>& array);
void bind_reductions(nb::module_& core, nb::class_<ndarray>& array);
void bind_operators(nb::module_& core, nb::class_<ndarray>& array);

} // namespace yoke::python

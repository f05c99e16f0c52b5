#pragma once

#include <nanobind/nanobind.h>

namespace yoke::python {

namespace nb = nanobind;

/// Each adds the names of one file to `yoke._core`.
void bind_array_functions(nb::module_& core);
void bind_arrays(nb::module_& core);
void bind_errors(nb::module_& core);
void bind_exchange(nb::module_& core);
void bind_kernel_arguments(nb::module_& core);
void bind_kernels(nb::module_& core);
void bind_teams(nb::module_& core);
void bind_traces(nb::module_& core);

} // namespace yoke::python

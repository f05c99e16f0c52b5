#include "python/module.hpp"

#include "ocl/own_loader.hpp"
#include "yoke/base/version.hpp"

// NOLINTNEXTLINE(performance-unnecessary-value-param,readability-identifier-naming)
NB_MODULE(_core, core) {
    using namespace yoke::python;
    core.doc() = "The compiled part of yoke. Use the names of the package instead.";
    core.def("version", yoke::version);
    nb::set_leak_warnings(false); // a user's arrays may outlive the interpreter, as in a daemon thread
    // That is where conda and pip put the drivers that they install.
    const nb::object prefix =
        nb::module_::import_("os").attr("fsencode")(nb::handle(PySys_GetObject("prefix")));
    yoke::detail::set_further_vendor_folder(nb::bytes(prefix).c_str() + std::string("/etc/OpenCL/vendors"));
    bind_errors(core);
    bind_teams(core);
    bind_arrays(core);
    bind_array_functions(core);
    bind_exchange(core);
    bind_traces(core);
    bind_kernel_arguments(core);
    bind_kernels(core);
}

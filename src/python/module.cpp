#include "python/module.hpp"

#include "yoke/base/version.hpp"

// NOLINTNEXTLINE(performance-unnecessary-value-param,readability-identifier-naming)
NB_MODULE(_core, core) {
    using namespace yoke::python;
    core.doc() = "The compiled part of yoke. Use the names of the package instead.";
    core.attr("__version__") = yoke::version();
    nb::set_leak_warnings(false); // a user's arrays may outlive the interpreter, as in a daemon thread
    bind_errors(core);
    bind_teams(core);
}

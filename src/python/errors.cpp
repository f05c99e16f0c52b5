/// The library's errors as Python's. Each is a `yoke.Error`, and also the built-in that a caller would
/// expect.
#include "os/process_exit.hpp"
#include "python/module.hpp"
#include "yoke/ocl/error.hpp"

#include <cstring>

namespace yoke::python {
namespace {

/// They live for ever.
struct error_classes {
    PyObject* any;
    PyObject* argument;
    PyObject* build;
    PyObject* launch;
    PyObject* memory;
    PyObject* device;
} the_errors;

PyObject* add_error_class(nb::module_& core, const char* name, nb::handle bases, const char* doc) {
    PyObject* const made =
        PyErr_NewExceptionWithDoc((std::string("yoke.") + name).c_str(), doc, bases.ptr(), nullptr);
    if (made == nullptr) throw nb::python_error();
    core.attr(name) = nb::handle(made);
    return made;
}

/// A compiler's log may quote text that is no UTF-8.
void raise_as(PyObject* type, const char* message) {
    const nb::object text = nb::steal(
        PyUnicode_DecodeUTF8(message, static_cast<Py_ssize_t>(std::strlen(message)), "backslashreplace"));
    if (text.is_valid()) PyErr_SetObject(type, text.ptr());
}

PyObject* class_of(const error& failure) {
    if (dynamic_cast<const argument_error*>(&failure) != nullptr) return the_errors.argument;
    if (dynamic_cast<const build_error*>(&failure) != nullptr) return the_errors.build;
    if (dynamic_cast<const launch_error*>(&failure) != nullptr) return the_errors.launch;
    if (dynamic_cast<const out_of_memory*>(&failure) != nullptr) return the_errors.memory;
    if (dynamic_cast<const no_device*>(&failure) != nullptr) return the_errors.device;
    if (const auto* const call = dynamic_cast<const ocl::error*>(&failure))
        return call->is_out_of_memory() ? the_errors.memory : the_errors.launch;
    return the_errors.any;
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const error& failure) {
        if (detail::is_forked_child() && std::strstr(failure.what(), detail::why_opencl_is_gone()) != nullptr)
            return raise_as(the_errors.launch,
                            "this process is a fork of one that had used yoke, and OpenCL's drivers do not "
                            "survive that: use multiprocessing.get_context('spawn'), or fork before the "
                            "first use");
        raise_as(class_of(failure), failure.what());
    }
}

} // namespace

void bind_errors(nb::module_& core) {
    the_errors.any = add_error_class(core, "Error", PyExc_Exception, "The base of yoke's own exceptions.");
    const auto add = [&](const char* name, nb::handle built_in, const char* doc) {
        return add_error_class(core, name, nb::make_tuple(nb::handle(the_errors.any), built_in), doc);
    };
    the_errors.argument =
        add("ArgumentError", PyExc_ValueError, "The call or its input is wrong. Nothing has run.");
    the_errors.build =
        add("BuildError", PyExc_RuntimeError, "A kernel did not compile. The message holds the log.");
    the_errors.launch =
        add("LaunchError", PyExc_RuntimeError, "Work failed on a device, and what it was writing is lost.");
    the_errors.memory =
        add("OutOfMemoryError", PyExc_MemoryError, "A device cannot hold what was asked for.");
    the_errors.device = add("NoDeviceError", PyExc_RuntimeError, "There is no device, or none that matches.");
    nb::register_exception_translator(translate_error);
}

} // namespace yoke::python

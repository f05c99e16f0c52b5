/// The library's errors as the exceptions of python/yoke/_errors.py.
#include "os/process_exit.hpp"
#include "python/module.hpp"
#include "yoke/ocl/error.hpp"

#include <string_view>

namespace yoke::python {
namespace {

/// A compiler's log may quote text that is no UTF-8.
void raise_as(const char* name, std::string_view message) {
    const nb::object type = nb::module_::import_("yoke._errors").attr(name);
    const nb::object text = nb::steal(
        PyUnicode_DecodeUTF8(message.data(), static_cast<Py_ssize_t>(message.size()), "backslashreplace"));
    if (text.is_valid()) PyErr_SetObject(type.ptr(), text.ptr());
}

const char* class_of(const error& failure) {
    if (dynamic_cast<const argument_error*>(&failure) != nullptr) return "ArgumentError";
    if (dynamic_cast<const build_error*>(&failure) != nullptr) return "BuildError";
    if (dynamic_cast<const launch_error*>(&failure) != nullptr) return "LaunchError";
    if (dynamic_cast<const out_of_memory*>(&failure) != nullptr) return "OutOfMemoryError";
    if (dynamic_cast<const no_device*>(&failure) != nullptr) return "NoDeviceError";
    if (const auto* const call = dynamic_cast<const ocl::error*>(&failure))
        return call->is_out_of_memory() ? "OutOfMemoryError" : "LaunchError";
    return "Error";
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const error& failure) {
        const std::string_view message = failure.what();
        if (detail::is_forked_child() && message.find(detail::why_opencl_is_gone()) != std::string_view::npos)
            return raise_as("LaunchError",
                            "this process is a fork of one that had used yoke, and OpenCL's drivers do not "
                            "survive that: use multiprocessing.get_context('spawn'), or fork before the "
                            "first use");
        raise_as(class_of(failure), message);
    }
}

} // namespace

void bind_errors(nb::module_& /*core*/) {
    nb::register_exception_translator(translate_error);
}

} // namespace yoke::python

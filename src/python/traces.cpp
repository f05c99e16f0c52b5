/// What python/yoke/_trace.py is made of.
#include "cli/trace/reports.hpp"
#include "python/module.hpp"
#include "python/waiting.hpp"
#include "yoke/trace/trace.hpp"

#include <nanobind/stl/string.h>

#include <list>

namespace yoke::python {
namespace {

struct open_label {
    open_label(std::size_t given, const std::string& text) : key(given), label(text) {}

    std::size_t key;
    trace_label label;
};

/// A label must end on its own thread, which a Python object could not promise.
thread_local std::list<open_label> open_labels;

template <std::string (*Report)(const cli::recording&)>
std::string report_of(const nb::bytes& json) {
    const std::string text(json.c_str(), json.size());
    return waiting([&] { return Report(cli::parse_recording(text)); });
}

} // namespace

void bind_traces(nb::module_& core) {
    nb::class_<trace>(core, "Recorder")
        .def(
            "__init__", [](trace* self, const nb::bytes& path) { new (self) trace(path.c_str()); },
            nb::arg("path"))
        .def("finish", [](trace& self) { waiting([&] { self.finish(); }); });
    core.def("begin_label",
             [](std::size_t key, const std::string& text) { open_labels.emplace_front(key, text); });
    core.def("end_label", [](std::size_t key) {
        open_labels.remove_if([&](const open_label& each) { return each.key == key; });
    });
    core.def("trace_summary", report_of<cli::summary_text>);
    core.def("trace_timeline", report_of<cli::timeline_svg>);
}

} // namespace yoke::python

/// What python/yoke/_kernel.py is made of.
#include "analysis/parameter_uses.hpp"
#include "base/refuse.hpp"
#include "launch/launch_shape.hpp"
#include "launch/team_builds.hpp"
#include "python/call_arguments.hpp"
#include "python/host_launch.hpp"
#include "python/module.hpp"
#include "python/waiting.hpp"
#include "yoke/launch/explain.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <sstream>

namespace yoke::python {
namespace {

using grid_sizes = std::vector<std::size_t>;

template <class Make>
grid with_sizes(const char* keyword, const grid_sizes& sizes, const Make& make) {
    if (sizes.size() == 1) return make(sizes[0]);
    if (sizes.size() == 2) return make(sizes[0], sizes[1]);
    if (sizes.size() == 3) return make(sizes[0], sizes[1], sizes[2]);
    detail::refuse("'{}' has {} numbers, but a grid has one to three dimensions", keyword, sizes.size());
}

grid grid_of(const grid_sizes& extents, const std::optional<grid_sizes>& local,
             const std::optional<grid_sizes>& offset, bool round_up) {
    grid items = with_sizes("grid", extents, [](auto... each) { return grid(each...); });
    if (local) items = with_sizes("local", *local, [&](auto... each) { return items.local(each...); });
    if (offset)
        items = with_sizes("global_offset", *offset, [&](auto... each) { return items.offset(each...); });
    return round_up ? items.round_up() : items;
}

/// Each parameter, with whether the kernel may write through it.
std::vector<std::pair<parameter, bool>> parameters_with_writes(const kernel& code, const team& workers,
                                                               const grid& items) {
    detail::team_builds present(workers, code, detail::cuts_to_try(items.request(), {}).front());
    present.build_on_any();
    present.pass_on_build_counts();
    const detail::built_kernel& built = present.ready_or_fail().front().built;
    const detail::kernel_knowledge& known = built.knowledge;
    const auto uses = known.summary ? detail::analysis::parameter_uses(*known.summary)
                                    : std::vector<detail::analysis::parameter_use>();
    std::vector<std::pair<parameter, bool>> found;
    for (const parameter& each : built.parameters) {
        const bool is_in_doubt = uses.empty() || known.may_differ_by_device;
        const bool is_written = !uses.empty() && uses[found.size()].is_written;
        found.emplace_back(each, is_written || (is_in_doubt && !each.is_const));
    }
    return found;
}

run_report launch_kernel(const kernel& code, const team& workers, const grid& items, const nb::list& given,
                         std::size_t most_copied) {
    call_arguments arguments(given);
    return waiting([&] {
        run_report report;
        queued_run queued;
        arguments.change([&](std::span<const argument> all) {
            if (arguments.has_host_data()) {
                report = run_interruptibly(workers, code, items, all, most_copied);
            } else {
                queued = enqueue(workers, code, items, all);
                report = queued.report();
            }
        });
        if (arguments.has_lent_data()) queued.wait(); // so that any queue may use the results
        return report;
    });
}

explanation explain_kernel(const kernel& code, const team& workers, const grid& items,
                           const nb::list& given) {
    call_arguments arguments(given);
    return waiting([&] {
        explanation found;
        arguments.inspect([&](std::span<const argument> all) { found = explain(workers, code, items, all); });
        return found;
    });
}

template <class Value>
std::string printed(const Value& value) {
    std::ostringstream stream;
    stream << value;
    std::string text = std::move(stream).str();
    if (text.ends_with('\n')) text.pop_back();
    return text;
}

void bind_reports(nb::module_& core) {
    nb::class_<run_report> report(core, "Report",
                                  "Who did how much of a launch, and why. It prints as a table.");
    nb::class_<run_report::share>(report, "Share", "What one worker did.")
        .def_ro("device", &run_report::share::device)
        .def_ro("items", &run_report::share::items, "The work-items that it ran.")
        .def_ro("seconds", &run_report::share::seconds, "0 for a launch that was queued.")
        .def_ro("note", &run_report::share::note, "Why it did nothing or took a slower path; else empty.");
    report.def_ro("workers", &run_report::workers, "One share for each worker of the team.")
        .def_ro("not_split_because", &run_report::not_split_because,
                "What kept the launch on one worker, or None.")
        .def_ro("notes", &run_report::notes)
        .def_ro("seconds", &run_report::seconds, "0 for a launch that was queued.")
        .def("__repr__", printed<run_report>);

    nb::class_<explanation> found(core, "Explanation", "What yoke has worked out about a launch.");
    nb::class_<explanation::data>(found, "Data", "How the kernel uses one array.")
        .def_ro("name", &explanation::data::name)
        .def_ro("is_read", &explanation::data::is_read)
        .def_ro("is_written", &explanation::data::is_written)
        .def_ro("is_sliced", &explanation::data::is_sliced, "Whether a worker gets only what it touches.")
        .def_ro("footprint", &explanation::data::footprint, "What a sample of work-groups touches.");
    found.def_ro("arguments", &explanation::arguments, "One entry for each argument that is an array.")
        .def_ro("local", &explanation::local, "The size of a work-group.")
        .def_ro("dimension", &explanation::dimension, "The dimension along which the launch is cut.")
        .def_ro("not_split_because", &explanation::not_split_because,
                "What keeps the launch on one worker, or None.")
        .def_ro("notes", &explanation::notes)
        .def("__repr__", printed<explanation>);
}

std::string path_in(const nb::bytes& path) {
    return {path.c_str(), path.size()};
}

} // namespace

void bind_kernels(nb::module_& core) {
    bind_reports(core);
    nb::class_<grid>(core, "Grid")
        .def_static("of", grid_of, nb::arg("extents"), nb::arg("local").none(), nb::arg("offset").none(),
                    nb::arg("round_up"));
    nb::class_<source>(core, "Source")
        .def_static("from_file", [](const nb::bytes& path) { return source::from_file(path_in(path)); })
        .def_static("from_string",
                    [](const nb::bytes& text, std::string name) {
                        return source::from_string({text.c_str(), text.size()}, std::move(name));
                    })
        .def("define", [](const source& self, const std::string& name,
                          const std::string& value) { return self.define(name, value); })
        .def("include_folder",
             [](const source& self, const nb::bytes& folder) { return self.include_folder(path_in(folder)); })
        .def("options", [](const source& self, const std::string& words) { return self.options(words); })
        .def("expanded", [](const source& self) {
            const std::string text = self.expanded_text();
            return std::pair(nb::bytes(text.data(), text.size()), self.compiler_options());
        });
    nb::class_<kernel>(core, "Code")
        .def(nb::init<const source&, std::string>())
        .def_prop_ro("name", &kernel::name)
        .def_prop_ro("source_name", &kernel::source_name)
        .def("parameters",
             [](const kernel& self, const team& workers, const grid& items) {
                 return waiting([&] { return parameters_with_writes(self, workers, items); });
             })
        .def("launch", launch_kernel)
        .def("explain", explain_kernel);
}

} // namespace yoke::python

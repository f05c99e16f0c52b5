/// `yoke.Team` and `yoke.Worker`.
#include "base/fail.hpp"
#include "python/module.hpp"
#include "python/waiting.hpp"
#include "yoke/team/team.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <list>

namespace yoke::python {
namespace {

using optional_weights = std::optional<std::vector<double>>;

struct entered_team {
    explicit entered_team(const team& given) : workers(given), scope(given) {}

    team workers;
    scoped_team scope;
};

/// This thread's open `with` blocks, the innermost first. Generators can end them in any order.
thread_local std::list<entered_team> entered_teams;

void leave_team(const team& workers, const nb::args& /*exception*/) {
    const auto found = std::ranges::find(entered_teams, workers, &entered_team::workers);
    if (found == entered_teams.end())
        detail::fail<argument_error>("this thread has not entered the team that it leaves; a 'with' block of "
                                     "a team must end on the thread that began it");
    entered_teams.erase(found);
}

/// For a launch on data that is at `home`: that of the innermost `with` block, if there is one and it has the
/// same workers, and else `home`.
std::optional<team> team_for(const std::optional<team>& home) {
    if (entered_teams.empty()) return home;
    const team& entered = entered_teams.front().workers;
    return !home || std::ranges::equal(*home, entered) ? entered : home;
}

team weighted(const team& workers, const optional_weights& weights) {
    return weights ? workers.with_weights(*weights) : workers;
}

std::string team_text(const team& workers) {
    std::string text;
    for (std::size_t i = 0; i < workers.size(); ++i) {
        text += (i == 0 ? "" : ", ") + workers[i].name();
        if (!workers.weights().empty()) text += fmt::format(" (weight {})", workers.weights()[i]);
    }
    return "<yoke.Team of " + text + ">";
}

void bind_worker(nb::module_& core) {
    nb::class_<worker>(core, "Worker", "One device of a team, with its queue and its memory pool.")
        .def_prop_ro("name", &worker::name, "The device's name.")
        .def_prop_ro(
            "kind", [](const worker& self) { return name_of(self.properties().kind); },
            "'gpu', 'cpu', 'accelerator' or 'other'.")
        .def_prop_ro(
            "platform", [](const worker& self) { return self.properties().platform; },
            "The name of the device's OpenCL platform.")
        .def_prop_ro(
            "fp64", [](const worker& self) { return self.properties().fp64; },
            "Whether the device computes with float64.")
        .def_prop_ro(
            "memory", [](const worker& self) { return self.properties().memory_bytes; },
            "The device's memory, in bytes.")
        .def_prop_ro(
            "memory_in_use", [](const worker& self) { return waiting([&] { return self.memory().in_use; }); },
            "The bytes that arrays and running work hold.")
        .def(
            "trim", [](const worker& self) { waiting([&] { self.trim(); }); },
            "Hands the pool's idle memory back to the driver.")
        .def(
            "limit_memory",
            [](const worker& self, std::size_t bytes) { waiting([&] { self.limit_memory(bytes); }); },
            nb::arg("bytes"), "Caps the pool. An allocation past the cap raises OutOfMemoryError.")
        .def(
            "__eq__", [](const worker& self, const worker& other) { return self == other; },
            nb::is_operator(), nb::sig("def __eq__(self, other: object, /) -> bool"))
        .def("__hash__", &worker::id)
        .def("__repr__",
             [](const worker& self) { return fmt::format("<yoke.Worker {}: {}>", self.id(), self.name()); });
}

} // namespace

void bind_teams(nb::module_& core) {
    bind_worker(core);
    nb::class_<team>(core, "Team",
                     "Devices that work as one. In a `with` block it is the thread's team for new arrays and "
                     "for kernels.")
        .def(
            "__init__",
            [](team* self, const std::optional<std::string>& selector, const optional_weights& weights) {
                const team chosen =
                    waiting([&] { return selector ? team::matching(*selector) : team::all(); });
                new (self) team(weighted(chosen, weights));
            },
            nb::arg("devices") = nb::none(), nb::kw_only(), nb::arg("weights") = nb::none(),
            "The devices that a selector such as 'gpu,cpu' names, or all. `weights` fixes their shares.")
        .def(
            "__init__",
            [](team* self, std::vector<worker> members, const optional_weights& weights) {
                new (self) team(weighted(team(std::move(members)), weights));
            },
            nb::arg("devices"), nb::kw_only(), nb::arg("weights") = nb::none(), "A team of these workers.")
        .def_static(
            "current", [] { return waiting(team::current); },
            "The team of this thread's innermost `with` block, or else that of all devices.")
        .def_prop_ro(
            "workers", [](const team& self) { return std::vector(self.begin(), self.end()); },
            "The members, in order.")
        .def_prop_ro(
            "weights",
            [](const team& self) { return self.weights().empty() ? optional_weights() : self.weights(); },
            "The fixed shares, or None if they follow the workers' speed.")
        .def(
            "wait", [](const team& self) { waiting([&] { self.wait(); }); },
            "Returns when all queued work is done. Raises LaunchError if some of it failed.")
        .def(
            "__enter__",
            [](const team& self) {
                entered_teams.emplace_front(self);
                return nb::find(self);
            },
            nb::sig("def __enter__(self) -> Team"))
        .def("__exit__", leave_team, nb::sig("def __exit__(self, *exception: object) -> None"))
        .def("__copy__", [](const team& self) { return self; })
        .def("__deepcopy__", [](const team& self, nb::handle /*memo*/) { return self; })
        .def("__len__", &team::size)
        .def(
            "__eq__", [](const team& self, const team& other) { return self == other; }, nb::is_operator(),
            nb::sig("def __eq__(self, other: object, /) -> bool"))
        .def("__hash__", [](const team& self) { return self[0].id() * 64 + self.size(); })
        .def("__repr__", team_text);
    core.def("team_for", team_for, nb::arg("home").none());
}

} // namespace yoke::python

#include "cli/run/launch_flags.hpp"

#include "cli/refuse.hpp"
#include "cli/run/numbers.hpp"
#include "os/command/quiet_compilers.hpp"
#include "yoke/launch/run.hpp"

#include <cctype>

namespace yoke::cli {
namespace {

using extent_list = std::vector<std::size_t>;

grid with_local_size(const grid& items, const extent_list& size) {
    if (size.size() == 1) return items.local(size[0]);
    return size.size() == 2 ? items.local(size[0], size[1]) : items.local(size[0], size[1], size[2]);
}

} // namespace

std::optional<extent_list> stated_extents(const run_call& run) {
    if (!run.global || std::isalpha(static_cast<unsigned char>((*run.global)[0])) != 0 ||
        (*run.global)[0] == '_')
        return std::nullopt;
    return concerning("--global " + *run.global, [&] { return parse_sizes(*run.global, 3); });
}

grid grid_of(const run_call& run, const extent_list& global) {
    grid items = global.size() == 1   ? grid(global[0])
                 : global.size() == 2 ? grid(global[0], global[1])
                                      : grid(global[0], global[1], global[2]);
    if (run.local)
        items = concerning("--local " + *run.local,
                           [&] { return with_local_size(items, parse_sizes(*run.local, 3)); });
    if (run.round_up) items = items.round_up();
    return run.verify ? items.verify() : items;
}

std::vector<std::size_t> shape_of(const grid& items) {
    const auto& request = items.request();
    return {request.extents.rend() - request.dimensions, request.extents.rend()};
}

std::string kernel_name_for(const run_call& run, const source& text, const team& workers) {
    if (run.kernel) return *run.kernel;
    const std::vector<std::string> names = with_quiet_compilers([&] { return kernel_names(workers, text); });
    if (names.size() == 1) return names.front();
    if (names.empty()) refuse("{} has no kernel", text.name());
    std::string list;
    for (const std::string& name : names) list += (list.empty() ? "" : ", ") + name;
    refuse("{} has {} kernels ({}); choose one with --kernel", text.name(), names.size(), list);
}

} // namespace yoke::cli

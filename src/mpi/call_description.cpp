#include "mpi/call_description.hpp"

#include "base/fail.hpp"
#include "base/numbers.hpp"
#include "launch/partial_launch.hpp"

#include <fmt/format.h>

namespace yoke::detail {
namespace {

std::string describe_grid(const grid_request& items) {
    std::string text = fmt::format("grid {}", fmt::join(std::span(items.extents).first(items.rank), " x "));
    if (items.local_rank > 0)
        text += fmt::format(", local {}", fmt::join(std::span(items.local).first(items.local_rank), " x "));
    if (items.rounded) text += ", rounded up";
    if (items.verify_tolerance) text += ", verified";
    return text;
}

/// A struct's bytes are left out, as its padding may differ.
std::string describe_value(const argument_request& use) {
    const element_type type = use.data.elements.type;
    return to_string(type) + numbers_text(type.scalar, use.value);
}

std::string describe_argument(const mpi::argument& given) {
    const argument_request& use = given.declared().request();
    if (use.role == argument_role::value) return describe_value(use);
    constexpr std::array roles{"value", "local", "null", "in", "out", "inout", "accumulate"};
    std::string text =
        fmt::format("{} of {}", roles[static_cast<std::size_t>(use.role)], to_string(use.data.elements.type));
    if (given.home() == data_home::spread) text += ", spread";
    if (given.home() == data_home::replicated) text += ", replicated";
    if (given.home() == data_home::replicated || use.role == argument_role::local)
        text += fmt::format(", {} elements", use.data.elements.size);
    if (use.split == split_rule::per_item) text += ", split()";
    if (use.split == split_rule::by_row) text += fmt::format(", split({})", use.row);
    if (use.split == split_rule::by_group)
        text += fmt::format(", split_by_group({}, {})", use.rows_per_group, use.row);
    if (use.halo_before > 0 || use.halo_after > 0)
        text += fmt::format(", halo({}, {})", use.halo_before, use.halo_after);
    if (use.overwritten) text += ", overwrite()";
    return text;
}

/// What is wrong with where an argument lives, to follow its number; null if nothing is.
const char* fault_in_home(const mpi::argument& given) {
    const argument_request& use = given.declared().request();
    if (use.data.on_device || use.data.array)
        return "is on a device, but a launch over a cluster takes host memory; copy it to a vector";
    if (given.home() == data_home::replicated && use.role != argument_role::in)
        return "cannot be replicated: only an input can";
    if (given.home() == data_home::spread && use.split == split_rule::none)
        return "is spread over the ranks but has no split; declare one, or pass it from rank 0";
    return nullptr;
}

/// The addresses of the data that this rank holds of an argument.
index_range own_addresses(const mpi::argument& given, int rank) {
    const argument_request& use = given.declared().request();
    if (!is_data(use) || (given.home() == data_home::first_rank && rank != 0)) return {};
    const auto start = reinterpret_cast<std::uintptr_t>(host_bytes_of(use));
    return {start, start + bytes_of(use)};
}

} // namespace

std::string describe_call(const mpi::cluster& ranks, const kernel& code, const grid_request& items,
                          std::span<const mpi::argument> arguments) {
    std::string text =
        fmt::format("a run of '{}'\nsource files, defines and options with the hash {:016x}\n{}", code.name(),
                    partial_launch::fingerprint(code), describe_grid(items));
    for (std::size_t i = 0; i < arguments.size(); ++i)
        text += fmt::format("\nargument {}: {}", i + 1, describe_argument(arguments[i]));
    if (!ranks.weights().empty()) text += fmt::format("\nweights {}", fmt::join(ranks.weights(), ", "));
    return text;
}

void check_homes(int rank, const kernel& code, std::span<const mpi::argument> arguments) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const auto refuse = [&](std::string_view fault) {
            fail<argument_error>("{}: {}, argument {} {}", code.source_name(), code.name(), i + 1, fault);
        };
        if (const char* const fault = fault_in_home(arguments[i])) refuse(fault);
        // A team checks this too, but a rank may have none.
        if (!is_written(arguments[i].declared().request())) continue;
        const index_range written = own_addresses(arguments[i], rank);
        for (std::size_t other = 0; other < arguments.size(); ++other)
            if (other != i && !intersection(written, own_addresses(arguments[other], rank)).empty())
                refuse(fmt::format("is written, but its memory overlaps that of argument {}; pass a copy",
                                   other + 1));
    }
}

} // namespace yoke::detail

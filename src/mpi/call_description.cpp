#include "mpi/call_description.hpp"

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/numbers.hpp"
#include "launch/argument_homes.hpp"
#include "mpi/array/rank_source.hpp"

#include <fmt/format.h>

namespace yoke::detail {
namespace {

std::string describe_grid(const grid_request& items) {
    std::string text =
        fmt::format("grid {}", fmt::join(std::span(items.extents).first(items.dimensions), " x "));
    if (items.local_dimensions > 0)
        text +=
            fmt::format(", local {}", fmt::join(std::span(items.local).first(items.local_dimensions), " x "));
    if (items.rounded) text += ", rounded up";
    if (items.verify_tolerance) text += ", verified";
    return text;
}

/// Null for an `mpi::array` that has no cluster, and for any other argument.
const rank_source* source_behind(const argument_request& use) {
    const graph* const stored = spread_array_of(use);
    return stored != nullptr && *stored ? source_of(**stored) : nullptr;
}

std::string describe_argument(const mpi::argument& given) {
    const argument_request& use = given.declared().request();
    if (use.role == argument_role::value) return to_string(use.data.elements.type);
    constexpr std::array roles{"value", "local", "null", "in", "out", "inout", "accumulate"};
    std::string text =
        fmt::format("{} of {}", roles[static_cast<std::size_t>(use.role)], to_string(use.data.elements.type));
    if (const rank_source* const source = source_behind(use))
        text += fmt::format(", an mpi::array of {} elements with the shares {:x}", source->layout.back().end,
                            hash_of(source->layout));
    else if (use.data.array || use.data.over_ranks)
        text += use.data.array ? ", an array" : ", an empty mpi::array";
    if (given.home() == data_home::spread) text += ", spread";
    if (given.home() == data_home::replicated) text += ", replicated";
    if (given.home() == data_home::replicated || use.role == argument_role::local)
        text += fmt::format(", {} elements",
                            use.data.array ? array_size(use.data.array->get()) : use.data.elements.size);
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
const char* fault_in_home(const mpi::cluster& ranks, call_kind kind, const mpi::argument& given) {
    const argument_request& use = given.declared().request();
    if (use.data.image)
        return "is an image or a sampler, which a launch over a cluster does not take; pass its pixels as an "
               "array";
    if (use.data.lent)
        return "is the application's own memory on a device, but a launch over a cluster takes host memory "
               "or "
               "arrays; copy it to one of those";
    if (given.home() == data_home::replicated && (use.role != argument_role::in || use.data.over_ranks))
        return "cannot be replicated: only an input can, of which every rank has all";
    if (const rank_source* const source = source_behind(use);
        source && &source->ranks.state() != &ranks.state())
        return "is spread over another cluster; make it on this one";
    if (use.data.over_ranks) return nullptr;
    if (use.data.array && given.home() == data_home::first_rank)
        return "is an array of one rank's, and without spread() or replicated() a launch over a cluster "
               "takes "
               "host memory or a yoke::mpi::array";
    if (kind == call_kind::enqueue && is_host_data(use))
        return "is host memory, which enqueue cannot keep alive; put it in a yoke::mpi::array, or use run";
    if (given.home() == data_home::spread && use.split == split_rule::none)
        return "is spread over the ranks but has no split; declare one, or pass it from rank 0";
    return nullptr;
}

/// A team checks for overlaps too, but a rank may have none.
void check_homes(const mpi::cluster& ranks, call_kind kind, const kernel& code,
                 std::span<const mpi::argument> arguments) {
    const auto is_here = [&](const mpi::argument& given) {
        return given.home() != data_home::first_rank || ranks.rank() == 0;
    };
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const auto refuse = [&](std::string_view fault) {
            fail<argument_error>("{}: {}, argument {} {}", code.source_name(), code.name(), i + 1, fault);
        };
        if (const char* const fault = fault_in_home(ranks, kind, arguments[i])) refuse(fault);
        const argument_request& use = arguments[i].declared().request();
        if (!is_written(use) || !is_here(arguments[i])) continue;
        for (std::size_t other = 0; other < arguments.size(); ++other)
            if (const argument_request& used = arguments[other].declared().request();
                other != i && is_here(arguments[other]) && overlap(use, bytes_of(use), used, bytes_of(used)))
                refuse(fmt::format("is written, but its memory overlaps that of argument {}; pass a copy",
                                   other + 1));
    }
}

} // namespace

call_description describe_call(const mpi::cluster& ranks, call_kind kind, const kernel& code,
                               const grid_request& items, std::span<const mpi::argument> arguments) {
    check_homes(ranks, kind, code, arguments);
    call_description call;
    const auto add = [&](const std::string& lines) {
        call.text += lines;
        call.key = stable_hash(lines, call.key);
    };
    call.text = kind == call_kind::run ? "a run" : "a queued run";
    add(fmt::format(" of '{}'\nsource files, defines and options with the hash {:016x}\n{}", code.name(),
                    partial_launch::fingerprint(code), describe_grid(items)));
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        add(fmt::format("\nargument {}: {}", i + 1, describe_argument(arguments[i])));
        // This leaves a struct's bytes out, as its padding may differ.
        if (const argument_request& use = arguments[i].declared().request(); use.role == argument_role::value)
            call.text += numbers_text(use.data.elements.type.scalar, use.value);
    }
    if (!ranks.weights().empty()) add(fmt::format("\nweights {}", fmt::join(ranks.weights(), ", ")));
    return call;
}

} // namespace yoke::detail

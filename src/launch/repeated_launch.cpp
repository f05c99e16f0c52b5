#include "launch/repeated_launch.hpp"

#include "base/short_list.hpp"
#include "base/thread_memory.hpp"
#include "launch/array_shares.hpp"
#include "launch/value_conversion.hpp"
#include "os/process_exit.hpp"
#include "trace/spans.hpp"

namespace yoke::detail {
namespace {

constexpr std::size_t most_repeated_arguments = 32;

/// For each argument, the one part of its array; null if it is no data.
using argument_parts = short_list<const array_part*, most_repeated_arguments>;

/// All of an argument that checks and choices depend on.
struct argument_form {
    argument_form(const argument_request& use, const array_part* part)
        : role(use.role), type(use.data.elements.type), members(type.list_members), split(use.split),
          size(part != nullptr ? part->range.end : use.data.elements.size), row(use.row),
          rows_per_group(use.rows_per_group), halo_before(use.halo_before), halo_after(use.halo_after),
          overwritten(use.overwritten), holder(part != nullptr ? &*part->worker : nullptr) {}

    friend bool operator==(const argument_form&, const argument_form&) = default;

    argument_role role;
    element_type type;
    member_lister members; ///< which equal types need not share
    split_rule split;
    std::size_t size;
    std::size_t row;
    std::size_t rows_per_group;
    std::size_t halo_before;
    std::size_t halo_after;
    bool overwritten;
    const worker_state* holder;
};

/// It holds no OpenCL object and no pin, so it keeps no worker from being removed.
struct remembered_launch {
    team workers;
    kernel code;
    grid_request items;
    std::vector<argument_form> arguments;

    worker runner;
    std::weak_ptr<build_slot<loaded_kernel>> build;
    ocl::nd_range range;
    std::size_t layers;
    std::shared_ptr<launch_receipt> receipt; ///< the last one, which serves again once its holders let go

    bool is_like(const launch_job& asked, const argument_parts& parts) const {
        const grid_request& other = asked.items;
        for (std::size_t d = 0; d < items.extents.size(); ++d) // `==` on the arrays would call memcmp
            if (items.extents[d] != other.extents[d] || items.local[d] != other.local[d]) return false;
        if (items.dimensions != other.dimensions || items.local_dimensions != other.local_dimensions ||
            items.rounded != other.rounded || arguments.size() != parts.size() || code != asked.code ||
            workers != asked.workers)
            return false;
        for (std::size_t i = 0; i < parts.size(); ++i)
            if (arguments[i] != argument_form(asked[i], parts.items()[i])) return false;
        return true;
    }
};

/// Whether the launch is of a kind to repeat, with no data but arrays of one part on its workers.
bool find_parts(const launch_job& asked, argument_parts& parts) {
    if (asked.arguments.size() > most_repeated_arguments || asked.items.verify_tolerance ||
        asked.items.on_progress)
        return false;
    for (const argument& each : asked.arguments) {
        const argument_request& use = each.request();
        if (use.data.image) return false;
        parts.add(is_data(use) ? whole_part_of(use) : nullptr);
        if (!is_data(use)) continue;
        if (parts.items().back() == nullptr) return false;
        const team& home = (*use.data.array)->home();
        if (home != asked.workers && !std::ranges::equal(home, asked.workers)) return false;
    }
    return true;
}

/// Whether nothing else needs an output's old elements.
bool can_write_in_place(const launch_job& asked) {
    for (std::size_t i = 0; i < asked.arguments.size(); ++i) {
        if (!is_written(asked[i])) continue;
        const auto& array = asked[i].data.array;
        if (!has_owners(*array, 1)) return false;
        for (std::size_t other = 0; other < asked.arguments.size(); ++other)
            if (other != i && asked[other].data.array == array) return false;
    }
    return true;
}

/// Returns false if a value does not fit its parameter.
bool set_repeated_arguments(const launch_job& asked, const argument_parts& parts, loaded_kernel& function) {
    for (unsigned i = 0; i < parts.size(); ++i) {
        const argument_request& use = asked[i];
        const scalar_type given = use.data.elements.type.scalar;
        const scalar_type wanted = function.built.parameters[i].element.scalar;
        if (const array_part* const part = parts.items()[i]) {
            if (function.last_arguments[i].block == part->block.id()) continue;
            set_argument(function, i, use, {}, {part->buffer().get(), 0, part->block.id()});
        } else if (use.role == argument_role::value && given != wanted && given != scalar_type::opaque &&
                   wanted != scalar_type::opaque) {
            const std::optional<std::string> bytes = number_as(*read_number(use.value.data(), given), wanted);
            if (!bytes) return false;
            set_argument(function, i, use, *bytes, {});
        } else if (use.role != argument_role::value || function.last_arguments[i].value != use.value) {
            set_argument(function, i, use, use.value, {});
        }
    }
    return true;
}

/// The default ticket if the launch is refused.
ticket submit_again(const launch_job& asked, const argument_parts& parts, const remembered_launch& known,
                    loaded_kernel& function, next_step next) {
    short_list<ticket, most_repeated_arguments> inputs;
    for (const array_part* const part : parts.items())
        if (part != nullptr) inputs.add(part->written);
    worker_state& worker = *known.runner.state();
    const trace_chunk as_chunk(worker.id(), {0, known.layers}, known.layers);
    const std::uint64_t heard = last_failure_of_this_thread();
    try {
        const std::lock_guard lock(function.mutex);
        if (!set_repeated_arguments(asked, parts, function)) return {};
        return worker.stream().launch(inputs.items(), function.handle, known.range, [] {}, next);
    } catch (const error&) {
        restore_last_failure_of_this_thread(heard);
        return {};
    }
}

} // namespace

void remember_launch(const launch_job& asked, const launch_shape& shape, const kernel_call& call,
                     const std::shared_ptr<build_slot<loaded_kernel>>& build, run_report report) {
    argument_parts parts;
    if (!find_parts(asked, parts)) return;
    std::vector<argument_form> forms;
    for (std::size_t i = 0; i < asked.arguments.size(); ++i) {
        const argument_form& form = forms.emplace_back(asked[i], parts.items()[i]);
        if (is_data(asked[i]) &&
            (form.holder != &call.worker() || needs_scratch(asked[i], call.function().built.parameters[i])))
            return;
    }
    // Only an array pins the worker.
    if (std::ranges::count(forms, &call.worker(), &argument_form::holder) == 0) return;
    report.builds = {0, report.builds.compiled + report.builds.cached};
    const worker runner(call.worker().shared_from_this());
    const launch_receipt receipt{std::make_shared<run_report>(std::move(report)), {{runner, {}}}};
    thread_memory<remembered_launch>::add(
        {asked.workers, asked.code, asked.items, std::move(forms), runner, build,
         call.range_of({0, shape.layers()}), shape.layers(), std::make_shared<launch_receipt>(receipt)},
        [&](const remembered_launch& each) { return each.build.expired() || each.is_like(asked, parts); });
}

std::shared_ptr<launch_receipt> repeat_launch(const launch_job& asked, launch_call call) {
    argument_parts parts;
    if (exiting() || !find_parts(asked, parts)) return nullptr;
    remembered_launch* const known = thread_memory<remembered_launch>::find(
        [&](const remembered_launch& each) { return each.is_like(asked, parts); });
    const std::shared_ptr<build_slot<loaded_kernel>> build = known != nullptr ? known->build.lock() : nullptr;
    if (!build || !can_write_in_place(asked)) return nullptr;
    if (!has_owners(known->receipt, 1)) known->receipt = std::make_shared<launch_receipt>(*known->receipt);

    const bool is_brief = call == launch_call::run && known->receipt->waits.promises_a_brief_wait();
    const ticket end = submit_again(asked, parts, *known, build->get(),
                                    is_brief ? next_step::brief_wait : next_step::unknown);
    if (end.serial == 0) return nullptr;
    for (const argument& each : asked.arguments)
        if (is_written(each.request())) (*each.request().data.array)->parts_to_write().front().written = end;
    known->receipt->commands.front().end = end;
    return known->receipt;
}

} // namespace yoke::detail

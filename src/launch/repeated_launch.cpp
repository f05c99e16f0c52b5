#include "launch/repeated_launch.hpp"

#include "launch/array_shares.hpp"
#include "launch/value_conversion.hpp"
#include "os/process_exit.hpp"
#include "trace/spans.hpp"

namespace yoke::detail {
namespace {

constexpr std::size_t most_remembered_launches = 64;
constexpr std::size_t most_repeated_arguments = 32;

/// All of an argument that checks and choices depend on.
struct argument_form {
    explicit argument_form(const argument_request& use)
        : role(use.role), type(use.data.elements.type), members(type.list_members), split(use.split),
          numbers{use.data.elements.size, use.row, use.rows_per_group, use.halo_before, use.halo_after},
          overwritten(use.overwritten) {
        if (!use.data.array) return;
        const array_part* const part = whole_part_of(use);
        numbers[0] = part != nullptr ? part->range.end : 0;
        holder = part != nullptr ? &*part->worker : nullptr;
    }

    friend bool operator==(const argument_form&, const argument_form&) = default;

    argument_role role;
    element_type type;
    member_lister members; ///< which equal types need not share
    split_rule split;
    std::array<std::size_t, 5> numbers;
    bool overwritten;
    const worker_state* holder = nullptr;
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
    std::shared_ptr<const run_report> report;

    bool is_like(const launch_job& asked) const {
        const grid_request& other = asked.items;
        return code == asked.code && items.extents == other.extents && items.rank == other.rank &&
               items.local_rank == other.local_rank && items.local == other.local &&
               items.rounded == other.rounded && workers == asked.workers &&
               std::ranges::equal(arguments, asked.arguments,
                                  [](const argument_form& form, const argument& each) {
                                      return form == argument_form(each.request());
                                  });
    }
};

class launch_memory {
public:
    void add(std::shared_ptr<const remembered_launch> launch, const launch_job& asked) {
        const std::lock_guard lock(mutex_);
        std::erase_if(launches_,
                      [&](const auto& each) { return each->build.expired() || each->is_like(asked); });
        if (launches_.size() == most_remembered_launches) launches_.pop_back();
        launches_.insert(launches_.begin(), std::move(launch));
    }

    std::shared_ptr<const remembered_launch> find(const launch_job& asked) {
        const std::lock_guard lock(mutex_);
        const auto found =
            std::ranges::find_if(launches_, [&](const auto& each) { return each->is_like(asked); });
        if (found == launches_.end()) return nullptr;
        std::rotate(launches_.begin(), found, std::next(found));
        return launches_.front();
    }

private:
    std::mutex mutex_;
    std::vector<std::shared_ptr<const remembered_launch>> launches_; ///< the one used last first
};

launch_memory& remembered_launches() {
    static auto* const memory = new launch_memory; // never destroyed: static destructors may launch
    return *memory;
}

bool is_of_repeatable_kind(const launch_job& asked) {
    const auto is_other_data = [](const argument& each) {
        return is_data(each.request()) && !each.request().data.array;
    };
    return asked.arguments.size() <= most_repeated_arguments && !asked.items.verify_tolerance &&
           !asked.items.on_progress && std::ranges::none_of(asked.arguments, is_other_data);
}

/// Whether the arrays are on the launch's workers, and nothing else needs an output's old elements.
bool can_use_as_they_are(const launch_job& asked) {
    for (std::size_t i = 0; i < asked.arguments.size(); ++i) {
        const auto& array = asked[i].data.array;
        if (!array) continue;
        if (!std::ranges::equal((*array)->home(), asked.workers)) return false;
        if (!is_written(asked[i])) continue;
        if (!has_owners(*array, 1)) return false;
        for (std::size_t other = 0; other < asked.arguments.size(); ++other)
            if (other != i && asked[other].data.array == array) return false;
    }
    return true;
}

/// Returns false if a value does not fit its parameter.
bool set_repeated_arguments(const launch_job& asked, loaded_kernel& function) {
    for (unsigned i = 0; i < asked.arguments.size(); ++i) {
        const argument_request& use = asked[i];
        const scalar_type given = use.data.elements.type.scalar;
        const scalar_type wanted = function.built.parameters[i].element.scalar;
        if (const array_part* const part = whole_part_of(use)) {
            set_argument(function, i, use, {}, {part->buffer().get(), 0, part->block.id()});
        } else if (use.role == argument_role::value && given != wanted && given != scalar_type::opaque &&
                   wanted != scalar_type::opaque) {
            const std::optional<std::string> bytes = number_as(*read_number(use.value.data(), given), wanted);
            if (!bytes) return false;
            set_argument(function, i, use, *bytes, {});
        } else {
            set_argument(function, i, use, use.value, {});
        }
    }
    return true;
}

std::optional<ticket> submit_again(const launch_job& asked, const remembered_launch& known,
                                   loaded_kernel& function) {
    std::array<ticket, most_repeated_arguments> inputs;
    std::size_t count = 0;
    for (const argument& each : asked.arguments)
        if (each.request().data.array) inputs[count++] = whole_part_of(each.request())->written;
    worker_state& worker = *known.runner.state();
    const trace_chunk as_chunk(worker.id(), {0, known.layers}, known.layers);
    try {
        const std::lock_guard lock(function.mutex);
        if (!set_repeated_arguments(asked, function)) return std::nullopt;
        return worker.stream().launch(std::span(inputs).first(count), function.handle, known.range, [] {});
    } catch (const error&) {
        return std::nullopt;
    }
}

} // namespace

void remember_launch(const launch_job& asked, const launch_shape& shape, const kernel_call& call,
                     const std::shared_ptr<build_slot<loaded_kernel>>& build, run_report report) {
    if (!is_of_repeatable_kind(asked)) return;
    std::vector<argument_form> forms;
    for (std::size_t i = 0; i < asked.arguments.size(); ++i) {
        const argument_form& form = forms.emplace_back(asked[i]);
        if (is_data(asked[i]) &&
            (form.holder != &call.worker() || needs_scratch(asked[i], call.function().built.parameters[i])))
            return;
    }
    // Only an array pins the worker.
    if (std::ranges::count(forms, &call.worker(), &argument_form::holder) == 0) return;
    report.builds = {0, report.builds.compiled + report.builds.cached};
    remembered_launches().add(std::make_shared<remembered_launch>(
                                  remembered_launch{asked.workers, asked.code, asked.items, std::move(forms),
                                                    worker(call.worker().shared_from_this()), build,
                                                    call.range_of({0, shape.layers()}), shape.layers(),
                                                    std::make_shared<run_report>(std::move(report))}),
                              asked);
}

std::optional<launch_receipt> repeat_launch(const launch_job& asked) {
    if (!is_of_repeatable_kind(asked) || exiting()) return std::nullopt;
    const std::shared_ptr<const remembered_launch> known = remembered_launches().find(asked);
    const std::shared_ptr<build_slot<loaded_kernel>> build = known ? known->build.lock() : nullptr;
    if (!build || !can_use_as_they_are(asked)) return std::nullopt;
    watch_thread_for_exit();
    const std::optional<ticket> end = submit_again(asked, *known, build->get());
    if (!end) return std::nullopt;
    for (const argument& each : asked.arguments)
        if (is_written(each.request())) (*each.request().data.array)->parts_to_write().front().written = *end;
    return launch_receipt{known->report, {{known->runner, *end}}};
}

} // namespace yoke::detail

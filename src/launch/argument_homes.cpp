#include "launch/argument_homes.hpp"

#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "data/lent_data.hpp"
#include "launch/argument_check.hpp"
#include "launch/declarations.hpp"

namespace yoke::detail {
namespace {

bool has_worker_on(const team& workers, const ocl::context& context) {
    return std::ranges::any_of(workers, [&](const worker& each) { return worker_pin(each)->is_on(context); });
}

/// Some bytes of an array, a buffer or, if `whole` is null, the address space.
struct data_extent {
    const void* whole = nullptr;
    index_range bytes;
};

data_extent extent_of(const argument_request& use, std::size_t held) {
    if (!is_data(use)) return {};
    if (use.data.over_ranks) return {use.data.over_ranks.get(), {0, 1}};
    if (use.data.array) return {use.data.array.get(), {0, 1}};
    if (!use.data.lent || use.data.lent->is_svm()) {
        const auto start = reinterpret_cast<std::uintptr_t>(host_bytes_of(use));
        return {nullptr, {start, start == 0 ? 0 : start + held}};
    }
    const ocl::buffer& memory = use.data.lent->memory;
    const cl_mem parent = memory.info<CL_MEM_ASSOCIATED_MEMOBJECT>();
    const std::size_t offset = parent != nullptr ? memory.info<CL_MEM_OFFSET>() : 0;
    return {parent != nullptr ? parent : memory.get(), {offset, offset + bytes_of(use)}};
}

/// Whether the declared rows of the whole grid leave some of the data out.
bool declares_too_little(const argument_request& use, const grid_request& items) {
    if (use.split != split_rule::by_row && use.split != split_rule::by_group) return false;
    const unsigned last = items.last_long_dimension();
    const std::size_t rows =
        use.split == split_rule::by_row
            ? items.extents[last]
            : saturated_product(divide_up(items.extents[last], std::max<std::size_t>(items.local[last], 1)),
                                use.rows_per_group);
    return saturated_product(rows, use.row) < use.data.elements.size;
}

} // namespace

bool overlap(const argument_request& a, std::size_t held_of_a, const argument_request& b,
             std::size_t held_of_b) {
    const data_extent first = extent_of(a, held_of_a);
    const data_extent second = extent_of(b, held_of_b);
    return first.whole == second.whole && !intersection(first.bytes, second.bytes).empty();
}

argument_homes::argument_homes(const launch_job& asked) : asked_(asked) {
    for (std::size_t i = 0; i < asked.arguments.size(); ++i) {
        const operand& data = asked[i].data;
        if (data.over_ranks) refuse(i, "is spread over ranks; use yoke::mpi::run, or pass its piece()");
        const std::shared_ptr<svm_block> block = svm_block::holding(data.elements.data);
        if (!data.array && !data.lent && !block) continue;
        argument_request use = asked[i];
        if (data.array)
            settle_array(i, use);
        else if (data.lent && !data.lent->is_svm())
            settle_buffer(i, use);
        else
            settle_svm(i, use, block);
        if (settled_.empty()) settled_.assign(asked.arguments.begin(), asked.arguments.end());
        settled_[i] = argument(std::move(use));
    }
}

void argument_homes::settle_array(std::size_t index, argument_request& use) {
    const std::shared_ptr<storage>& array = *use.data.array;
    if (array) require_same_workers(asked_.workers, array->home());
    // It may have changed since the argument was made.
    if (asked_.pieces.empty()) use.data.elements.size = array ? array->size() : 0;
    if (!array || !is_written(use) || use.role == argument_role::accumulate) return;
    outputs_.push_back({index, !has_owners(array, 1)});
    use.data.array = std::make_shared<std::shared_ptr<storage>>(array);
}

void argument_homes::settle_buffer(std::size_t index, argument_request& use) const {
    const cl_mem_flags flags = use.data.lent->memory.info<CL_MEM_FLAGS>();
    if (is_written(use) && (flags & CL_MEM_READ_ONLY) != 0)
        refuse(index, "is written, but its buffer is CL_MEM_READ_ONLY");
    if (use.role != argument_role::out && (flags & CL_MEM_WRITE_ONLY) != 0)
        refuse(index, "is read, but its buffer is CL_MEM_WRITE_ONLY");
    // A bare buffer's rows count bytes, and rows that fall short were likely counted in elements.
    if (is_bare_buffer(use) && declares_too_little(use, asked_.items)) {
        use.split = split_rule::none;
        use.halo_before = use.halo_after = 0;
        use.overwritten = false;
    }
}

void argument_homes::settle_svm(std::size_t index, argument_request& use,
                                const std::shared_ptr<svm_block>& block) {
    holds_svm_ = true;
    lent_data svm = use.data.lent ? *use.data.lent : lent_data();
    if (block) {
        const auto offset = static_cast<std::size_t>(host_bytes_of(use) - block->data());
        if (const std::size_t bytes = held_bytes(asked_, index).size(); bytes > block->size() - offset)
            refuse(index, fmt::format("has {} bytes from byte {} of an SVM allocation that has only {}",
                                      bytes, offset, block->size()));
        const bool is_host_memory = !use.data.lent && (!asked_.pieces.empty() || use.data.image ||
                                                       !has_worker_on(asked_.workers, block->context()));
        claims_.emplace_back(block, is_host_memory ? svm_block::user::host : svm_block::user::launch);
        if (is_host_memory) return;
        svm.context = block->context();
        svm.kind = block->kind();
    } else if (!svm.context) {
        refuse(index, "is not in memory from svm_buffer or svm_allocator; give its svm_view a context");
    }
    for (const void* const pointer : std::exchange(svm.indirect, {}))
        if (pointer != nullptr) reach_indirectly(index, svm, pointer);
    use.data.lent = std::make_shared<lent_data>(std::move(svm));
}

void argument_homes::reach_indirectly(std::size_t index, lent_data& from, const void* pointer) {
    if (asked_.items.verify_tolerance)
        refuse(index, "comes with indirect pointers, which verify cannot follow; leave verify out");
    const std::shared_ptr<svm_block> block = svm_block::holding(pointer);
    if (block && block->context() != from.context)
        refuse(index, "reaches shared virtual memory of another context");
    if (block) claims_.emplace_back(block, svm_block::user::launch);
    const svm_kind kind = block ? block->kind() : from.kind; // nothing else is known of the application's
    if (kind == svm_kind::coarse) from.kind = kind;
    if (kind != svm_kind::system) from.indirect.push_back(pointer); // a driver lists only what it allocated
}

void argument_homes::refuse(std::size_t index, std::string_view problem) const {
    fail<argument_error>("{}: {}, argument {} {}", asked_.code.source_name(), asked_.code.name(), index + 1,
                         problem);
}

void argument_homes::check(const launch_job& job, kernel_on_device first) const {
    const std::vector<parameter>& parameters = first.built.parameters;
    if (parameters.size() != job.arguments.size()) check_arguments(job, first);
    check_declarations(job, parameters);
    for (std::size_t i = 0; i < job.arguments.size(); ++i) {
        if (const auto& lent = job[i].data.lent; lent && !has_worker_on(job.workers, lent->context))
            fail<argument_error>("{} belongs to another context than any worker of the team; add one that "
                                 "adopted or shares that context",
                                 argument_label(job, parameters, i));
        if (!is_written(job[i])) continue;
        for (std::size_t other = 0; other < job.arguments.size(); ++other) {
            if (other == i || !overlap(asked_[i], held_bytes(asked_, i).size(), asked_[other],
                                       held_bytes(asked_, other).size()))
                continue;
            fail<argument_error>("{} is written, but {} argument {} '{}'; pass a copy",
                                 argument_label(job, parameters, i),
                                 job[i].data.array ? "is the same array as" : "its memory overlaps that of",
                                 other + 1, parameters[other].name);
        }
    }
}

void argument_homes::lay_out_outputs(const launch_job& job, const launch_shape& shape,
                                     const fixed_shares& shares, const built_kernel& built) const {
    for (const output& each : outputs_)
        lay_out(job, each.index,
                built.form == kernel_form::sliced ? places_for(job, each.index, shape, shares)
                                                  : array_layout(),
                built.alignment, each.is_shared ? old_elements::shared : old_elements::own);
}

void argument_homes::finish() {
    for (const output& each : outputs_)
        *asked_[each.index].data.array = *settled_[each.index].request().data.array;
    for (svm_claim& claim : claims_) claim.end();
}

} // namespace yoke::detail

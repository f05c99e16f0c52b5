#include "array/assignment.hpp"

#include "array/assign.cl.hpp"
#include "array/fused_expression.hpp"
#include "array/simple_assignment.hpp"
#include "base/sizes.hpp"
#include "data/storage_copies.hpp"

#include <algorithm>
#include <cassert>

namespace yoke::detail {
namespace {

constexpr std::size_t assign_group_size = 256;

/// The driver's own fill needs no build, but a CPU driver does it on one core.
constexpr std::size_t most_driver_fill = 4 * mib;

std::vector<graph> only_root(graph values) {
    std::vector<graph> roots; // An initializer list would copy, and so count as another owner.
    roots.push_back(std::move(values));
    return roots;
}

/// The lookups of a gather wait on scattered memory, and vectors of them would scatter it further. Those of a
/// search wait on each other, so there vectors are faster.
bool is_gather(const expression_program& program) {
    const auto lookups = std::ranges::count(program.steps().nodes, operation::lookup,
                                            [](const listed_node& step) { return step.node().op; });
    return lookups >= 1 && lookups < 4;
}

/// A GPU wants 16 bytes per work-item and operand. A CPU wants its widest registers full.
unsigned assign_width(const expression_program& program, const device_facts& device) {
    if (program.type().compound != nullptr || is_gather(program)) return 1;
    const unsigned width =
        std::min(program.natural_width(), static_cast<unsigned>(16 / size_of(program.type())));
    // A CPU driver makes its own vectors of neighbouring work-items, and compiles one component far sooner.
    if (device.kind == device_kind::cpu && program.goes_by_component()) return 1;
    return device.kind == device_kind::cpu ? std::min(4 * width, 16U) : width;
}

/// Whether the statement is a `where` that reads the very elements that it writes, as `x = where(c, y, x)`
/// does. Comparing them is then free, and saves the stores that would change nothing.
bool is_masked_update(const expression_program& program, const expression_piece& piece, const ocl::buffer& to,
                      std::size_t offset) {
    const node_list& steps = program.steps();
    return steps.nodes[steps.roots.front()].node().op == operation::choose &&
           program.type().compound == nullptr &&
           std::ranges::any_of(piece.arrays, [&](const expression_piece::bound_array& array) {
               return array.buffer == to.get() && array.offset == offset;
           });
}

/// The kernel that writes `piece` to `to`, from `offset` elements into its block. `own_parameters` is
/// text that replaces the usual ones.
assignment_kernel kernel_for(const fused_expression& fused, const expression_piece& piece,
                             const ocl::buffer& to, std::size_t offset,
                             const std::string& own_parameters = {}) {
    const expression_program& program = fused.program();
    const device_facts& device = piece.worker->facts();
    const std::size_t count = piece.range.size();
    const std::size_t size = size_of(program.type());
    if (program.is_one_number() && count * size <= most_driver_fill) return {};

    vector_form form = piece.form(assign_width(program, device));
    form.aligned = form.aligned && offset % form.width == 0;
    const bool is_sparing =
        form.aligned && form.width * size == 16 && is_masked_update(program, piece, to, offset);
    const std::size_t rows = is_gather(program) ? indirect_rows(device, program.type()) : 1;
    const auto built =
        fused.build(piece, form, (is_sparing ? "assign sparingly" : "assign") + own_parameters, [&] {
            return generated_text{own_parameters + (is_sparing ? "#define SPARING\n" : "") +
                                  ("#define ROWS " + std::to_string(rows)) + "\n" +
                                  std::string(embedded::assign_cl)};
        });
    const generated_kernel& kernel = built->kernel("assign");
    const std::size_t local = std::min({assign_group_size, kernel.max_work_group, device.max_work_items[0]});
    return {{built, &kernel}, {round_up(divide_up(count, form.width * rows), local), local}};
}

ticket queue_piece(const fused_expression& fused, const expression_piece& piece, const ocl::buffer& to,
                   std::size_t offset) {
    const assignment_kernel kernel = kernel_for(fused, piece, to, offset);
    const std::size_t count = piece.range.size();
    if (!kernel.function)
        return piece.worker->stream().submit(piece.inputs, [&](const ocl::queue& queue) {
            const std::string& value = fused.program().scalars().front()->scalar;
            return queue.fill_bytes(to, offset * value.size(), count * value.size(), value.data(),
                                    value.size());
        });
    const ocl::kernel& handle = kernel.function->handle;
    return piece.worker->stream().launch(piece.inputs, handle, kernel.items, [&] {
        kernel.function->last_arguments.clear();
        fused.set_arguments(handle, piece, to, cl_ulong{offset}, static_cast<cl_uint>(count));
    });
}

/// Queues the work that writes `fused` to the elements of `target` from `first` on.
void store(const fused_expression& fused, storage& target, std::size_t first) {
    const index_range range{first, first + fused.size()};
    const std::span<array_part> parts = target.parts_to_write(range);

    // What is fetched must not wait for this statement's own work, so that is queued afterwards.
    std::vector<expression_piece> pieces;
    for (const array_part& part : parts) {
        const index_range here = intersection(part.range, range);
        fused.add_pieces(pieces, {part.worker, {here.begin - first, here.end - first}});
    }
    auto part = parts.begin();
    for (expression_piece& piece : pieces) {
        const std::size_t begin = first + piece.range.begin;
        if (begin == part->range.end) ++part;
        const bool starts_afresh = begin == part->range.begin && range.end >= part->range.end;
        if (!starts_afresh) piece.inputs.push_back(part->written);
        part->written = queue_piece(fused, piece, part->buffer(), part->offset_of(begin));
    }
}

storage_ptr store_anew(const fused_expression& fused) {
    const data_type type = fused.program().type();
    auto result = std::make_shared<storage>(fused.home(), type, fused.best_layout(size_of(type)));
    store(fused, *result, 0);
    return result;
}

/// Since the sizes are equal, an operand that is `target` is all of it, and is read only where it is written.
bool can_store_in_place(const fused_expression& fused, const storage_ptr& target) {
    return target && target->size() == fused.size() && target->home() == fused.home() &&
           has_owners(target, 1 + fused.program().steps().passing_owners_of(*target)) &&
           fused.can_run_at(target->layout());
}

bool is_whole_array(const expression_node& root) {
    return root.is_plain_array() && root.extent.size == array_size(root.view.values.get());
}

/// Queues the statement if it is a `simple_assignment`. Else does nothing and returns false.
bool store_simply(const storage_ptr& target, index_range range, const graph& values) {
    const simple_assignment statement(target, range, values);
    if (!statement.is_simple()) return false;
    if (statement.repeat()) return true;
    const fused_expression fused({values}, {range.size(), target->home()});
    if (!fused.can_run_at(target->layout())) return false;
    const array_part& to = target->parts().front();
    std::vector<expression_piece> pieces;
    fused.add_pieces(pieces, {to.worker, {0, range.size()}});
    assert(pieces.size() == 1);
    const assignment_kernel kernel =
        kernel_for(fused, pieces.front(), to.buffer(), to.offset_of(range.begin), statement.own_parameters());
    statement.launch_and_remember(kernel);
    return true;
}

void assign_with(storage_ptr& target, graph values, const expression_extent& fallback) {
    const expression_node& root = *values;
    if (is_whole_array(root)) {
        target = std::const_pointer_cast<storage>(root.view.values);
    } else if (root.extent.home == nullptr && !fallback.home &&
               (root.extent.size ? root.extent.size : fallback.size) == 0) {
        target = nullptr;
    } else if (const fused_expression fused(only_root(std::move(values)), fallback);
               can_store_in_place(fused, target)) {
        store(fused, *target, 0);
    } else {
        target = store_anew(fused);
    }
}

} // namespace

std::size_t indirect_rows(const device_facts& device, data_type type) {
    return device.kind == device_kind::cpu || size_of(type) > 16 ? 1 : 4;
}

storage_ptr evaluate(graph values, const expression_extent& fallback) {
    storage_ptr result;
    assign_with(result, std::move(values), fallback);
    return result;
}

storage_ptr evaluate_in_a_row(graph front, graph back) {
    const data_type type = front->type;
    const std::size_t size = element_count(front) + element_count(back);
    expression_extent extent{std::nullopt, front->extent.copy_of_home()};
    extent.merge({std::nullopt, back->extent.copy_of_home()});
    if (size == 0 && !extent.home) return nullptr;
    const fused_expression first(only_root(std::move(front)), extent);
    const fused_expression second(only_root(std::move(back)), extent);
    const bool has_doubles = first.program().needs_fp64() || second.program().needs_fp64();
    auto result = std::make_shared<storage>(first.home(), type,
                                            plan_layout(first.home(), {size, size_of(type), has_doubles}));
    store(first, *result, 0);
    store(second, *result, first.size());
    return result;
}

void assign_array(storage_ptr& target, graph values) {
    const std::size_t size = array_size(target.get());
    if (!is_whole_array(*values) && store_simply(target, {0, size}, values)) return;
    expression_extent fallback{size};
    if (target) fallback.home = target->home();
    assign_with(target, std::move(values), fallback);
}

void assign_elements(storage_ptr& target, std::size_t first, graph values) {
    const index_range range = checked_range(target.get(), first, element_count(values));
    if (range.empty() || store_simply(target, range, values)) return;
    const expression_extent extent{range.size(), target->home()};
    if (values->extent.home != nullptr) require_same_workers(target->home(), *values->extent.home);

    // Computing aside is needed if `values` may read the target, or if the target's workers cannot.
    if (has_owners(target, 1)) {
        const fused_expression fused({values}, extent);
        if (fused.can_run_at(target->layout())) return store(fused, *target, first);
    }
    const storage_ptr aside = store_anew(fused_expression(only_root(std::move(values)), extent));
    make_exclusive(target);
    for (array_part& part : target->parts_to_write(range)) {
        const index_range here = intersection(part.range, range);
        copy_elements(*aside, {here.begin - first, here.end - first}, part, here.begin);
    }
}

} // namespace yoke::detail

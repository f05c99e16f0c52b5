#include "array/assignment.hpp"

#include "array/assign.cl.hpp"
#include "array/bell_text.hpp"
#include "array/box_maps.hpp"
#include "array/fused_expression.hpp"
#include "array/row_assignment.hpp"
#include "array/simple_assignment.hpp"
#include "array/views.hpp"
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
                                  ("#define ROWS " + std::to_string(rows)) + "\n" + std::string(bell_text()) +
                                  std::string(embedded::assign_cl)};
        });
    const generated_kernel& kernel = built->kernel("assign");
    const std::size_t local = std::min(assign_group_size, kernel.max_work_group);
    const std::size_t items = divide_up(count / form.width, rows) + count % form.width;
    return {{built, &kernel}, {round_up(items, local), local}};
}

ticket queue_piece(const fused_expression& fused, const expression_piece& piece, const ocl::buffer& to,
                   std::size_t offset) {
    if (!fused.program().walks().empty()) return queue_rows(fused, piece, to, offset, row_target::in_a_row);
    const assignment_kernel kernel = kernel_for(fused, piece, to, offset);
    const std::size_t count = piece.range.size();
    if (!kernel.function)
        return piece.worker->stream().submit(piece.inputs, [&](const ocl::queue& queue) {
            const std::string& value = fused.program().scalars().front()->scalar;
            return queue.fill_bytes(to, offset * value.size(), count * value.size(), value.data(),
                                    value.size());
        });
    const ocl::kernel& handle = kernel.function->handle;
    const next_step next = step_after(piece.worker->facts(), count, fused.program().calls_functions());
    return launch_assignment(*piece.worker, piece.inputs, handle, kernel.items, next,
                             [&](const bell_arguments& rung) {
                                 kernel.function->last_arguments.clear();
                                 fused.set_arguments(handle, piece, rung.arrivals, rung.word, rung.ring, to,
                                                     cl_ulong{offset}, static_cast<cl_uint>(count));
                             });
}

/// Queues the work that writes the first root of `fused` to the elements of `target` at `places`, which rise.
/// Unless they are one range, they are its second root.
void store(const fused_expression& fused, storage& target, const index_map& places) {
    if (fused.size() == 0) return;
    assert(places.interleaved_span() == 0 && !places.has_edges());
    const index_range range = places.reach({0, fused.size()});
    const std::span<array_part> parts = target.parts_to_write(range);
    const bool is_dense = places.is_one_range();
    const auto count_before = [&](std::size_t position) {
        if (is_dense || position <= range.begin || position >= range.end)
            return position >= range.end ? fused.size() : position - std::min(position, range.begin);
        return first_that_fails({0, fused.size()},
                                [&](std::size_t i) { return places.position(i) < position; });
    };

    // What is fetched must not wait for this statement's own work, so that is queued afterwards.
    std::vector<expression_piece> pieces;
    for (const array_part& part : parts)
        fused.add_pieces(pieces,
                         {part.worker, {count_before(part.range.begin), count_before(part.range.end)}});
    auto part = parts.begin();
    for (expression_piece& piece : pieces) {
        const std::size_t begin = places.position(piece.range.begin);
        while (begin >= part->range.end) ++part;
        const bool starts_afresh = is_dense && begin == part->range.begin && range.end >= part->range.end;
        if (!starts_afresh) piece.inputs.push_back(part->written);
        part->written =
            is_dense ? queue_piece(fused, piece, part->buffer(), part->offset_of(begin))
                     : queue_rows(fused, piece, part->buffer(), part->offset_of(0), row_target::at_positions);
    }
}

index_map first_places(std::size_t count) {
    return {0, {{count, 1}}};
}

std::vector<graph> roots_to_store(graph values, const index_map& places) {
    std::vector<graph> roots = only_root(std::move(values));
    if (!places.is_one_range()) roots.push_back(positions_of(places));
    return roots;
}

/// Gives `values` the order in which their `places` rise, and returns those places.
index_map put_in_rising_order(graph& values, index_map places) {
    if (places.is_one_range()) return places;
    const index_map given = index_map::dense(places.shape());
    index_map order = given;
    for (std::size_t k = 0; k < places.axes.size(); ++k) {
        if (places.axes[k].stride >= 0) continue;
        for (index_map* map : {&places, &order}) {
            map_axis& axis = map->axes[k];
            map->first += axis.offset(axis.extent - 1);
            axis.stride = -axis.stride;
        }
    }
    order = in_order_of_strides(order, places);
    places = in_order_of_strides(places, places);
    if (values->extent.size && order != given) values = mapped(values, order);
    return simplified(std::move(places));
}

/// Whether `target` has no owners but itself and leaves of `fused` that read each element only where it is
/// written, or none that is.
bool is_free_to_write(const fused_expression& fused, const storage_ptr& target, const index_map& places) {
    const index_range all{0, fused.size()};
    const auto is_harmless = [&](const expression_node& leaf) {
        return leaf.op == operation::array && !all.empty() &&
               (leaf.view.map(all.end) == places ||
                intersection(leaf.view.reach(all), places.reach(all)).empty());
    };
    return has_owners(target, 1 + fused.program().steps().passing_owners_of(*target, std::cref(is_harmless)));
}

storage_ptr store_anew(const fused_expression& fused) {
    const data_type type = fused.program().type();
    auto result = std::make_shared<storage>(fused.home(), type, fused.best_layout(size_of(type)));
    store(fused, *result, first_places(fused.size()));
    return result;
}

bool can_store_in_place(const fused_expression& fused, const storage_ptr& target) {
    return target && target->size() == fused.size() && target->home() == fused.home() &&
           is_free_to_write(fused, target, first_places(fused.size())) && fused.can_run_at(target->layout());
}

/// The application's buffer is never shared, as either side could change it.
bool is_whole_array(const expression_node& root) {
    return root.is_plain_array() && root.extent.size == array_size(root.view.values.get()) &&
           !(root.view.values && root.view.values->is_lent());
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

void require_workers_of(const storage& target, const expression_node& values) {
    if (values.extent.home != nullptr) require_same_workers(target.home(), *values.extent.home);
}

/// For a statement that is not simple. The `places` rise, and are simplified.
void assign_fused(storage_ptr& target, const index_map& places, graph values) {
    const std::size_t size = places.size();
    const data_type type = values->type;
    storage_ptr aside;
    {
        const fused_expression fused(roots_to_store(std::move(values), places), {size, target->home()});
        if (is_free_to_write(fused, target, places) && fused.can_run_at(target->layout()))
            return store(fused, *target, places);
        aside = store_anew(fused);
    }
    make_exclusive(target);
    if (!places.is_one_range()) return store_at(*target, places, array_node(std::move(aside), type));
    const index_range range{places.first, places.first + size};
    for (array_part& part : target->parts_to_write(range)) {
        const index_range here = intersection(part.range, range);
        copy_elements(*aside, {here.begin - range.begin, here.end - range.begin}, part, here.begin);
    }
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
        store(fused, *target, first_places(fused.size()));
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

untyped_array evaluate_in_shape(graph values) {
    shared_shape shape = values->extent.shape;
    return untyped_array(evaluate(std::move(values)), std::move(shape));
}

void store_at(storage& target, index_map places, graph values) {
    const std::size_t size = places.size();
    places = put_in_rising_order(values, simplified(std::move(places)));
    const fused_expression fused(roots_to_store(std::move(values), places), {size, target.home()});
    if (fused.can_run_at(target.layout())) return store(fused, target, places);
    store_at(target, places, array_node(store_anew(fused), target.type()));
}

void assign_array(storage_ptr& target, graph values) {
    const std::size_t size = array_size(target.get());
    if (!is_whole_array(*values) && store_simply(target, {0, size}, values)) return;
    expression_extent fallback{size};
    if (target) fallback.home = target->home();
    assign_with(target, std::move(values), fallback);
}

void assign_at(storage_ptr& target, index_map places, graph values) {
    const std::size_t size = places.size();
    if (size == 0) return;
    require_workers_of(*target, *values);
    places = put_in_rising_order(values, simplified(std::move(places)));
    if (places.is_one_range() && store_simply(target, {places.first, places.first + size}, values)) return;
    assign_fused(target, places, std::move(values));
}

void assign_elements(storage_ptr& target, std::size_t first, graph values) {
    const index_range range = checked_range(target.get(), first, element_count(values));
    if (range.empty() || store_simply(target, range, values)) return;
    require_workers_of(*target, *values);
    assign_fused(target, {first, {{range.size(), 1}}}, std::move(values));
}

} // namespace yoke::detail

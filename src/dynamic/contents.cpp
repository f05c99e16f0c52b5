#include "dynamic/contents.hpp"

#include "array/assignment.hpp"
#include "array/expression_program.hpp"
#include "data/storage.hpp"
#include "dynamic/lazy_values.hpp"

#include <algorithm>

namespace yoke::dynamic {
using namespace detail;
namespace {

/// A value is stored at its 17th use as an operand, or when a second kernel is about to compute it.
constexpr unsigned most_lazy_uses = 16;
constexpr unsigned uses_of_a_kernel = 9;

/// A small array's time goes into launching, which is quickest for a graph that `simple_assignment` takes.
bool fills_a_kernel(const graph& values) {
    constexpr std::size_t most_small_elements = 1 << 16;
    constexpr std::size_t most_small_steps = 40;
    constexpr std::size_t most_steps = 100;
    constexpr std::size_t most_bytes = 300;
    if (values->tree_steps <= most_small_steps && values->tree_bytes <= most_bytes) return false;
    if (element_count(values) <= most_small_elements) return true;
    const expression_program program(std::span(&values, 1));
    return program.steps().nodes.size() > most_steps || program.parameter_bytes() > most_bytes;
}

std::size_t bytes_in(const storage& values) {
    return values.size() * values.element_size();
}

} // namespace

std::shared_ptr<contents> contents::of(const team& home, graph values) {
    if (element_count(values) == 0)
        return of(home, std::make_shared<storage>(home, values->type, array_layout()));
    auto made = std::make_shared<contents>(home);
    made->become(std::move(values));
    return made;
}

std::shared_ptr<contents> contents::of(const team& home, storage_ptr values) {
    auto made = std::make_shared<contents>(home);
    made->stored_ = std::move(values);
    made->is_stored_ = true;
    note_allocation(bytes_in(*made->stored_));
    return made;
}

graph contents::read(reading how, const shared_shape& shape) {
    if (std::unique_lock lock(mutex_); lazy_) {
        const unsigned cost = cost_of(*lazy_);
        uses_ += how == reading::at_once ? uses_of_a_kernel : 1;
        // Both of these make new nodes, which hides from later kernels that they share the old ones.
        const bool is_rebuilt = how == reading::mapped || (shape != lazy_->extent.shape && cost >= high_cost);
        if (cost <= low_cost || (!is_rebuilt && uses_ <= most_lazy_uses)) return in_shape(lazy_, shape);
    }
    storage_ptr values = stored();
    const data_type type = values->type();
    return in_shape(array_node(std::move(values), type), shape);
}

storage_ptr contents::stored() {
    std::unique_lock lock(mutex_);
    while (lazy_) {
        graph values = lazy_;
        const std::size_t replacements = replacements_;
        lock.unlock();
        storage_ptr result = computed(values, home_);
        lock.lock();
        if (is_stored_ || replacements != replacements_) continue;
        stored_ = result;
        values = std::exchange(lazy_, nullptr); // which may have been rewritten meanwhile
        is_stored_ = true;
        lock.unlock();
        offer_result(std::exchange(values, nullptr), result);
        note_allocation(bytes_in(*result));
        return result;
    }
    return stored_;
}

graph contents::lazy() const {
    if (is_stored_) return nullptr;
    const std::lock_guard lock(mutex_);
    return lazy_;
}

void contents::rewrite(const graph& old, graph same) {
    if (is_stored_) return;
    const std::lock_guard lock(mutex_);
    if (lazy_ == old) lazy_ = std::move(same);
}

void contents::become(graph values) {
    const bool is_full = fills_a_kernel(values);
    const bool is_constant = values->op == operation::scalar;
    std::unique_lock lock(mutex_);
    if (is_stored_) return assign_array(stored_, std::move(values)); // by another thread, just now
    lazy_ = std::move(values);
    ++replacements_;
    uses_ = 0;
    const bool is_new = !is_constant && !std::exchange(is_listed_, true);
    lock.unlock();
    if (is_new) note_lazy(weak_from_this());
    if (is_full) stored();
}

void contents::replace(graph values) {
    if (!is_stored_) return become(std::move(values));
    std::unique_lock lock(mutex_);
    const storage* const old = stored_.get();
    assign_array(stored_, std::move(values));
    const std::size_t new_bytes = stored_.get() == old ? 0 : bytes_in(*stored_);
    lock.unlock();
    note_allocation(new_bytes);
}

void contents::write(const index_map& places, const std::function<graph()>& make_values) {
    if (const storage_ptr mine = stored(); mine.use_count() > 2) store_readers_of(*mine);
    graph values = make_values();
    std::unique_lock lock(mutex_);
    const storage* const old = stored_.get();
    assign_at(stored_, places, std::move(values));
    const std::size_t new_bytes = stored_.get() == old ? 0 : bytes_in(*stored_);
    lock.unlock();
    note_allocation(new_bytes);
}

void contents::change_together(std::span<contents* const> all,
                               const std::function<void(std::span<storage_ptr* const>)>& change) {
    std::vector<storage_ptr*> targets;
    for (contents* const each : all) {
        if (const storage_ptr own = each->stored(); own.use_count() > 2) store_readers_of(*own);
        targets.push_back(&each->stored_);
    }
    std::vector<contents*> in_order(all.begin(), all.end());
    std::ranges::sort(in_order);
    in_order.erase(std::unique(in_order.begin(), in_order.end()), in_order.end());
    std::vector<std::unique_lock<std::recursive_mutex>> turns;
    turns.reserve(in_order.size());
    for (contents* const each : in_order) turns.push_back(each->turn_to_write());
    std::vector<std::unique_lock<std::mutex>> locks;
    locks.reserve(in_order.size());
    for (contents* const each : in_order) locks.emplace_back(each->mutex_);
    change(targets);
}

} // namespace yoke::dynamic

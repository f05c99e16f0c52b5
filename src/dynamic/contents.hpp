#pragma once

#include "array/expression_node.hpp"
#include "dynamic/dtype.hpp"
#include "yoke/array/untyped_array.hpp"

#include <atomic>
#include <mutex>

namespace yoke::dynamic {

/// How some elements are about to be read.
enum class reading {
    fused,   ///< as an operand of a lazy value
    at_once, ///< by one kernel that is queued now
    mapped,  ///< in another order, or some of them many times
};

/// The elements that an array shares with its views. They begin *lazy*, as a graph, or *stored*, and once
/// stored they stay so. A graph owns a snapshot of its operands, so no write can change a lazy value; what is
/// decided here and in lazy_values.hpp is only when to compute. Any thread may use it.
class contents : public std::enable_shared_from_this<contents> {
public:
    explicit contents(const team& home) : home_(home) {}

    /// `values` have a size. A graph that has grown to a kernel's worth is computed now.
    static std::shared_ptr<contents> of(const team& home, graph values);
    static std::shared_ptr<contents> of(const team& home, detail::storage_ptr values);

    const team& home() const { return home_; }

    /// The present values. They are stored first if reading them so would cost more than that.
    graph read(reading how, const detail::shared_shape& shape);

    /// Queues their computation if they are lazy.
    detail::storage_ptr stored();

    /// Null once they are stored.
    graph lazy() const;

    /// Takes `same`, another graph for the values of `old`, if that is still its own.
    void rewrite(const graph& old, graph same);

    /// Keeps other writers out. A write that is made from the present values holds it from reading those on,
    /// or it would undo what another thread has written meanwhile to other elements.
    std::unique_lock<std::recursive_mutex> turn_to_write() { return std::unique_lock(writing_); }

    /// Sets all elements. Lazy ones stay lazy.
    void replace(graph values);

    /// Sets the elements at `places` to what `make_values` gives. That is called once the lazy values that
    /// read these elements have been stored, which saves a copy of the whole.
    void write(const detail::index_map& places, const std::function<graph()>& make_values);

    /// Calls `change` with the storage of each of `all`, which may repeat, while no other thread can use
    /// them.
    static void change_together(std::span<contents* const> all,
                                const std::function<void(std::span<detail::storage_ptr* const>)>& change);

private:
    void become(graph values);

    const team home_;
    std::recursive_mutex writing_; ///< Taken before any `mutex_`.
    mutable std::mutex mutex_;
    std::atomic<bool> is_stored_ = false; ///< So that nobody waits for a write only to learn that.
    detail::storage_ptr stored_;
    graph lazy_;
    std::size_t replacements_ = 0;
    unsigned uses_ = 0;
    bool is_listed_ = false;
};

} // namespace yoke::dynamic

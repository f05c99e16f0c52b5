/// Most assignments are one kernel that writes in place, on arrays that lie whole on its worker. A loop makes
/// the same one again and again, so the kernel that was chosen the first time is remembered.
#pragma once

#include "array/expression_node.hpp"
#include "base/short_list.hpp"
#include "data/storage.hpp"

namespace yoke::detail {

/// The kernel that writes one piece of an assignment, and its work-items.
struct assignment_kernel {
    std::shared_ptr<const generated_kernel> function; ///< Null if the driver's own fill does the work.
    ocl::nd_range items;
};

/// Queues such a kernel, whose arguments `set_arguments(bell_arguments)` sets. In a loop that does not wait,
/// only the first pays for a bell.
template <class SetArguments>
ticket launch_assignment(worker_state& worker, std::span<const ticket> inputs, const ocl::kernel& function,
                         const ocl::nd_range& items, next_step next, const SetArguments& set_arguments) {
    command_stream& stream = worker.stream();
    const bell* const offered = next == next_step::brief_wait && stream.has_ended(stream.newest())
                                    ? worker.small_results().offered_bell()
                                    : nullptr;
    const auto with_bell = [&] {
        set_arguments(offered != nullptr ? stream.arm(*offered, items.global[0] / items.local[0])
                                         : bell_arguments{});
    };
    return stream.launch(inputs, function, items, with_bell, next);
}

/// An assignment of `values` to the elements `range` of `target`, described by all that the choice of its
/// kernel depends on.
class simple_assignment {
public:
    simple_assignment(const std::shared_ptr<storage>& target, index_range range, const graph& values);

    /// Whether it is of that kind. Only then may the functions below be called, and only while the graph
    /// lives.
    bool is_simple() const { return is_simple_; }

    /// Queues the assignment if it differs from one that this thread remembers only in its scalars and in
    /// which elements it names. Else does nothing and returns false.
    bool repeat() const;

    /// Text to put before assign.cl for the kernel, which may be empty.
    std::string own_parameters() const;

    void launch_and_remember(const assignment_kernel& kernel) const;

private:
    static constexpr std::size_t most_steps = 64;
    static constexpr std::size_t most_key_words = 4 * most_steps;

    using leaves = short_list<const expression_node*, most_steps>;

    /// Whether all owners of a node are on the way to it from the root, and so go when the assignment ends.
    enum class lifetime { passing, lasting };

    bool describe(const graph& step, lifetime kept);
    bool describe_array(const expression_node& leaf, lifetime kept);
    void set_arguments(const generated_kernel& function, const array_part& to,
                       const bell_arguments& rung) const;
    void launch(const generated_kernel& function, const ocl::nd_range& items) const;

    storage* target_;
    index_range range_;
    bool calls_functions_ = false;
    bool is_simple_ = false;

    /// Each parameter, and a buffer most of all, adds to the time of a launch on NVIDIA's driver. So there
    /// the kernel for small whole arrays takes no offsets, and takes the target only once.
    bool has_few_parameters_ = false;

    long passing_owners_ = 0; ///< Of the target.
    short_list<std::uint64_t, most_key_words> key_;
    leaves arrays_; ///< This and the next are as in `expression_program`.
    leaves scalars_;
    leaves shared_; ///< The nodes that can be met twice.
};

} // namespace yoke::detail

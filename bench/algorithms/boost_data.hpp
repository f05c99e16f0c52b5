#pragma once

#include "algorithms/cells.hpp"
#include "algorithms/host_data.hpp"
#include "algorithms/rules.hpp"

#include <boost/compute/container/vector.hpp>

namespace yoke::bench {

namespace compute = boost::compute;

/// Sets up trials on one queue. Vectors are shared between the functions of a trial.
class boost_rig {
public:
    template <class T>
    using shared = std::shared_ptr<compute::vector<T>>;

    explicit boost_rig(const compute::device& device) : queue(compute::context(device), device) {}

    template <class T>
    shared<T> room(std::size_t size) {
        return std::make_shared<compute::vector<T>>(size, queue.get_context());
    }

    template <class Rule>
    auto input(std::size_t size, Rule rule) {
        const auto host = on_host(size, rule);
        return std::make_shared<compute::vector<decltype(rule(0))>>(host.begin(), host.end(), queue);
    }

    template <class T>
    shared<T> input(const recipe& rule) {
        return input(rule.size, following<T>{rule});
    }

    template <class T>
    std::uint64_t digest(const shared<T>& values, std::size_t count) {
        const host_data<T> host(count, [](std::size_t) { return T{}; });
        queue.enqueue_read_buffer(values->get_buffer(), 0, count * sizeof(T), host.begin());
        return host.digest();
    }

    /// `work(out)` writes from that iterator on, and returns where it stopped.
    template <class T, class Work>
    trial writing(std::size_t most, const Work& work) {
        const shared<T> out = room<T>(most);
        const auto count = std::make_shared<std::size_t>();
        return {[=, this] {
                    *count = work(out->begin()) - out->begin();
                    queue.finish();
                },
                [=, this] { return answer{digest(out, *count)}; }};
    }

    /// `work(first, last)` changes a fresh copy of `original`.
    template <class T, class Work>
    trial changing(const shared<T>& original, const Work& work) {
        const shared<T> values = room<T>(original->size());
        return {[=, this] {
                    work(values->begin(), values->end());
                    queue.finish();
                },
                [=, this] { return answer{digest(values, values->size())}; },
                [=, this] { restore(values, original); }};
    }

    /// `work(first, last)` gives an exact whole number, or a floating one.
    template <class T, class Work>
    trial asking(const shared<T>& values, const Work& work) {
        const auto found = std::make_shared<answer>();
        return {[=] {
                    const auto value = work(values->begin(), values->end());
                    if constexpr (std::is_floating_point_v<decltype(value)>) {
                        found->number = value;
                    } else {
                        found->digest = value;
                    }
                },
                [=] { return *found; }};
    }

    template <class T>
    void restore(const shared<T>& values, const shared<T>& original) {
        queue.enqueue_copy_buffer(original->get_buffer(), values->get_buffer(), 0, 0,
                                  values->size() * sizeof(T));
        queue.finish();
    }

    compute::command_queue queue;
};

void add_boost_breadth(task_list& tasks, const std::shared_ptr<boost_rig>& rig);

} // namespace yoke::bench

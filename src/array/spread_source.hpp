/// How elements that lie in several processes take part in expressions. They are an `array` leaf whose view
/// has a `spread_source` in place of storage, so every operator and view applies to them. No kernel can read
/// such a leaf: the source first cuts the graph down to the piece that this process computes.
#pragma once

#include "array/expression_node.hpp"
#include "base/index_range.hpp"

#include <cstring>
#include <functional>

namespace yoke::detail {

class YOKE_API spread_source {
public:
    /// Gets an ordinary graph that is not empty, and the index of its first element in the whole.
    using piece_task = std::function<void(graph piece, std::size_t first, void* answer)>;

    spread_source() = default;
    spread_source(const spread_source&) = delete;
    spread_source& operator=(const spread_source&) = delete;
    virtual ~spread_source();

    /// All processes call this together. Each runs `task` on its piece of `values`, and gets the answers of
    /// all pieces in order. If one throws, all do, as they do if `call` names another call on some.
    virtual std::vector<std::byte> ask_each_piece(const char* call, const graph& values,
                                                  std::size_t answer_size, const piece_task& task) const = 0;
};

/// `task(piece, first)` for each piece of `values`, which is spread.
template <class Task, class Answer = std::invoke_result_t<Task, graph, std::size_t>>
std::vector<Answer> answers_by_piece(const char* call, const graph& values, const Task& task) {
    static_assert(std::is_trivially_copyable_v<Answer>);
    const std::vector<std::byte> bytes = values->spread->ask_each_piece(
        call, values, sizeof(Answer), [&](graph&& piece, std::size_t first, void* to) {
            const Answer answer = task(std::move(piece), first);
            std::memcpy(to, &answer, sizeof answer);
        });
    std::vector<Answer> answers(bytes.size() / sizeof(Answer));
    if (!bytes.empty()) std::memcpy(static_cast<void*>(answers.data()), bytes.data(), bytes.size());
    return answers;
}

/// All the elements of `source`.
YOKE_API graph spread_node(std::shared_ptr<const spread_source> source, data_type type, std::size_t size);

/// The leaves of `values` that read a source, each once, in an order that depends only on the graph's shape.
YOKE_API std::vector<const expression_node*> spread_leaves(const graph& values);

/// A line for each operation, scalar and array of `values`, by which processes tell whether they compute the
/// same. It throws if the elements of an array were lost.
YOKE_API std::string steps_text(const graph& values);

/// The elements `range` of `values`, in which `pieces` take the places of its `spread_leaves`.
YOKE_API graph piece_of(const graph& values, index_range range, std::vector<graph> pieces);

/// `size` elements of `values`: the one at `first`, the one `step` further on, and so on.
YOKE_API graph stepped(const graph& values, std::size_t first, std::ptrdiff_t step, std::size_t size);

} // namespace yoke::detail

#pragma once

#include "analyser/graph.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace yoke::analyser {

/// Turns a function's branches into conditions. Each is exact, and not just implied, so it can be negated.
/// Within a loop it is about the present turn, and after a loop about the last.
class control_flow {
public:
    control_flow(llvm::Function& function, graph& kernel);

    /// The blocks that can be reached, each after all that lead to it other than by repeating a loop.
    const std::vector<llvm::BasicBlock*>& blocks() const { return blocks_; }

    /// Whether each cycle is a loop with one way in and one way back. If not, nothing else may be called.
    bool is_structured() const;

    /// Sets the graph's `when` for the next of `blocks`.
    void enter(const llvm::BasicBlock* block);
    void note_edge(const llvm::BasicBlock* from, const llvm::BasicBlock* to, node_id taken);

    /// Whether `to` is reached straight from `from`, given that it is reached. Nothing for a dead edge.
    std::optional<node_id> came_from(const llvm::BasicBlock* from, const llvm::BasicBlock* to);

    /// Null unless `block` begins a loop.
    const llvm::Loop* loop_headed_by(const llvm::BasicBlock* block) const;

    /// The graph's number for the innermost loop around `block`.
    std::size_t loop_of(const llvm::BasicBlock* block) const { return numbers_.at(loops_.getLoopFor(block)); }

    bool leaves_loop(const llvm::BasicBlock* from, const llvm::BasicBlock* to) const {
        return loops_.getLoopFor(from) != nullptr && !loops_.getLoopFor(from)->contains(to);
    }

    void close_loops();

private:
    /// The nearest dominator that is in no loop which `block` is outside of.
    const llvm::BasicBlock* anchor_of(const llvm::BasicBlock* block) const;
    bool always_leads_to(const llvm::BasicBlock* from, const llvm::BasicBlock* block) const;
    node_id way_from(const llvm::BasicBlock* anchor, const llvm::BasicBlock* block);

    struct place {
        const llvm::BasicBlock* anchor = nullptr;
        node_id from_anchor = always;
        node_id reached = always;
    };

    graph& kernel_;
    llvm::DominatorTree dominators_;
    llvm::LoopInfo loops_;
    std::vector<llvm::BasicBlock*> blocks_;
    std::map<const llvm::BasicBlock*, place> places_;
    std::map<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>, node_id> edges_;
    std::map<const llvm::Loop*, std::size_t> numbers_{{nullptr, 0}};
};

} // namespace yoke::analyser

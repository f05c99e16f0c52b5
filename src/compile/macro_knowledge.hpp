#pragma once

#include "compile/lexer.hpp"

#include <map>
#include <set>

namespace yoke::detail {

/// What can be said of the macros at a point of a text without knowing the device, whose compiler has macros
/// of its own. Tell it every #define, #undef and conditional in order; they must outlive it.
///
/// Say a header is `#ifndef H`, `#define H`, `#ifdef __FAST__`, `#define N 4`, `#endif`, `#endif`. Inside the
/// inner branch H and N are surely defined. After it N has one candidate, but may be undefined. H stays
/// defined after the last line, as the outer branch has the shape of a guard; so when the header comes again,
/// `enter_branch` refuses its first line.
class macro_knowledge {
public:
    void define(const directive& line);
    void undefine(const directive& line);

    /// Enters the branch that `directives[index]` starts. Returns false if no compiler can take it.
    bool enter_branch(std::span<const directive> directives, std::size_t index);

    /// Leaves the branch that `line` ends.
    void leave_branch(const directive& line);

    /// For a branch that is in no file, and about whose condition nothing is known.
    void enter_unknown_branch() { branches_.emplace_back(); }
    void leave_unknown_branch() { leave_branch({.name = "endif"}); }

    bool is_unconditional() const { return branches_.empty(); }

    /// The #defines of `name`, of which one or none is in force.
    std::vector<const directive*> candidates(std::string_view name) const;

private:
    struct branch {
        std::vector<std::string_view> defined; ///< The names that it added to `surely_defined_`.
        std::string_view guard;                ///< Its macro, if it has the shape of an include guard.
        bool excludes_rest = false;            ///< It or an earlier alternative is surely taken.
    };

    void note_defined(std::string_view name);

    std::vector<branch> branches_;
    std::set<std::string_view> surely_defined_;
    std::set<std::string_view> ever_undefined_;
    std::map<std::string_view, std::vector<const directive*>> candidates_;
    std::set<const directive*> listed_; ///< All that are in `candidates_`.
};

} // namespace yoke::detail

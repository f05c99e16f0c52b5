#include "compile/macro_knowledge.hpp"
#include <cassert>

#include <functional>
#include <utility>

namespace yoke::detail {
namespace {

struct definedness_test {
    std::string_view name; ///< Empty if the condition is anything else.
    bool is_negated = false;
};

/// Reads `#ifdef X`, `#ifndef X`, `#if defined X` and `#if !defined(X)`, and their #elif forms.
definedness_test read_definedness_test(const directive& line) {
    if (line.name.ends_with("def")) return {line.first_word(), line.name.ends_with("ndef")};
    std::span<const token> words = line.words;
    const bool is_negated = line.first_word() == "!";
    if (is_negated) words = words.subspan(1);
    if (words.empty() || words[0].text != "defined") return {};
    if (words.size() == 2) return {words[1].text, is_negated};
    if (words.size() == 4 && words[1].text == "(") return {words[2].text, is_negated};
    return {};
}

} // namespace

void macro_knowledge::define(const directive& line) {
    if (listed_.insert(&line).second) candidates_[line.first_word()].push_back(&line);
    note_defined(line.first_word());
}

void macro_knowledge::undefine(const directive& line) {
    surely_defined_.erase(line.first_word());
    ever_undefined_.insert(line.first_word());
    if (!is_unconditional()) return;
    for (const directive* gone : candidates(line.first_word())) listed_.erase(gone);
    candidates_.erase(line.first_word());
}

bool macro_knowledge::enter_branch(std::span<const directive> directives, std::size_t index) {
    const directive& line = directives[index];
    if (line.opens_conditional()) branches_.emplace_back();
    assert(!branches_.empty() && line.next_branch > index);
    branch& entered = branches_.back();
    if (entered.excludes_rest) return false;
    const auto [name, is_negated] = read_definedness_test(line);
    if (surely_defined_.contains(name)) {
        entered.excludes_rest = !is_negated;
        return !is_negated;
    }
    const directive& end = directives[line.next_branch];
    const auto is_inside = [&](const directive* other) {
        return std::less()(&line, other) && std::less()(other, &end);
    };
    // A guard reaches to the end of its file, or to the #endif that stands in for `#pragma once`.
    if (is_negated && line.opens_conditional() && end.name == "endif" &&
        line.next_branch + 2 >= directives.size() && std::ranges::all_of(candidates(name), is_inside))
        entered.guard = name;
    return true;
}

void macro_knowledge::leave_branch(const directive& line) {
    assert(!branches_.empty() && line.ends_branch());
    const branch left = std::exchange(branches_.back(), {.excludes_rest = branches_.back().excludes_rest});
    if (line.name == "endif") branches_.pop_back();
    // What a guarded header defines holds after it, whether it was read just now or before.
    const bool was_guard = !left.guard.empty() && surely_defined_.contains(left.guard);
    for (const std::string_view name : left.defined) {
        surely_defined_.erase(name);
        if (was_guard && !ever_undefined_.contains(name)) note_defined(name);
    }
}

std::vector<const directive*> macro_knowledge::candidates(std::string_view name) const {
    const auto found = candidates_.find(name);
    return found == candidates_.end() ? std::vector<const directive*>() : found->second;
}

void macro_knowledge::note_defined(std::string_view name) {
    if (surely_defined_.insert(name).second && !branches_.empty()) branches_.back().defined.push_back(name);
}

} // namespace yoke::detail

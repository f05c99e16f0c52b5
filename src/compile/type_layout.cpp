#include "compile/type_layout.hpp"
#include <cassert>

#include <fmt/core.h>

namespace yoke::detail {
namespace {

constexpr std::size_t max_listed_members = 4096;

/// Walks the paths that a compiler has answered.
class answer_tree {
public:
    answer_tree(std::span<const member_path> paths, std::span<const path_answer> answers) {
        assert(paths.size() == answers.size());
        for (std::size_t at = 0; at < paths.size(); ++at)
            if (answers[at].size != 0) children_[paths[at].parent][paths[at].step] = answers[at];
    }

    /// The members under `path`, with names and offsets that start there.
    std::vector<element_member> members_under(const std::string& path, const path_answer& whole) {
        const auto children = children_.find(path);
        if (children == children_.end()) return {innermost_member(whole, path)};
        std::vector<element_member> members;
        for (const auto& [step, child] : children->second) {
            if (step.empty()) {
                scalars_.insert(scalar_type::opaque);
                continue;
            }
            std::vector<element_member> inner = members_under(path + step, child);
            if (step.starts_with('.')) {
                append(members, inner, step, child.offset);
            } else if (inner.size() == 1 && inner[0].name.empty() && inner[0].end() == child.size) {
                inner[0].count *= whole.size / child.size;
                return inner;
            } else {
                for (std::size_t at = 0; at < std::min(whole.size / child.size, max_listed_members); ++at)
                    append(members, inner, fmt::format("[{}]", at), at * child.size);
            }
        }
        return members;
    }

    /// The type that all members so far have, or else `opaque`.
    scalar_type common_scalar() const {
        return scalars_.size() == 1 ? *scalars_.begin() : scalar_type::opaque;
    }

private:
    element_member innermost_member(const path_answer& about, const std::string& path) {
        auto scalar = static_cast<scalar_type>(about.scalar);
        scalars_.insert(scalar);
        if (about.is_enum != 0 && !path.empty()) scalar = scalar_type::opaque;
        return {.scalar = scalar, .count = about.is_triple != 0 ? 3 : about.size / size_of(scalar)};
    }

    static void append(std::vector<element_member>& members, const std::vector<element_member>& inner,
                       const std::string& step, std::size_t offset) {
        for (const element_member& each : inner) {
            if (members.size() == max_listed_members) return;
            members.push_back({step + each.name, offset + each.offset, each.scalar, each.count});
        }
    }

    std::map<std::string, std::map<std::string, path_answer>> children_; ///< By parent and step.
    std::set<scalar_type> scalars_;
};

/// `members` by rising offset, with those that overlap made one.
std::vector<element_member> with_unions_joined(std::vector<element_member> members) {
    std::ranges::stable_sort(members, {}, &element_member::offset);
    std::vector<element_member> joined;
    for (element_member& each : members) {
        if (joined.empty() || each.offset >= joined.back().end()) {
            joined.push_back(std::move(each));
            continue;
        }
        element_member& first = joined.back();
        const std::size_t end = std::max(first.end(), each.end());
        if (first.scalar != each.scalar) first.scalar = scalar_type::opaque;
        first.count = (end - first.offset) / size_of(first.scalar);
    }
    return joined;
}

} // namespace

type_layout layout_of(const path_answer& whole, std::span<const member_path> paths,
                      std::span<const path_answer> answers) {
    answer_tree tree(paths, answers);
    std::vector<element_member> members = with_unions_joined(tree.members_under("", whole));
    for (element_member& each : members)
        if (each.name.starts_with('.')) each.name.erase(0, 1);
    return {{tree.common_scalar(), whole.size}, std::move(members)};
}

} // namespace yoke::detail

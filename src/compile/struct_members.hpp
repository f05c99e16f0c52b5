#pragma once

#include "compile/lexer.hpp"

#include <map>
#include <optional>
#include <set>

namespace yoke::detail {

/// Branches of conditionals, each as the index of the directive that starts it.
using branch_set = std::set<std::size_t>;

/// One step into a value, on the way to its innermost members.
struct member_path {
    std::string parent;  ///< The steps before it, as in ".corners[0]".
    std::string step;    ///< ".name" or "[0]". Empty for members of the parent whose names are not known.
    branch_set branches; ///< It exists if a compiler takes all of these.
};

/// The typedefs, structs and unions that a text spells out outside its functions. They give the names to ask
/// a compiler about; which branches count, and what type is behind a name, is for the compiler to say.
class struct_members {
public:
    explicit struct_members(const lexed_text& text);

    /// Every step into a value of `type`, in every branch. None if `type` is not seen to have members.
    std::vector<member_path> paths(const std::string& type) const;

private:
    using branch = std::optional<std::size_t>;

    struct member {
        std::string name; ///< Empty for what a typedef stands for, and for an anonymous struct.
        std::size_t dimensions = 0;
        std::string type;
        branch name_branch;
        branch type_branch;
        bool is_unreadable = false;
    };

    void keep_declarations(const lexed_text& text);

    /// Reads the declaration at `at`, and leaves `at` on its end. Returns what it declares.
    std::vector<member> read_declaration(std::size_t& at, std::size_t depth);
    std::string read_struct(std::size_t& at, std::size_t depth);

    /// Adds the paths under `from`, a member of the value at `path`. Returns false if they are too many.
    bool collect(const member& from, std::string path, branch_set branches, std::vector<member_path>& found,
                 std::size_t depth, std::size_t& steps_left) const;

    std::map<std::string_view, bool> macros_; ///< Whether each stands only for an attribute or for nothing.
    std::vector<token> code_;
    std::vector<branch> branches_; ///< The innermost one around each token of `code_`.
    std::vector<std::size_t> partners_;
    std::multimap<std::string, member> members_;
};

} // namespace yoke::detail

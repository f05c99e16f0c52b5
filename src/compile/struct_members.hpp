#pragma once

#include "compile/lexer.hpp"

#include <map>
#include <set>

namespace yoke::detail {

/// The typedefs, structs and unions that a text spells out. They give the names to ask a compiler about; what
/// type is behind a name is for the compiler to say.
class struct_members {
public:
    explicit struct_members(const lexed_text& text);

    /// How to reach each innermost member from a value of `type`, as in ".position.x" or ".weights[0]".
    /// Just the empty path if `type` is not seen to have members, or has too many.
    std::set<std::string> paths(const std::string& type) const;

private:
    struct member {
        std::string step; ///< ".name" and a "[0]" for each array bracket. A typedef has only the latter.
        std::string type;
    };

    /// Reads the declaration at `at`, and leaves `at` on its end. Returns what it declares, with bare names.
    std::vector<member> read_declaration(std::size_t& at, std::size_t depth);
    std::string read_struct(std::size_t& at, std::size_t depth);
    bool collect(const std::string& type, const std::string& path, std::set<std::string>& found,
                 std::size_t& steps_left) const;

    std::vector<token> code_;
    std::vector<std::size_t> partners_;
    std::multimap<std::string, member> members_;
};

} // namespace yoke::detail

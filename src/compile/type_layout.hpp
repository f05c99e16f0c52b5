#pragma once

#include "compile/struct_members.hpp"
#include "yoke/compile/parameter.hpp"

#include <cstdint>

namespace yoke::detail {

/// What a compiler says of a type, or of a path into it. type_probe.cl writes these.
struct path_answer {
    std::uint64_t size = 0;   ///< 0 if the path lies in a branch that is not taken.
    std::uint64_t offset = 0; ///< From the start of its parent.
    std::uint64_t scalar = 0; ///< The `scalar_type` of a number or vector.
    std::uint64_t is_triple = 0;
    std::uint64_t is_enum = 0;
};

/// A type as a `parameter` describes it.
struct type_layout {
    element_type element;
    std::vector<element_member> members;
};

/// Puts together the answer for a whole type and those for `paths` into it.
type_layout layout_of(const path_answer& whole, std::span<const member_path> paths,
                      std::span<const path_answer> answers);

} // namespace yoke::detail

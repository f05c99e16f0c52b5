#pragma once

#include "yoke/compile/kernel.hpp"

#include <cstddef>
#include <cstdint>
#include <string>

namespace yoke::detail {

struct kernel_state {
    std::string name;
    std::string source_name;
    std::string text; ///< With its defines and included files in it: a compiler needs nothing else.
    std::string options;
    std::uint64_t hash = 0; ///< Of the name, text and options; the same in every process.
};

/// For `std::unordered_map<kernel, T, kernel_hasher>`. A look-up with the key's own kernel, or a copy of it,
/// compares two pointers; with an equal kernel that was made apart it compares the text.
struct kernel_hasher {
    std::size_t operator()(const kernel& function) const noexcept { return state_of(function).hash; }
};

} // namespace yoke::detail

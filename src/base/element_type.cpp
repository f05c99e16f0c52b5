#include "yoke/base/element_type.hpp"

#include <fmt/core.h>

#include <array>

namespace yoke {
namespace {

struct scalar_description {
    const char* name;
    std::size_t size;
};

const scalar_description& describe(scalar_type type) {
    static constexpr std::array<scalar_description, 12> table{{{"opaque", 1},
                                                               {"char", 1},
                                                               {"uchar", 1},
                                                               {"short", 2},
                                                               {"ushort", 2},
                                                               {"int", 4},
                                                               {"uint", 4},
                                                               {"long", 8},
                                                               {"ulong", 8},
                                                               {"half", 2},
                                                               {"float", 4},
                                                               {"double", 8}}};
    return table[static_cast<std::size_t>(type)];
}

} // namespace

std::size_t size_of(scalar_type type) noexcept {
    return describe(type).size;
}

const char* name_of(scalar_type type) noexcept {
    return describe(type).name;
}

std::string to_string(element_type type) {
    if (type.scalar == scalar_type::opaque) return fmt::format("a {}-byte struct", type.size);
    const std::size_t components = type.size / size_of(type.scalar);
    return components == 1 ? name_of(type.scalar) : fmt::format("{}[{}]", name_of(type.scalar), components);
}

} // namespace yoke

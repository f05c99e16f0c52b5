#pragma once

#include <yoke/ocl.hpp>

#include <map>

namespace yoke::test {

using neighbour = ocl::event (*)(const ocl::queue& queue, const ocl::buffer& counter);

/// Each build of neighbour.cpp, by name.
inline std::map<std::string, neighbour>& neighbours() {
    static std::map<std::string, neighbour> all;
    return all;
}

} // namespace yoke::test

#pragma once

#include "yoke/data/data_type.hpp"

#include <string>
#include <vector>

namespace yoke::detail {

/// A vector or a struct.
struct compound_type {
    struct member {
        std::string host_name; ///< Empty in a vector.
        std::string selector;  ///< What follows the dot in OpenCL C.
        data_type type;
        std::size_t offset = 0;
        std::size_t extent = 0; ///< Of a C array; else 0.
    };

    std::string name;       ///< In yoke's kernels, where it must clash with nothing.
    std::string host_name;  ///< As the user calls a struct; empty for a vector.
    std::string definition; ///< OpenCL C that may be repeated; empty for a vector.
    std::size_t size = 0;
    std::size_t alignment = 1;
    bool has_doubles = false;
    std::vector<member> members;

    bool is_struct() const { return !host_name.empty(); }
};

inline bool needs_fp64(data_type type) {
    return type.compound != nullptr ? type.compound->has_doubles : type == scalar_type::f64;
}

inline std::size_t alignment_of(data_type type) {
    return type.compound != nullptr ? type.compound->alignment : size_of(type);
}

} // namespace yoke::detail

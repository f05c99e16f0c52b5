#pragma once

#include "yoke/base/element_type.hpp"

#include <string>

namespace yoke {

/// How a kernel takes an argument. Images, samplers, pipes and queues are `unsupported`.
enum class parameter_kind { value, global_pointer, constant_pointer, local_pointer, unsupported };

/// One parameter of a kernel, as a device's compiler sees it.
struct parameter {
    std::string name;
    std::string type; ///< For messages, as in "global const float*".
    parameter_kind kind = parameter_kind::value;
    bool is_const = false; ///< Whether it points to `const` or `constant` data.

    /// The value, or what the pointer points to. `void` and incomplete structs are {opaque, 1}.
    element_type element;

    friend bool operator==(const parameter&, const parameter&) = default;
};

} // namespace yoke

#pragma once

#include <span>
#include <string_view>

namespace yoke::cli {

/// What a property's bytes mean.
enum class property_form {
    text,
    words, ///< Text that lists things, with spaces or semicolons between.
    truth,
    number, ///< Of 32 or 64 bits, and of the rule's `legend` as a unit.
    bytes,
    hex,
    sizes,     ///< An array of `size_t`.
    flags,     ///< The `legend` names the bits, lowest first.
    choice,    ///< The `legend` names the values from 0.
    version,   ///< A `cl_version`.
    versioned, ///< An array of `cl_name_version`.
    partitions,
    uuid,
    pci,
};

/// One question that a device can be asked.
struct property_rule {
    unsigned query;
    std::string_view name; ///< As OpenCL spells it.
    property_form form;
    std::string_view description;
    std::string_view legend = {};
    std::string_view extension = {}; ///< A device without it is not asked.
};

/// Those of OpenCL 3.0 that are not handles, and of a few extensions, by topic.
std::span<const property_rule> property_rules();

} // namespace yoke::cli

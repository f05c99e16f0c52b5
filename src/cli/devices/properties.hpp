#pragma once

#include "cli/devices/measurement.hpp"
#include "cli/devices/property_table.hpp"
#include "yoke/team/worker.hpp"

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace yoke::cli {

/// A device's answer to one question.
struct device_property {
    using names = std::vector<std::string>;
    using sizes = std::vector<std::uint64_t>;

    std::string name; ///< Short, as in "max_compute_units".
    std::string_view description;
    std::variant<std::nullptr_t, bool, std::uint64_t, std::string, names, sizes> value; ///< Null: no answer.
    std::string text; ///< The value for people.
};

/// The rules that `queries` ask for. Each is a name, in any case and with or without CL_DEVICE_, or else a
/// part of names. Refuses one that fits none.
std::vector<property_rule> rules_named(const std::vector<std::string>& queries);

device_property ask(const ocl::device& device, const property_rule& rule);

/// What was asked of one device beyond its line in the list.
struct device_details {
    std::vector<device_property> properties;
    std::vector<measurement> measured;
};

} // namespace yoke::cli

#pragma once

#include "yoke/team/team.hpp"

#include <fmt/core.h>

namespace yoke::detail {

/// The ids and names of the workers, for an error's message.
inline std::string list_members(const team& workers) {
    std::string text;
    for (const worker& member : workers)
        text += fmt::format("{}worker {} '{}'", text.empty() ? "" : ", ", member.id(), member.name());
    return text;
}

} // namespace yoke::detail

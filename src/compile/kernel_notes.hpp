#pragma once

#include "compile/user_kernel.hpp"

namespace yoke::detail {

/// What a cache entry keeps of a kernel beside its binary.
std::string notes_of(const built_kernel& built);

/// A kernel without its program and the limits that the driver gives; nothing if `notes` are malformed.
std::optional<built_kernel> kernel_from_notes(std::string_view notes);

} // namespace yoke::detail

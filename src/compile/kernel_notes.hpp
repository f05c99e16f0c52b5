#pragma once

#include "compile/chunk_range.hpp"
#include "yoke/compile/parameter.hpp"

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::detail {

/// What building a user's kernel finds out, and a driver cannot be asked once the kernel is a binary.
struct kernel_notes {
    std::vector<parameter> parameters; ///< As the user wrote them, and at the same indices.
    kernel_form form = kernel_form::sliced;
    std::string reason; ///< Why the form is not `sliced`, as a clause: "its signature is made by a macro".

    /// For each parameter, the index of its appended `ulong` argument. Global and constant pointers have one
    /// if the form is `sliced`, and it must be set. The user's code sees the pointer (buffer - offset), in
    /// bytes and modulo 2^64.
    std::vector<std::optional<unsigned>> offset_arguments;

    std::array<std::size_t, 3> required_work_group{}; ///< Zeros if the kernel states none.

    /// The widest alignment, in bytes, that the text may assume of a pointer.
    std::size_t alignment = 1;
};

std::string encode_notes(const kernel_notes& built);

/// Nothing if `notes` are malformed.
std::optional<kernel_notes> decode_notes(std::string_view notes);

} // namespace yoke::detail

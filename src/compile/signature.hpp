#pragma once

#include "compile/device_compiler.hpp"
#include "compile/lexer.hpp"
#include "yoke/compile/parameter.hpp"

#include <optional>

namespace yoke::detail {

/// A built kernel's parameters as its user wrote them: without what `split_text` has renamed or added.
struct signature {
    std::string kernel_name;
    std::vector<parameter> parameters;
    std::vector<std::optional<unsigned>> offset_arguments;

    /// For each parameter, the name of its element or image type if that is not built in. See
    /// `resolve_types`.
    std::vector<std::string> unresolved_types;

    bool has_all_offsets() const;
};

/// `program` was built from source with -cl-kernel-arg-info. Throws `argument_error` if it lacks the kernel.
signature read_signature(const device_compiler& compiler, const ocl::program& program,
                         const std::string& name);

/// Sets what only the text can tell: the meaning of types that are not built in, and the uses of images.
void resolve_types(const device_compiler& compiler, const lexed_text& text, signature& found);

} // namespace yoke::detail

#pragma once

#include "yoke/ocl/context.hpp"

#include <span>

namespace yoke::ocl {

/// Device code. Wherever a list of devices is left empty, all of the program's or context's are meant.
class YOKE_API program : public device_container<program, cl_program> {
public:
    /// A file that `compile` offers to `#include`.
    struct header {
        std::string name;
        std::string text;
    };

    static program from_source(const ocl::context& owner, std::string_view text);
    /// From what `binary` returned; it must still be built. Some drivers crash on damaged bytes.
    static program from_binary(const ocl::context& owner, const device& target, std::string_view bytes);
    /// A program for several devices, from what `binary` returned for each; it must still be built. Some
    /// drivers crash on damaged bytes.
    static program from_binaries(const ocl::context& owner, const std::vector<device>& targets,
                                 const std::vector<std::string_view>& binaries);
    /// From a SPIR-V module in either byte order. Throws `unsupported` unless every device reads SPIR-V.
    static program from_spirv(const ocl::context& owner, std::span<const std::byte> module);

    /// Compiles and links. Throws `build_error` with the compiler's log if the code or the options are wrong.
    void build(const std::string& options = {}, const std::vector<device>& targets = {}) const;

    /// Compiles without linking. Throws as `build` does.
    void compile(const std::string& options = {}, const std::vector<header>& headers = {}) const;
    /// Links compiled programs and libraries of one context. Throws as `build` does.
    static program link(const std::vector<program>& objects, const std::string& options = {});

    /// What the compiler last said for `target`, warnings included.
    std::string build_log(const device& target) const;
    /// The bytes of the built code for `target`. Some drivers compile again to answer.
    std::string binary(const device& target) const;

    std::vector<std::string> kernel_names() const;
    ocl::context context() const { return ocl::context::retain(info<CL_PROGRAM_CONTEXT>()); }
};

} // namespace yoke::ocl

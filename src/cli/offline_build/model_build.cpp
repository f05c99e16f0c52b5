#include "cli/offline_build/model_build.hpp"

#include "base/platform_names.hpp"
#include "cli/devices/chosen_devices.hpp"
#include "cli/text_table.hpp"
#include "yoke/ocl/kernel.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace yoke::cli {
namespace {

std::string declaration_of(const ocl::arg_info& about) {
    const auto word_if = [](bool holds, const char* word) { return holds ? word : ""; };
    const bool is_pointer = about.type.ends_with('*');
    const bool is_constant = about.address == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    return fmt::format(
        "{}{}{}{}{}{}{}{} {}{}", word_if(about.access == CL_KERNEL_ARG_ACCESS_READ_ONLY, "read_only "),
        word_if(about.access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY, "write_only "),
        word_if(is_pointer && about.address == CL_KERNEL_ARG_ADDRESS_GLOBAL, "global "),
        word_if(about.address == CL_KERNEL_ARG_ADDRESS_LOCAL, "local "), word_if(is_constant, "constant "),
        word_if(!is_constant && (about.qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0, "const "),
        word_if((about.qualifiers & CL_KERNEL_ARG_TYPE_VOLATILE) != 0, "volatile "), about.type,
        word_if((about.qualifiers & CL_KERNEL_ARG_TYPE_RESTRICT) != 0, "restrict "), about.name);
}

kernel_summary summary_of(const ocl::kernel& function, const ocl::device& device) {
    std::vector<std::string> parameters(function.arg_count(), "?"); // some drivers forget them in a binary
    for (unsigned index = 0; index < parameters.size(); ++index)
        if (const auto about = function.arg(index)) parameters[index] = declaration_of(*about);
    const ocl::work_group_info needs = function.work_group(device);
    const auto& required = needs.required_size;
    return {.name = function.name(),
            .signature = fmt::format("{}({})", function.name(), joined(parameters)),
            .work_group_limit = needs.max_size,
            .required_work_group = {required.begin(), required[0] == 0 ? required.begin() : required.end()},
            .preferred_multiple = needs.preferred_multiple,
            .local_bytes = needs.local_memory,
            .private_bytes = needs.private_memory};
}

ocl::program linked(const std::vector<ocl::program>& objects) {
    // PoCL describes parameters only if its linker gets this option too, which other linkers may refuse.
    const bool is_pocl = objects.front().context().platform().name() == detail::pocl_platform;
    try {
        return ocl::program::link(objects, is_pocl ? "-cl-kernel-arg-info" : "");
    } catch (const build_error& failure) {
        throw build_error(fmt::format(
            "the files do not link; each function that is called must be defined in exactly one\n{}",
            failure.what()));
    }
}

class model_compiler {
public:
    explicit model_compiler(model_build& result)
        : result_(result), owner_(worker_of(result.device)), device_(owner_.device()) {}

    /// Each input's program, built at once if `is_whole`. Null for one that has mistakes.
    ocl::program program_of(const build_input& input, bool is_whole) {
        if (!input.text)
            return ocl::program::from_binary(owner_.context(), device_,
                                             input.binaries.at(model_of(result_.device)));
        auto program = ocl::program::from_source(owner_.context(), *input.text);
        const std::string options = "-cl-kernel-arg-info " + input.options;
        try {
            is_whole ? program.build(options) : program.compile(options);
        } catch (const build_error& failure) {
            const std::string said = program.build_log(device_);
            result_.log.add(said.find_first_not_of(" \n") == std::string::npos ? failure.what() : said);
            return {};
        }
        result_.log.add(program.build_log(device_));
        return program;
    }

    void run(const std::vector<build_input>& inputs, build_steps steps) {
        const bool is_whole = steps.links && inputs.size() == 1 && inputs.front().text;
        std::vector<ocl::program> programs;
        programs.reserve(inputs.size());
        for (const build_input& input : inputs) programs.push_back(program_of(input, is_whole));
        if (std::ranges::count(programs, ocl::program()) != 0) return;
        if (steps.links && !is_whole) programs = {linked(programs)};
        if (steps.links) describe_kernels(programs.front());
        if (steps.keeps_binaries)
            for (const ocl::program& program : programs) result_.binaries.push_back(program.binary(device_));
        result_.succeeded = true;
    }

private:
    void describe_kernels(const ocl::program& program) {
        std::vector<std::string> names = program.kernel_names();
        std::ranges::sort(names);
        for (const std::string& name : names) result_.kernels.push_back(summary_of({program, name}, device_));
    }

    model_build& result_;
    worker owner_;
    ocl::device device_;
};

} // namespace

std::string model_of(const listed_device& device) {
    return fmt::format("{} ({} {})", device.name, device.platform, device.driver_version);
}

model_build build_for(const listed_device& device, const std::vector<build_input>& inputs,
                      build_steps steps) {
    model_build result{.device = device};
    try {
        model_compiler(result).run(inputs, steps);
    } catch (const error& failure) {
        result.log.add(failure.what());
    }
    return result;
}

} // namespace yoke::cli

#include "ocl/workarounds/arg_descriptions.hpp"

#include "ocl/call.hpp"
#include "ocl/support.hpp"
#include "ocl/workarounds/written_names.hpp"

#include <fmt/core.h>

#include <map>
#include <mutex>

namespace yoke::detail {
namespace {

constexpr std::string_view describing_option = "-cl-kernel-arg-info";

std::optional<ocl::arg_info> arg_by_driver(const ocl::kernel& function, unsigned index) {
    const auto words = [&](cl_uint name) {
        return with_written_names(YOKE_CL_QUERY(std::string, clGetKernelArgInfo, function.get(), index, name),
                                  function.get());
    };
    try {
        return ocl::arg_info{
            words(CL_KERNEL_ARG_NAME), words(CL_KERNEL_ARG_TYPE_NAME),
            YOKE_CL_QUERY(cl_uint, clGetKernelArgInfo, function.get(), index,
                          CL_KERNEL_ARG_ADDRESS_QUALIFIER),
            YOKE_CL_QUERY(cl_uint, clGetKernelArgInfo, function.get(), index, CL_KERNEL_ARG_ACCESS_QUALIFIER),
            YOKE_CL_QUERY(cl_bitfield, clGetKernelArgInfo, function.get(), index,
                          CL_KERNEL_ARG_TYPE_QUALIFIER)};
    } catch (const ocl::error& failure) {
        if (failure.code() != CL_KERNEL_ARG_INFO_NOT_AVAILABLE) throw;
        return std::nullopt;
    }
}

struct stand_in_recipe {
    ocl::device target;
    std::string options;
    std::string text;
};

/// Nothing if `built` has no source, or no kernel without parameters.
std::optional<stand_in_recipe> recipe_for(const ocl::program& built) {
    const std::string text = built.info<CL_PROGRAM_SOURCE>();
    if (text.empty()) return std::nullopt;
    std::string macros; // which also reach a signature that another macro makes
    for (const std::string& name : built.kernel_names())
        if (ocl::kernel(built, name).arg_count() == 0)
            macros += fmt::format("#define {0}(nothing) {0}(int yoke_unused)\n", name);
    if (macros.empty()) return std::nullopt;
    for (const ocl::device& target : built.devices())
        if (YOKE_CL_QUERY(cl_build_status, clGetProgramBuildInfo, built.get(), target.get(),
                          CL_PROGRAM_BUILD_STATUS) == CL_BUILD_SUCCESS)
            return stand_in_recipe{
                .target = target,
                .options = fmt::format("{} -w {}", describing_option,
                                       YOKE_CL_QUERY(std::string, clGetProgramBuildInfo, built.get(),
                                                     target.get(), CL_PROGRAM_BUILD_OPTIONS)),
                .text = fmt::format("{}#line 1\n{}", macros, text)};
    return std::nullopt;
}

/// By kernel name and parameter index.
using described_args = std::map<std::pair<std::string, unsigned>, ocl::arg_info>;

described_args build_and_describe(const ocl::context& owner, const stand_in_recipe& recipe) {
    const auto stand_in = ocl::program::from_source(owner, recipe.text);
    try {
        stand_in.build(recipe.options, {recipe.target});
    } catch (const build_error&) {
        return {};
    }
    described_args found;
    for (const std::string& name : stand_in.kernel_names()) {
        const ocl::kernel function(stand_in, name);
        for (unsigned index = 0, count = function.arg_count(); index < count; ++index)
            if (auto about = arg_by_driver(function, index)) found[{name, index}] = std::move(*about);
    }
    return found;
}

std::optional<ocl::arg_info> arg_by_stand_in(const ocl::kernel& function, unsigned index) {
    const std::optional<stand_in_recipe> recipe = recipe_for(function.program());
    if (!recipe) return std::nullopt;
    // Parameters are asked for one after another, so the last stand-in's answers are kept.
    struct last_stand_in {
        std::mutex mutex;
        std::string key;
        described_args args;
    };
    static auto& last = *new last_stand_in; // never destroyed, as threads may outlive static objects
    std::string key = fmt::format("{}\n{}\n{}", recipe->target.name(), recipe->options, recipe->text);
    const std::scoped_lock lock(last.mutex);
    if (key != last.key) {
        last.args = build_and_describe(function.context(), *recipe);
        last.key = std::move(key);
    }
    const auto found = last.args.find({function.name(), index});
    return found == last.args.end() ? std::nullopt : std::optional(found->second);
}

bool is_misassembled(std::string_view log) {
    return log.find("Parsing error near '}'") != std::string_view::npos;
}

std::string without_descriptions(std::string options) {
    for (std::size_t at = 0; (at = options.find(describing_option, at)) != std::string::npos;)
        options.erase(at, describing_option.size());
    return options;
}

} // namespace

void with_options_that_assemble(const std::string& options,
                                const std::function<void(const std::string&)>& attempt) {
    try {
        attempt(options);
    } catch (const build_error& failure) {
        if (options.find(describing_option) == std::string::npos || !is_misassembled(failure.what())) throw;
        attempt(without_descriptions(options));
    }
}

std::string options_that_link(const ocl::program& text, const std::string& options) {
    const ocl::context owner = text.context();
    if (options.find(describing_option) == std::string::npos ||
        !owner.platform().name().starts_with("NVIDIA"))
        return options;
    const auto copy = ocl::program::from_source(owner, text.info<CL_PROGRAM_SOURCE>());
    // The assembler reads the whole text before it misses the functions of other objects.
    const bool is_built =
        clBuildProgram(copy.get(), 0, nullptr, options.c_str(), nullptr, nullptr) == CL_SUCCESS;
    return !is_built && is_misassembled(copy.build_log(owner.device_at(0))) ? without_descriptions(options)
                                                                            : options;
}

std::optional<ocl::arg_info> describe_arg(const ocl::kernel& function, unsigned index) {
    if (function.context().platform().version() < ocl::api_version{1, 2}) return std::nullopt;
    std::optional<ocl::arg_info> about = arg_by_driver(function, index);
    return about ? about : arg_by_stand_in(function, index);
}

} // namespace yoke::detail

/// The ready-made filters.
#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "discover/device_facts.hpp"
#include "ocl/support.hpp"
#include "yoke/discover/device_filter.hpp"

namespace yoke::ocl::filters {
namespace {

using refusal = std::optional<std::string>;

/// A filter that looks at one device at a time.
device_filter for_each_device(std::string description, std::function<refusal(const device&)> judge) {
    return {std::move(description), [judge = std::move(judge)](std::vector<verdict>& candidates) {
                for (verdict& each : candidates) each.refusal = judge(each.device);
            }};
}

device_filter by_text(const char* what, std::string text, std::string (*read)(const device&)) {
    std::string description = fmt::format("'{}' in its {}", text, what);
    return for_each_device(
        std::move(description), [=, text = std::move(text)](const device& each) -> refusal {
            const std::string has = read(each);
            if (detail::lower_case(has).find(detail::lower_case(text)) != std::string::npos)
                return std::nullopt;
            return fmt::format("its {} is '{}', without '{}'", what, has, text);
        });
}

void refuse_unknown_bits(const char* what, cl_bitfield bits, cl_bitfield known) {
    if (bits & ~known)
        detail::fail<argument_error>("the {} {:#x} hold the unknown bits {:#x}; the known ones are {:#x}",
                                     what, bits, bits & ~known, known);
}

/// Devices for which `read` gives all of `wanted`.
device_filter by_bits(cl_bitfield wanted, std::string (*describe)(cl_bitfield),
                      cl_bitfield (*read)(const device&)) {
    if (wanted == 0) return {};
    return for_each_device(describe(wanted), [=](const device& each) -> refusal {
        const cl_bitfield missing = wanted & ~read(each);
        return missing ? refusal("it lacks " + describe(missing)) : std::nullopt;
    });
}

std::string describe_modes(cl_bitfield modes) {
    return detail::describe_bits(modes, {{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, "out-of-order queues"},
                                         {CL_QUEUE_PROFILING_ENABLE, "profiling"}});
}

std::string describe_types(cl_device_type types) {
    return detail::describe_bits(types, {{CL_DEVICE_TYPE_CPU, "CPU"},
                                         {CL_DEVICE_TYPE_GPU, "GPU"},
                                         {CL_DEVICE_TYPE_ACCELERATOR, "accelerator"},
                                         {CL_DEVICE_TYPE_CUSTOM, "custom"}});
}

} // namespace

device_filter type(cl_device_type types) {
    constexpr cl_device_type known =
        CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    if (types == CL_DEVICE_TYPE_ALL) return {};
    if (types == 0 || (types & ~known))
        detail::fail<argument_error>(
            "the device type {:#x} must be CL_DEVICE_TYPE_ALL, or made of the bits for {}", types,
            describe_types(known));
    return for_each_device("a type among " + describe_types(types), [=](const device& each) -> refusal {
        const cl_device_type has = each.type() & known;
        if (has != 0 && (has & ~types) == 0) return std::nullopt;
        return fmt::format("its type is {}, not {}", describe_types(has), describe_types(types));
    });
}

device_filter name(std::string text) {
    return by_text("name", std::move(text), detail::full_name_of);
}

device_filter vendor(std::string text) {
    return by_text("vendor", std::move(text), [](const device& each) { return each.vendor(); });
}

device_filter platform_name(std::string text) {
    return by_text("platform", std::move(text), [](const device& each) { return each.platform().name(); });
}

device_filter extension(std::string name) {
    std::string description = "the extension " + name;
    return where([name = std::move(name)](const device& each) { return each.has_extension(name); },
                 std::move(description));
}

device_filter version(api_version least) {
    const std::string wanted = fmt::format("OpenCL {}.{} or later", least.major, least.minor);
    return for_each_device(wanted, [=](const device& each) -> refusal {
        const api_version has = each.version();
        if (has >= least) return std::nullopt;
        return fmt::format("it has OpenCL {}.{}, not {}", has.major, has.minor, wanted);
    });
}

device_filter memory(std::size_t bytes) {
    return for_each_device(detail::format_bytes(bytes) + " of memory", [=](const device& each) -> refusal {
        const cl_ulong has = each.info<CL_DEVICE_GLOBAL_MEM_SIZE>();
        if (has >= bytes) return std::nullopt;
        return fmt::format("it has {} of memory, less than {}", detail::format_bytes(has),
                           detail::format_bytes(bytes));
    });
}

device_filter queue_modes(cl_command_queue_properties modes) {
    refuse_unknown_bits("queue modes", modes,
                        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
    return by_bits(modes, describe_modes,
                   [](const device& each) { return each.info<CL_DEVICE_QUEUE_PROPERTIES>(); });
}

device_filter svm(cl_bitfield capabilities) {
    refuse_unknown_bits("SVM capabilities", capabilities,
                        CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                            CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS);
    return by_bits(capabilities, detail::describe_svm,
                   [](const device& each) { return each.svm_capabilities(); });
}

device_filter gl_sharing() {
    return where(
        [](const device& each) {
            return each.has_extension("cl_khr_gl_sharing") || each.has_extension("cl_APPLE_gl_sharing");
        },
        "OpenGL sharing");
}

device_filter same_platform() {
    return {"the platform of the first", [](std::vector<verdict>& candidates) {
                for (verdict& each : candidates) {
                    const platform first = candidates.front().device.platform();
                    if (const platform own = each.device.platform(); own != first)
                        each.refusal =
                            fmt::format("its platform is '{}', not '{}'", own.name(), first.name());
                }
            }};
}

device_filter where(std::function<bool(const device&)> predicate, std::string description) {
    if (!predicate) detail::fail<argument_error>("the filter for {} has no predicate", description);
    std::string lack = "it lacks " + description;
    return for_each_device(std::move(description),
                           [predicate = std::move(predicate), lack = std::move(lack)](const device& each) {
                               return predicate(each) ? std::nullopt : refusal(lack);
                           });
}

} // namespace yoke::ocl::filters

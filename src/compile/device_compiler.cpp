#include "compile/device_compiler.hpp"

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/platform_names.hpp"
#include "base/settings.hpp"
#include "base/sizes.hpp"
#include "os/files.hpp"
#include "os/process_exit.hpp"
#include "yoke/ocl/queue.hpp"

#include <chrono>

namespace yoke::detail {
namespace {

/// Some compilers count their warnings on standard error, where yoke must print nothing unasked.
std::string with_quiet_option(const std::string& options) {
    return logs(log_topic::build) || options.find("-Werror") != std::string::npos ? options : options + " -w";
}

std::string_view trimmed_log(std::string_view log) {
    return log.substr(0, std::min(log.find_last_not_of(" \n") + 1, 64 * kib));
}

/// PoCL 5 aborts if a process reads a program in its cache while another is building it, as ranks do.
std::shared_ptr<void> take_turn_to_build(const device_compiler& compiler, std::string_view text) {
    const std::optional<std::string> folder = cache_folder();
    if (!folder || !compiler.facts.driver_version.starts_with("5.") ||
        compiler.facts.platform != pocl_platform)
        return nullptr;
    return lock_between_processes(*folder + "/builds.lock", stable_hash(text), std::chrono::minutes(1));
}

} // namespace

ocl::program device_compiler::compile(std::string_view text) const {
    log(log_topic::kernels, "{} for '{}', with the options '{}':\n{}", source_name, facts.name, options,
        text);
    const auto start = std::chrono::steady_clock::now();
    auto program = ocl::program::from_source(context, text);
    try {
        const std::shared_ptr<void> turn = take_turn_to_build(*this, text);
        program.build(with_quiet_option(options), targets());
    } catch (const build_error& failure) {
        const std::string said = program.build_log(device);
        fail<build_error>("{} does not compile for '{}':\n{}", source_name, facts.name,
                          trimmed_log(said).empty() ? failure.what() : trimmed_log(said));
    }
    renew_exit_handler();
    if (logs(log_topic::build))
        log(log_topic::build, "compiled {} for '{}' in {} ms {}", source_name, facts.name,
            (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1),
            trimmed_log(program.build_log(device)));
    return program;
}

ocl::program device_compiler::try_compile(std::string_view text) const {
    try {
        return compile(text);
    } catch (const build_error& failure) {
        log(log_topic::build, "an attempt failed: {}", failure.what());
        return {};
    }
}

ocl::program device_compiler::load(std::string_view binary) const {
    auto program = ocl::program::from_binaries(context, targets(), std::vector(twins.size() + 1, binary));
    program.build(options, targets()); // a driver whose binary is assembly text reads some options only now
    renew_exit_handler();
    return program;
}

void device_compiler::run_probe(const ocl::program& program, std::span<std::byte> answers) const {
    const ocl::buffer buffer(context, answers.size(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                             answers.data());
    const ocl::queue queue(context, device);
    const ocl::kernel probe(program, "yoke_probe");
    probe.set_args(buffer);
    queue.launch(probe, {.global = 1, .local = 1}).wait();
    const ocl::event read = queue.read(buffer, 0, answers.size(), answers.data());
    try {
        read.wait();
    } catch (const error&) {
        queue.finish(); // the read must not outlive `answers`
        throw;
    }
}

std::string device_compiler::options_from_environment() const {
    for (const auto& [platform, variable] : {std::pair{pocl_platform, "POCL_EXTRA_BUILD_FLAGS"},
                                             {"Oclgrind", "OCLGRIND_BUILD_OPTIONS"},
                                             {"AMD", "AMD_OCL_BUILD_OPTIONS_APPEND"}})
        if (facts.platform.starts_with(platform)) return environment(variable).value_or("");
    return "";
}

std::vector<ocl::device> device_compiler::targets() const {
    std::vector<ocl::device> all = twins;
    all.insert(all.begin(), device);
    return all;
}

} // namespace yoke::detail

#include "cli/commands.hpp"
#include "cli/devices/chosen_devices.hpp"
#include "cli/files/input_file.hpp"
#include "cli/json_text.hpp"
#include "cli/output_names.hpp"
#include "cli/refuse.hpp"
#include "cli/source_flags.hpp"
#include "cli/text_table.hpp"
#include "os/command/quiet_compilers.hpp"

#include <algorithm>
#include <filesystem>

namespace yoke::cli {
namespace {

std::string stem_of(const std::string& path) {
    return std::filesystem::path(path).stem();
}

/// Adds the files that it reads to `read`.
build_input input_from(const std::string& path, const build_call& build, std::vector<std::string>& read) {
    read.push_back(path);
    if (!path.ends_with(object_ending)) {
        const source text = source_of(path, build.source);
        std::ranges::copy(text.files(), std::back_inserter(read));
        return {.name = path, .text = text.expanded_text(), .options = text.compiler_options()};
    }
    if (build.compile_only) refuse("{} is compiled already; leave out --compile-only to link it", path);
    return {.name = path, .binaries = concerning(path, [&] { return decode_object(read_bytes(path)); })};
}

void check_saving(const build_call& build) {
    if (!build.save) return;
    if (std::error_code absent;
        std::filesystem::exists(*build.save, absent) && !std::filesystem::is_directory(*build.save, absent))
        refuse("--save {}: that is a file; name a folder", *build.save);
    for (const std::string& path : build.files)
        if (build.compile_only && std::ranges::count(build.files, stem_of(path), stem_of) > 1)
            refuse("two sources would be saved as {}{}; build them one at a time, into different folders",
                   stem_of(path), object_ending);
}

std::vector<model_build> build_for_each_model(const build_call& build,
                                              const std::vector<build_input>& inputs) {
    const std::string selector = selector_in_force(build.devices).value_or("all");
    const std::vector<listed_device> devices = list_devices(selector).devices;
    if (devices.empty()) throw no_device("no selected device works; 'yoke doctor' says why");
    for (const listed_device& device : devices)
        for (const build_input& input : inputs)
            if (!input.text && !input.binaries.contains(model_of(device)))
                refuse("{} was not compiled for {}; compile it again, or leave that out with --devices",
                       input.name, model_of(device));

    const quiet_compilers quiet;
    std::vector<model_build> builds;
    for (const listed_device& device : devices) {
        auto like =
            std::ranges::find(builds, model_of(device), [](auto& each) { return model_of(each.device); });
        if (like == builds.end())
            like =
                builds.insert(like, build_for(device, inputs, {!build.compile_only, build.save.has_value()}));
        like->indices.push_back(device.index);
    }
    return builds;
}

/// The bytes of each file to save, by its name.
std::map<std::string, std::string> contents_of(const build_call& build,
                                               const std::vector<model_build>& builds) {
    std::map<std::string, std::string> contents;
    if (build.compile_only) {
        for (std::size_t i = 0; i < build.files.size(); ++i) {
            object_binaries binaries;
            for (const model_build& each : builds) binaries[model_of(each.device)] = each.binaries[i];
            contents[stem_of(build.files[i]).append(object_ending)] = encode_object(binaries);
        }
    } else {
        for (const model_build& each : builds)
            for (const std::size_t index : each.indices)
                contents[fmt::format("{}.{}.bin", stem_of(build.files.front()), index)] =
                    each.binaries.front();
    }
    return contents;
}

std::string numbers_text(const std::vector<std::size_t>& numbers, std::string_view separator) {
    std::vector<std::string> words(numbers.size());
    std::ranges::transform(numbers, words.begin(), [](std::size_t each) { return std::to_string(each); });
    return joined(words, separator);
}

std::string heading_of(const model_build& build) {
    return fmt::format("{}: {} ({})", numbers_text(build.indices, ", "), build.device.name,
                       build.device.platform);
}

std::string report_on(const model_build& build) {
    std::string text = heading_of(build) + (build.succeeded ? "\n" : "\n  failed\n");
    if (build.succeeded && build.kernels.empty()) text += "  compiled, with no kernel ready to run\n";
    for (const kernel_summary& kernel : build.kernels) {
        const std::string required = numbers_text(kernel.required_work_group, " x ");
        text += fmt::format(
            "  {}\n    work-group limit {}{}, preferred multiple {}, local memory {}, private memory {}\n",
            kernel.signature, kernel.work_group_limit,
            required.empty() ? "" : fmt::format(" (requires {})", required), kernel.preferred_multiple,
            bytes_text(kernel.local_bytes), bytes_text(kernel.private_bytes));
    }
    return text;
}

} // namespace

outcome perform(const build_call& build) {
    std::vector<build_input> inputs;
    inputs.reserve(build.files.size());
    std::vector<std::string> read;
    for (const std::string& path : build.files) inputs.push_back(input_from(path, build, read));
    check_saving(build);
    output_names names(std::move(read));
    names.add_process_trace();

    const std::vector<model_build> builds = build_for_each_model(build, inputs);
    for (const model_build& each : builds) // on success, a log with no place in it is a driver's small talk
        if (!each.succeeded || !each.log.diagnostics.empty())
            fmt::print(stderr, "yoke: the build {} on {}\n{}", each.succeeded ? "has warnings" : "failed",
                       heading_of(each), each.log.text);
    const bool succeeded = std::ranges::all_of(builds, &model_build::succeeded);
    std::vector<std::string> saved;
    std::vector<output_file> files;
    if (succeeded && build.save) {
        std::error_code told_below;
        std::filesystem::create_directories(*build.save, told_below);
        for (auto& [name, bytes] : contents_of(build, builds)) {
            const std::string& path = saved.emplace_back(std::filesystem::path(*build.save) / name);
            files.push_back({names.add(path, path), std::move(bytes), {}});
        }
    }

    std::string text;
    for (const model_build& each : builds) text += report_on(each);
    for (const std::string& path : saved) text += fmt::format("saved {}\n", path);
    names.divert_text();
    write_all_or_none(files, build.json ? json_text(builds, saved) : text);
    return {"", succeeded ? exit_status::done : exit_status::job_failed};
}

} // namespace yoke::cli

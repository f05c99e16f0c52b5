#include "compile/cache_slot.hpp"

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/platform_names.hpp"
#include "base/settings.hpp"
#include "base/sizes.hpp"
#include "compile/cache_files.hpp"
#include "compile/pending_stores.hpp"
#include "ocl/workarounds/launch_turns.hpp"
#include "os/files.hpp"
#include "yoke/base/version.hpp"

namespace yoke::detail {
namespace {

constexpr std::size_t max_entry_bytes = 256 * mib;

/// PoCL compiles every kernel to give a binary, and has a cache of its own.
constexpr std::size_t most_kernels_to_store_on_pocl = 4;

std::string key_of(const device_compiler& compiler, std::initializer_list<std::string_view> input) {
    const device_facts& facts = compiler.facts;
    std::string key;
    for (const std::string_view field : std::initializer_list<std::string_view>{
             version(), facts.platform, facts.platform_version, facts.vendor, facts.name,
             facts.driver_version, compiler.options})
        put_field(key, field);
    // Devices of one name may still differ in what a build reports or compiles.
    for (const std::size_t number : {facts.max_work_group, facts.local_memory, facts.max_parameter_size})
        put_field(key, number);
    put_field(key, facts.extensions.size());
    for (const std::string& extension : facts.extensions) put_field(key, extension);
    put_field(key, compiler.options_from_environment());
    for (const std::string_view field : input) put_field(key, field);
    return key;
}

std::string binary_of(const ocl::program& program, const ocl::device& device) {
    const std::shared_ptr<void> no_launches = hold_back_launches(program, device);
    return program.binary(device);
}

void write_entry(const std::string& path, const std::string& bytes) {
    if (bytes.size() > max_entry_bytes) fail<error>("it has more than {}", format_bytes(max_entry_bytes));
    if (!publish_file(path, bytes)) fail<error>("it cannot be written");
    log(log_topic::cache, "stored {} ({})", path, format_bytes(bytes.size()));
    trim_cache();
}

} // namespace

cache_slot::cache_slot(const device_compiler& compiler, std::initializer_list<std::string_view> input,
                       cache_section section)
    : compiler_(compiler), key_(key_of(compiler, input)), path_(cache_file(section, stable_hash(key_))) {}

std::optional<cache_entry> cache_slot::read() const {
    if (!path_) return std::nullopt;
    const auto bytes = read_file(*path_, max_entry_bytes);
    auto entry = bytes ? decode_entry(key_, *bytes) : std::nullopt;
    const char* absent = bytes ? "damaged" : "missing";
    log(log_topic::cache, "{} for '{}': {} is {}", compiler_.source_name, compiler_.facts.name, *path_,
        entry ? "sound" : absent);
    if (entry) mark_as_used(*path_);
    return entry;
}

ocl::program cache_slot::load(const cache_entry& entry) const {
    try {
        return compiler_.load(entry.binary);
    } catch (const error& failure) {
        log(log_topic::cache, "the driver refused the binary of {}: {}", compiler_.source_name,
            failure.what());
        return {};
    }
}

void cache_slot::store(const ocl::program& program, std::string notes) const {
    if (!path_) return;
    store_soon(compiler_.context, *path_,
               [path = *path_, key = key_, program, device = compiler_.device, notes = std::move(notes)] {
                   if (!can_publish(path)) fail<error>("its folder cannot be written");
                   const cache_entry entry{notes, program ? binary_of(program, device) : ""};
                   if (program && entry.binary.empty()) fail<error>("the driver gives no binary");
                   write_entry(path, encode_entry(key, entry));
               });
}

bool is_cheap_to_store(const device_compiler& compiler, const ocl::program& program) {
    return compiler.facts.platform != pocl_platform ||
           program.kernel_names().size() <= most_kernels_to_store_on_pocl;
}

built_program build_program(const ocl::context& context, const ocl::device& device, const device_facts& facts,
                            const std::string& text, const std::string& options) {
    const device_compiler compiler{context, device, facts, "a kernel of yoke's", options};
    const cache_slot slot(compiler, {"program", text});
    if (const auto entry = slot.read())
        if (ocl::program loaded = slot.load(*entry))
            return {.program = std::move(loaded), .from_cache = true};
    ocl::program compiled = compiler.compile(text);
    slot.store(compiled, "");
    return {.program = std::move(compiled), .from_cache = false};
}

} // namespace yoke::detail

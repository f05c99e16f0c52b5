#include "discover/saved_findings.hpp"

#include "base/hash.hpp"
#include "base/sizes.hpp"
#include "os/files.hpp"
#include "yoke/base/version.hpp"

#include <fmt/core.h>

namespace yoke::detail {
namespace {

std::string with_checksum(const std::string& finding, std::uint64_t key) {
    return fmt::format("{}\n{:016x}\n", finding, stable_hash(finding, key));
}

} // namespace

std::uint64_t finding_key(const device_facts& facts, std::string_view trial_text) {
    return stable_hash(trial_text,
                       stable_hash(fmt::format("{}\n{}\n{}\n{}\n{}\n", version(), facts.platform,
                                               facts.platform_version, facts.name, facts.driver_version)));
}

std::optional<std::string> saved_finding(cache_section section, std::uint64_t key) {
    const auto path = cache_file(section, key);
    const std::string text = path ? read_file(*path, 4 * kib).value_or("") : "";
    const std::string finding = text.substr(0, text.find('\n'));
    return text == with_checksum(finding, key) ? std::optional(finding) : std::nullopt;
}

void save_finding(cache_section section, std::uint64_t key, const std::string& finding) {
    if (const auto path = cache_file(section, key)) publish_file(*path, with_checksum(finding, key));
}

} // namespace yoke::detail

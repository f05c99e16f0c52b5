#include "discover/trust.hpp"

#include "base/cache_paths.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/settings.hpp"
#include "base/sizes.hpp"
#include "discover/self_test.hpp"
#include "yoke/base/version.hpp"
#include "yoke/discover/self_test.hpp"

#include <map>
#include <mutex>

namespace yoke::detail {
namespace {

/// What the self-test found wrong: an empty text if nothing, and no text if it has not run.
using test_verdict = std::optional<std::string>;

/// A verdict holds for one model of device under one version of its driver.
std::uint64_t verdict_key(const device_facts& facts) {
    return stable_hash(fmt::format("{}\n{}\n{}\n{}\n{}\n{}", version(), facts.platform,
                                   facts.platform_version, facts.name, facts.driver_version,
                                   self_test_text()));
}

/// The verdict and a checksum, so that a damaged file neither clears nor condemns a device.
std::string verdict_file_text(const device_facts& facts, const std::string& fault) {
    return fmt::format("{}\n{:016x}\n", fault, stable_hash(fault, verdict_key(facts)));
}

test_verdict saved_verdict(const device_facts& facts) {
    const auto path = cache_file(cache_section::self_tests, verdict_key(facts));
    const std::string text = path ? read_file(*path, kib).value_or("") : "";
    const std::string fault = text.substr(0, text.find('\n'));
    return text == verdict_file_text(facts, fault) ? test_verdict(fault) : std::nullopt;
}

struct standing {
    test_verdict verdict;
    bool is_vouched_for = false;
};

/// What this process knows of each device. It is locked for as long as this object lives.
class locked_standing {
public:
    explicit locked_standing(const ocl::device& device) {
        static auto* const mutex = new std::mutex;
        static auto* const standings = new std::map<cl_device_id, standing>;
        lock_ = std::unique_lock(*mutex);
        standing_ = &(*standings)[device.get()];
    }
    standing* operator->() const { return standing_; }

private:
    std::unique_lock<std::mutex> lock_;
    standing* standing_;
};

test_verdict verdict_on(const ocl::device& device, const device_facts& facts) {
    if (switched_off("YOKE_SELF_TEST")) return "";
    const locked_standing known(device);
    if (!known->verdict) known->verdict = saved_verdict(facts);
    return known->verdict;
}

/// No lock is held during the test, so that a device with a slow compiler holds up no other.
std::string new_verdict(const ocl::context& context, const ocl::device& device, const device_facts& facts) {
    std::string fault = run_self_test(context, device);
    log(log_topic::devices, "self-test of '{}': {}", facts.name, fault.empty() ? "passed" : fault);
    locked_standing(device)->verdict = fault;
    if (const auto path = cache_file(cache_section::self_tests, verdict_key(facts)))
        publish_file(*path, verdict_file_text(facts, fault));
    return fault;
}

} // namespace

ocl::context tested_context(const ocl::device& device, const device_facts& facts) {
    ocl::context context(device);
    if (!verdict_on(device, facts)) new_verdict(context, device, facts);
    return context;
}

std::optional<std::string> known_fault(const ocl::device& device, const device_facts& facts) {
    const std::string fault = verdict_on(device, facts).value_or("");
    if (fault.empty()) return std::nullopt;
    return fmt::format("'{}' failed the self-test: {}; a selector that names it overrides that", facts.name,
                       fault);
}

ocl::context trusted_context(const ocl::device& device, const device_facts& facts) {
    if (locked_standing(device)->is_vouched_for) return ocl::context(device);
    ocl::context context = known_fault(device, facts) ? ocl::context() : tested_context(device, facts);
    if (const auto fault = known_fault(device, facts)) throw no_device(*fault);
    return context;
}

void vouch_for(const ocl::device& device) {
    locked_standing(device)->is_vouched_for = true;
}

bool skipped_its_test(const ocl::device& device, const device_facts& facts) {
    return !verdict_on(device, facts) && locked_standing(device)->is_vouched_for;
}

} // namespace yoke::detail

std::optional<std::string> yoke::ocl::self_test(const device& target) {
    std::string fault = detail::new_verdict(context(target), target, detail::facts_of(target));
    return fault.empty() ? std::nullopt : std::optional(std::move(fault));
}

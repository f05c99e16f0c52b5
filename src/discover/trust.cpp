#include "discover/trust.hpp"

#include "base/log.hpp"
#include "base/settings.hpp"
#include "discover/saved_findings.hpp"
#include "discover/self_test.hpp"
#include "yoke/discover/self_test.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <set>

namespace yoke::detail {
namespace {

constexpr std::array test_parts{test_part::basics, test_part::algorithms};

/// What a part found wrong: an empty text if nothing, and no text if it has not run.
using test_verdict = std::optional<std::string>;

struct standings {
    std::mutex mutex;
    std::map<std::uint64_t, test_verdict> verdicts;
    std::map<std::uint64_t, std::mutex> turns; ///< Held during a test, so that like devices share one run.
    std::set<cl_device_id> vouched_for;
};

standings& the_standings() {
    static auto* const all = new standings;
    return *all;
}

std::uint64_t verdict_key(test_part part, const device_facts& facts) {
    return finding_key(facts, part == test_part::basics ? self_test_text() : algorithm_test_text());
}

test_verdict verdict_on(test_part part, const device_facts& facts) {
    if (switched_off("YOKE_SELF_TEST")) return "";
    const std::uint64_t key = verdict_key(part, facts);
    const std::lock_guard lock(the_standings().mutex);
    test_verdict& known = the_standings().verdicts[key];
    if (!known) known = saved_finding(cache_section::self_tests, key);
    return known;
}

std::mutex& turn_to_test(test_part part, const device_facts& facts) {
    const std::lock_guard lock(the_standings().mutex);
    return the_standings().turns[verdict_key(part, facts)];
}

std::string new_verdict(test_part part, const ocl::context& context, const ocl::device& device,
                        const device_facts& facts) {
    const bool is_basics = part == test_part::basics;
    std::string fault =
        is_basics ? run_self_test(context, device) : run_algorithm_test(context, device, facts);
    log(log_topic::devices, "self-test of {}'{}': {}", is_basics ? "" : "the algorithms on ", facts.name,
        fault.empty() ? "passed" : fault);
    const std::uint64_t key = verdict_key(part, facts);
    save_finding(cache_section::self_tests, key, fault);
    const std::lock_guard lock(the_standings().mutex);
    the_standings().verdicts[key] = fault;
    return fault;
}

void refuse_known_fault(const ocl::device& device, const device_facts& facts) {
    if (const auto fault = known_fault(facts); fault && !is_vouched_for(device)) throw no_device(*fault);
}

} // namespace

bool is_test_due(test_part part, const device_facts& facts) {
    return !verdict_on(part, facts);
}

void run_due_tests(test_part last, const ocl::context& context, const ocl::device& device,
                   const device_facts& facts) {
    for (const test_part part : test_parts) {
        if (part > last || known_fault(facts)) return;
        if (!is_test_due(part, facts)) continue;
        const std::lock_guard turn(turn_to_test(part, facts));
        if (is_test_due(part, facts)) new_verdict(part, context, device, facts);
    }
}

std::optional<std::string> known_fault(const device_facts& facts) {
    for (const test_part part : test_parts)
        if (const std::string fault = verdict_on(part, facts).value_or(""); !fault.empty())
            return fmt::format("'{}' failed the self-test: {}; a selector that names it overrides that",
                               facts.name, fault);
    return std::nullopt;
}

void require_trust(test_part last, const ocl::context& context, const ocl::device& device,
                   const device_facts& facts) {
    if (!is_vouched_for(device)) run_due_tests(last, context, device, facts);
    refuse_known_fault(device, facts);
}

ocl::context trusted_context(const ocl::device& device, const device_facts& facts) {
    refuse_known_fault(device, facts);
    ocl::context context(device);
    require_trust(test_part::basics, context, device, facts);
    return context;
}

void vouch_for(const ocl::device& device) {
    const std::lock_guard lock(the_standings().mutex);
    the_standings().vouched_for.insert(device.get());
}

bool is_vouched_for(const ocl::device& device) {
    const std::lock_guard lock(the_standings().mutex);
    return the_standings().vouched_for.contains(device.get());
}

bool skipped_its_test(const ocl::device& device, const device_facts& facts) {
    return is_vouched_for(device) &&
           std::ranges::any_of(test_parts, [&](test_part part) { return is_test_due(part, facts); });
}

} // namespace yoke::detail

std::optional<std::string> yoke::ocl::self_test(const device& target) {
    const context own(target);
    const detail::device_facts facts = detail::facts_of(target);
    for (const detail::test_part part : detail::test_parts)
        if (std::string fault = detail::new_verdict(part, own, target, facts); !fault.empty()) return fault;
    return std::nullopt;
}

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

constexpr std::array test_stages{test_stage::basics, test_stage::algorithms};

/// What a stage found wrong: an empty text if nothing, and no text if it has not run.
using test_verdict = std::optional<std::string>;

struct test_records {
    std::mutex mutex;
    std::map<std::uint64_t, test_verdict> verdicts;
    std::map<std::uint64_t, std::mutex> turns; ///< Held during a test, so that like devices share one run.
    std::set<cl_device_id> vouched_for;
};

test_records& the_test_records() {
    static auto* const all = new test_records;
    return *all;
}

std::uint64_t verdict_key(test_stage stage, const device_facts& facts) {
    return finding_key(facts, stage == test_stage::basics ? std::string(self_test_text())
                                                          : algorithm_test_text(facts));
}

test_verdict verdict_on(test_stage stage, const device_facts& facts) {
    if (switched_off("YOKE_SELF_TEST")) return "";
    const std::uint64_t key = verdict_key(stage, facts);
    const std::lock_guard lock(the_test_records().mutex);
    test_verdict& known = the_test_records().verdicts[key];
    if (!known) known = saved_finding(cache_section::self_tests, key);
    return known;
}

std::mutex& turn_to_test(test_stage stage, const device_facts& facts) {
    const std::lock_guard lock(the_test_records().mutex);
    return the_test_records().turns[verdict_key(stage, facts)];
}

std::string new_verdict(test_stage stage, const ocl::context& context, const ocl::device& device,
                        const device_facts& facts) {
    const bool is_basics = stage == test_stage::basics;
    std::string fault =
        is_basics ? run_self_test(context, device) : run_algorithm_test(context, device, facts);
    log(log_topic::devices, "self-test of {}'{}': {}", is_basics ? "" : "the algorithms on ", facts.name,
        fault.empty() ? "passed" : fault);
    const std::uint64_t key = verdict_key(stage, facts);
    save_finding(cache_section::self_tests, key, fault);
    const std::lock_guard lock(the_test_records().mutex);
    the_test_records().verdicts[key] = fault;
    return fault;
}

void refuse_known_fault(const ocl::device& device, const device_facts& facts) {
    if (const auto fault = known_fault(facts); fault && !is_vouched_for(device)) throw no_device(*fault);
}

} // namespace

bool is_test_due(test_stage stage, const device_facts& facts) {
    return !verdict_on(stage, facts);
}

void run_due_tests(test_stage last, const ocl::context& context, const ocl::device& device,
                   const device_facts& facts) {
    for (const test_stage stage : test_stages) {
        if (stage > last || known_fault(facts)) return;
        if (!is_test_due(stage, facts)) continue;
        const std::lock_guard turn(turn_to_test(stage, facts));
        if (is_test_due(stage, facts)) new_verdict(stage, context, device, facts);
    }
}

std::optional<std::string> known_fault(const device_facts& facts) {
    for (const test_stage stage : test_stages)
        if (const std::string fault = verdict_on(stage, facts).value_or(""); !fault.empty())
            return fmt::format("'{}' failed the self-test: {}; a selector that names it overrides that",
                               facts.name, fault);
    return std::nullopt;
}

void require_trust(test_stage last, const ocl::context& context, const ocl::device& device,
                   const device_facts& facts) {
    if (!is_vouched_for(device)) run_due_tests(last, context, device, facts);
    refuse_known_fault(device, facts);
}

ocl::context trusted_context(const ocl::device& device, const device_facts& facts) {
    refuse_known_fault(device, facts);
    ocl::context context(device);
    require_trust(test_stage::basics, context, device, facts);
    return context;
}

void vouch_for(const ocl::device& device) {
    const std::lock_guard lock(the_test_records().mutex);
    the_test_records().vouched_for.insert(device.get());
}

bool is_vouched_for(const ocl::device& device) {
    const std::lock_guard lock(the_test_records().mutex);
    return the_test_records().vouched_for.contains(device.get());
}

bool skipped_its_test(const ocl::device& device, const device_facts& facts) {
    return is_vouched_for(device) &&
           std::ranges::any_of(test_stages, [&](test_stage stage) { return is_test_due(stage, facts); });
}

} // namespace yoke::detail

std::optional<std::string> yoke::ocl::self_test(const device& target) {
    const context own(target);
    const detail::device_facts facts = detail::facts_of(target);
    for (const detail::test_stage stage : detail::test_stages)
        if (std::string fault = detail::new_verdict(stage, own, target, facts); !fault.empty()) return fault;
    return std::nullopt;
}

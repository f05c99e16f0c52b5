/// The stage of the self-test that runs the library's own kernels.
#include "discover/self_test.hpp"
#include "base/fail.hpp"

#include "algorithm/device/algorithm_form.hpp"
#include "algorithm/kernel_checksums.hpp"
#include "base/helper_threads.hpp"
#include "base/log.hpp"
#include "team/worker_state.hpp"
#include "trace/spans.hpp"
#include "yoke/algorithm/reduce.hpp"
#include "yoke/algorithm/scan.hpp"
#include "yoke/algorithm/sort.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace yoke::detail {
namespace {

/// Less than one work-group takes, and then several groups and a ragged end.
constexpr std::array<std::size_t, 2> tested_sizes{100, 70'001};

/// Scattered over all 32 bits.
std::vector<std::uint32_t> tested_words(std::size_t size) {
    std::vector<std::uint32_t> words(size);
    std::uint32_t state = 1;
    for (std::uint32_t& word : words) word = state = state * 1664525 + 1013904223;
    return words;
}

bool sum_is_right(const team& alone, const std::vector<std::uint32_t>& words) {
    std::vector<float> terms(words.size()); // so small that every order of additions is exact
    std::ranges::transform(words, terms.begin(),
                           [](std::uint32_t word) { return static_cast<float>(word >> 25); });
    return yoke::sum(array<float>(alone, terms)) == std::accumulate(terms.begin(), terms.end(), 0.0F);
}

bool scan_is_right(const team& alone, const std::vector<std::uint32_t>& words) {
    std::vector<std::uint32_t> sums(words.size());
    std::partial_sum(words.begin(), words.end(), sums.begin());
    return yoke::inclusive_scan(array<std::uint32_t>(alone, words)).to_vector() == sums;
}

bool sort_is_right(const team& alone, const std::vector<std::uint32_t>& words) {
    array<std::uint32_t> keys(alone, words);
    yoke::sort(keys);
    std::vector<std::uint32_t> sorted = words;
    std::ranges::sort(sorted);
    return keys.to_vector() == sorted;
}

struct algorithm_check {
    const char* name;
    bool (*is_right)(const team& alone, const std::vector<std::uint32_t>& words);
};

constexpr std::array<algorithm_check, 3> algorithm_checks{
    {{"sum", sum_is_right}, {"prefix sum", scan_is_right}, {"sort", sort_is_right}}};

std::string_view tested_changes(const device_facts& facts) {
    const built_in_forms_only as_users_get_them;
    return form_for(facts).kept_changes;
}

std::string fault_in(const algorithm_check& check, const team& alone) {
    const built_in_forms_only as_users_get_them;
    try {
        for (const std::size_t size : tested_sizes)
            if (!check.is_right(alone, tested_words(size)))
                return fmt::format("a {} of {} elements gives a wrong result", check.name, size);
    } catch (const build_error& refusal) {
        // This is not silent: whoever calls that algorithm gets the same error, and the others still work.
        log(log_topic::devices, "the self-test goes without a {}: {}", check.name, refusal.what());
    }
    return {};
}

} // namespace

std::string algorithm_test_text(const device_facts& facts) {
    return fmt::format("{}{}", embedded::kernel_checksums, tested_changes(facts));
}

std::string run_algorithm_test(const ocl::context& context, const ocl::device& device,
                               const device_facts& facts) {
    const trace_span testing(activity::start, "test the algorithms");
    const team alone(worker(std::make_shared<worker_state>(
        0, facts, worker_state::origin{.device = device, .context = context, .is_on_trial = true})));
    std::array<std::string, algorithm_checks.size()> faults;
    const std::exception_ptr failure = failure_of([&] {
        run_side_by_side(faults.size(),
                         [&](std::size_t i) { faults[i] = fault_in(algorithm_checks[i], alone); });
    });
    alone[0].state()->wind_down();
    for (const std::string& fault : faults)
        if (!fault.empty())
            return fault + (tested_changes(facts).empty()
                                ? ""
                                : " with tuned numbers, which 'yoke tune --forget' removes");
    if (failure) std::rethrow_exception(failure);
    return {};
}

} // namespace yoke::detail

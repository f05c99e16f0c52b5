#include "base/fail.hpp"
#include "discover/trust.hpp"
#include "team/registry.hpp"

#include <tuple>

namespace yoke {
namespace {

/// Whether one compiled program, with its limits, serves both.
bool are_twins(const detail::device_facts& a, const detail::device_facts& b) {
    const auto model = [](const detail::device_facts& facts) {
        return std::tie(facts.name, facts.driver_version, facts.extensions, facts.max_work_group,
                        facts.local_memory, facts.max_parameter_size);
    };
    return model(a) == model(b);
}

std::vector<detail::worker_state::origin> origins_on_one_context(const std::vector<ocl::device>& devices) {
    const ocl::context context(devices);
    std::vector<detail::device_facts> facts;
    std::vector<detail::worker_state::origin> origins;
    for (const ocl::device& device : devices) {
        facts.push_back(detail::facts_of(device));
        detail::worker_state::origin next{device, context, ocl::queue(context, device)};
        for (std::size_t earlier = 0; earlier < origins.size(); ++earlier) {
            if (!are_twins(facts[earlier], facts.back())) continue;
            next.kernels = origins[earlier].kernels;
            next.twins.push_back(devices[earlier]);
            origins[earlier].twins.push_back(device);
        }
        origins.push_back(std::move(next));
    }
    return origins;
}

/// Why the self-test keeps `device` out. A context cannot lose a device later, so this waits for the verdict.
std::optional<std::string> fault_of(const ocl::device& device) {
    if (detail::is_vouched_for(device)) return std::nullopt;
    const detail::device_facts facts = detail::facts_of(device);
    if (detail::is_test_due(detail::test_stage::basics, facts))
        detail::run_due_tests(detail::test_stage::basics, ocl::context(device), device, facts);
    return detail::known_fault(facts);
}

/// The workers of `devices`, in that order. They are made once for each set of devices, and kept like
/// built-in ones, so asking again costs nothing and earlier allocations stay valid.
std::vector<worker> sharing_workers(const std::vector<ocl::device>& devices) {
    struct shared_group {
        std::vector<detail::worker_state::origin> unstarted; ///< Left over if a start failed.
        std::map<ocl::device, worker> workers;
    };
    static std::mutex mutex;
    static auto* const groups = new std::map<std::set<ocl::device>, shared_group>;
    const std::lock_guard lock(mutex);
    shared_group& group = (*groups)[{devices.begin(), devices.end()}];
    if (group.workers.empty()) group.unstarted = origins_on_one_context(devices);
    for (; !group.unstarted.empty(); group.unstarted.erase(group.unstarted.begin()))
        group.workers.emplace(group.unstarted.front().device, detail::enrol_worker(group.unstarted.front()));

    std::vector<worker> members;
    members.reserve(devices.size());
    for (const ocl::device& device : devices) members.push_back(group.workers.at(device));
    return members;
}

} // namespace

team team::shared_context(std::string_view selector) {
    const ocl::device_filter has_svm = ocl::filters::svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    const std::vector<ocl::device> named = detail::handles_of(detail::select_devices(selector));
    const ocl::device_filter is_named =
        ocl::filters::where([&](const ocl::device& device) { return std::ranges::count(named, device) > 0; },
                            fmt::format("a match in the selector '{}'", selector));
    const ocl::device_filter is_sound = ocl::filters::where(
        [](const ocl::device& device) { return !fault_of(device); }, "a passed self-test");
    return shared_context(detail::kept_or_fail(has_svm && is_sound, named).front(), is_named && has_svm);
}

team team::shared_context(const ocl::device& preferred, const ocl::device_filter& requirements) {
    if (!preferred) detail::fail<argument_error>("the preferred device of a shared context is null");
    std::vector<ocl::device> candidates = preferred.platform().devices();
    std::erase(candidates, preferred);
    candidates.insert(candidates.begin(), preferred);

    std::vector<ocl::device> kept;
    std::vector<left_out_device> left_out;
    for (const auto& [device, unmet] : requirements.judge(candidates)) {
        const std::optional<std::string> refusal = unmet ? unmet : fault_of(device);
        if (refusal && device == preferred)
            detail::fail<no_device>("the preferred device '{}' does not qualify: {}", device.name(),
                                    *refusal);
        if (refusal)
            left_out.push_back({device.name(), *refusal});
        else
            kept.push_back(device);
    }
    return {sharing_workers(kept), std::move(left_out)};
}

} // namespace yoke

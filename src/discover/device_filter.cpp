#include "yoke/discover/device_filter.hpp"

#include "base/fail.hpp"
#include "base/log.hpp"

namespace yoke::ocl {
namespace {

std::vector<device> devices_in(const std::vector<verdict>& verdicts) {
    std::vector<device> kept;
    for (const verdict& each : verdicts)
        if (!each.refusal) kept.push_back(each.device);
    return kept;
}

} // namespace

device_filter::device_filter() : device_filter("any properties", [](std::vector<verdict>&) {}) {}

device_filter::device_filter(std::string description, rule judge)
    : description_(std::move(description)), rule_(std::move(judge)) {
    if (!rule_) detail::fail<argument_error>("the filter for {} has no rule", description_);
}

std::vector<verdict> device_filter::judge(const std::vector<device>& devices) const {
    std::vector<verdict> verdicts;
    verdicts.reserve(devices.size());
    for (const device& each : devices) verdicts.push_back({each, std::nullopt});
    rule_(verdicts);
    if (verdicts.size() != devices.size())
        detail::fail<argument_error>(
            "the filter for {} gave {} verdicts for {} devices: set refusals instead", description_,
            verdicts.size(), devices.size());
    return verdicts;
}

std::vector<device> device_filter::keep(const std::vector<device>& devices) const {
    return devices_in(judge(devices));
}

device_filter operator&&(const device_filter& first, const device_filter& second) {
    return {first.description_ + " and " + second.description_, [=](std::vector<verdict>& candidates) {
                candidates = first.judge(devices_in(candidates));
                const std::vector<verdict> later = second.judge(devices_in(candidates));
                auto next = later.begin();
                for (verdict& each : candidates)
                    if (!each.refusal) each = *next++;
            }};
}

device_filter operator||(const device_filter& one, const device_filter& other) {
    return {fmt::format("({} or {})", one.description_, other.description_),
            [=](std::vector<verdict>& candidates) {
                const std::vector<verdict> by_one = one.judge(devices_in(candidates));
                const std::vector<verdict> by_other = other.judge(devices_in(candidates));
                for (std::size_t i = 0; i < candidates.size(); ++i)
                    if (by_one[i].refusal && by_other[i].refusal)
                        candidates[i].refusal = *by_one[i].refusal + ", and " + *by_other[i].refusal;
            }};
}

device_filter operator!(const device_filter& unwanted) {
    return {fmt::format("anything but ({})", unwanted.description_), [=](std::vector<verdict>& candidates) {
                candidates = unwanted.judge(devices_in(candidates));
                for (verdict& each : candidates)
                    each.refusal = each.refusal
                                       ? std::nullopt
                                       : std::optional("it is excluded for " + unwanted.description_);
            }};
}

std::vector<device> devices(const device_filter& filter) {
    std::vector<device> all;
    for (const platform& each : platforms()) {
        try {
            for (device& found : each.devices()) all.push_back(std::move(found));
        } catch (const error& failure) {
            detail::log(detail::log_topic::devices, "a platform is skipped: {}", failure.what());
        }
    }
    return filter.keep(all);
}

} // namespace yoke::ocl

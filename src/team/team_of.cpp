/// Teams from OpenCL objects, and OpenCL objects from teams.
#include "base/fail.hpp"
#include "team/registry.hpp"

namespace yoke {
namespace {

std::vector<detail::found_device> every_device_and_alias() {
    return detail::select_devices("all,aliases");
}

template <class Object>
void require_objects(const std::vector<Object>& list, const char* kind) {
    if (list.empty())
        detail::fail<argument_error>("a team needs at least one {}, but the list is empty", kind);
    if (const auto null = std::ranges::find(list, Object()); null != list.end())
        detail::fail<argument_error>("the {} at index {} is null", kind, null - list.begin());
}

/// The team of the workers that `add_members` appends. If that throws, none of them stays adopted.
template <class AddMembers>
team all_or_none(const AddMembers& add_members) {
    std::vector<worker> members;
    try {
        add_members(members);
    } catch (...) {
        for (const worker& member : members)
            if (member.state()->is_lent()) remove(member);
        throw;
    }
    return team(std::move(members));
}

} // namespace

std::vector<ocl::device> detail::handles_of(const std::vector<found_device>& found) {
    std::vector<ocl::device> handles;
    handles.reserve(found.size());
    for (const found_device& each : found) handles.push_back(each.device);
    return handles;
}

std::vector<ocl::device> detail::kept_or_fail(const ocl::device_filter& filter,
                                              const std::vector<ocl::device>& candidates) {
    std::vector<ocl::device> kept;
    std::string reasons;
    for (const auto& [device, refusal] : filter.judge(candidates)) {
        if (refusal)
            reasons += fmt::format("\n  {} ({}): {}", device.name(), device.platform().name(), *refusal);
        else
            kept.push_back(device);
    }
    if (kept.empty()) fail<no_device>("there is no device with {}:{}", filter.description(), reasons);
    return kept;
}

team team::of(const ocl::device_filter& filter) {
    return of(detail::kept_or_fail(filter, detail::handles_of(every_device_and_alias())));
}

team team::of(const std::vector<ocl::platform>& platforms) {
    require_objects(platforms, "platform");
    return of(ocl::filters::where(
        [&](const ocl::device& device) { return std::ranges::count(platforms, device.platform()) > 0; },
        "a place on the given platforms"));
}

team team::of(const std::vector<ocl::device>& devices) {
    require_objects(devices, "device");
    const std::vector<detail::found_device> known = every_device_and_alias();
    return all_or_none([&](std::vector<worker>& members) {
        for (const ocl::device& device : detail::without_aliases(devices)) {
            const auto found = std::ranges::find(known, device, &detail::found_device::device);
            members.push_back(found != known.end()
                                  ? detail::starting_team_of({*found})[0]
                                  : detail::enrol_worker({.device = device, .is_lent = true}));
        }
    });
}

team team::of(const std::vector<ocl::context>& contexts) {
    require_objects(contexts, "context");
    return all_or_none([&](std::vector<worker>& members) {
        for (auto context = contexts.begin(); context != contexts.end(); ++context) {
            if (std::find(contexts.begin(), context, *context) != context) continue;
            for (const ocl::device& device : context->devices())
                members.push_back(
                    detail::enrol_worker({.device = device, .context = *context, .is_lent = true}));
        }
    });
}

std::vector<ocl::device> team::devices() const {
    std::vector<ocl::device> all;
    for (const worker& member : *this) all.push_back(member.device());
    return all;
}

std::vector<ocl::context> team::contexts() const {
    std::vector<ocl::context> distinct;
    for (const worker& member : *this)
        if (ocl::context own = member.context(); std::ranges::count(distinct, own) == 0)
            distinct.push_back(std::move(own));
    return distinct;
}

} // namespace yoke

#include "yoke/ocl/context.hpp"

#include "base/fail.hpp"
#include "ocl/call.hpp"

#include <mutex>

namespace yoke::ocl {
namespace {

using error_listener = std::function<void(std::string_view)>;

platform common_platform(const std::vector<device>& devices) {
    if (devices.empty()) detail::fail<argument_error>("a context needs at least one device");
    platform first = devices.front().platform();
    for (const device& other : devices)
        if (other.platform() != first)
            detail::fail<argument_error>(
                "a context cannot span the platforms '{}' and '{}': a yoke::team can", first.name(),
                other.platform().name());
    return first;
}

std::vector<cl_context_properties> closed_properties(std::vector<cl_context_properties> list,
                                                     const platform& owner) {
    if (list.size() % 2 == 1 && list.back() == 0) list.pop_back();
    if (list.size() % 2 == 1)
        detail::fail<argument_error>("the context property {:#x} has no value", list.back());
    bool names_platform = false;
    for (std::size_t i = 0; i < list.size(); i += 2) names_platform |= list[i] == CL_CONTEXT_PLATFORM;
    if (!names_platform) {
        list.push_back(CL_CONTEXT_PLATFORM);
        list.push_back(reinterpret_cast<cl_context_properties>(owner.get()));
    }
    list.push_back(0);
    return list;
}

void CL_CALLBACK tell_listener(const char* message, const void* details, std::size_t, void* cookie) {
    // Oclgrind passes the cookie in the place of the details.
    const auto* const listener = static_cast<const error_listener*>(cookie ? cookie : details);
    if (listener) detail::call_back(*listener, std::string_view(message ? message : ""));
}

void CL_CALLBACK delete_listener(cl_context, void* listener) {
    delete static_cast<error_listener*>(listener);
}

/// Queues and buffers keep a context alive, so only the driver knows when it ends. Before OpenCL 3.0 it
/// cannot say, and the listener is kept for good.
void keep_for_life_of(const context& owner, error_listener* listener) {
    if (owner.platform().version() >= api_version{3, 0} &&
        clSetContextDestructorCallback(owner.get(), delete_listener, listener) == CL_SUCCESS)
        return;
    static std::mutex mutex;
    static auto* const kept = new std::vector<error_listener*>;
    const std::lock_guard lock(mutex);
    kept->push_back(listener);
}

} // namespace

context::context(const device& only, const context_options& options)
    : context(std::vector<device>{only}, options) {}

context::context(const std::vector<device>& devices, const context_options& options) {
    const auto properties = closed_properties(options.properties, common_platform(devices));
    const detail::raw_handles<cl_device_id> raws(devices);
    auto listener = options.on_error ? std::make_unique<error_listener>(options.on_error) : nullptr;
    cl_int code = CL_SUCCESS;
    *this = take(clCreateContext(properties.data(), raws.size(), raws.data(),
                                 listener ? tell_listener : nullptr, listener.get(), &code));
    if (code != CL_SUCCESS)
        detail::fail_cl(code, "clCreateContext", detail::describe_handle(devices.front().get()));
    if (listener) keep_for_life_of(*this, listener.release());
}

} // namespace yoke::ocl

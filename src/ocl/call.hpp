/// Calling the C API, and turning its codes into exceptions.
#pragma once

#include "ocl/workarounds/driver_lock.hpp"
#include "os/process_exit.hpp"
#include "yoke/ocl/device.hpp"

#include <string>
#include <string_view>
#include <vector>

/// Calls an OpenCL function that returns a status. A failure is reported against the first argument.
#define YOKE_CL_CALL(function, ...) ::yoke::detail::call_cl(#function, function, __VA_ARGS__)
/// Calls an OpenCL function that returns an object, and whose last parameter, left out here, receives the
/// status.
#define YOKE_CL_MAKE(function, ...) ::yoke::detail::make_cl(#function, function, __VA_ARGS__)

/// The answer, as a `T`, of an OpenCL function whose last three parameters, left out here, receive one.
#define YOKE_CL_QUERY(T, function, ...) ::yoke::detail::query_cl<T>(#function, function, __VA_ARGS__)

namespace yoke::detail {

/// An object in a few words, for messages: "the kernel 'blur'". These do not throw `ocl::error`.
std::string describe_handle(cl_platform_id raw);
std::string describe_handle(cl_device_id raw);
std::string describe_handle(cl_context raw);
std::string describe_handle(cl_command_queue raw);
std::string describe_handle(cl_mem raw);
std::string describe_handle(cl_sampler raw);
std::string describe_handle(cl_program raw);
std::string describe_handle(cl_kernel raw);
std::string describe_handle(cl_event raw);

[[noreturn]] void fail_cl(cl_int code, const char* call, std::string_view subject);
[[noreturn]] void fail_cl_during_exit(const char* call);

inline void refuse_during_exit(const char* call) {
    if (exiting()) fail_cl_during_exit(call);
}

/// Makes a call whose status the caller handles itself.
template <class Function, class Raw, class... Arguments>
auto call_driver(Function function, Raw subject, Arguments... arguments) {
    const driver_lock lock(subject);
    return function(subject, arguments...);
}

template <class Function, class Raw, class... Arguments>
void call_cl(const char* call, Function function, Raw subject, Arguments... arguments) {
    refuse_during_exit(call);
    const cl_int code = call_driver(function, subject, arguments...);
    if (code != CL_SUCCESS) fail_cl(code, call, describe_handle(subject));
}

template <class Function, class Raw, class... Arguments>
auto make_cl(const char* call, Function function, Raw subject, Arguments... arguments) {
    refuse_during_exit(call);
    cl_int code = CL_SUCCESS;
    const auto made = call_driver(function, subject, arguments..., &code);
    if (code != CL_SUCCESS) fail_cl(code, call, describe_handle(subject));
    return made;
}

template <class T, class Function, class... Arguments>
T query_cl(const char* call, Function function, Arguments... arguments) {
    return read_info<T>([&](std::size_t size, void* value) {
        std::size_t whole = 0;
        call_cl(call, function, arguments..., size, value, &whole);
        return whole;
    });
}

/// A query whose failure gives an empty value: while one error is being reported, a second would hide it.
template <class T, class Function, class Raw>
T peek(Function function, Raw raw, cl_uint name) {
    return read_info<T>([&](std::size_t size, void* value) {
        std::size_t whole = 0;
        return function(raw, name, size, value, &whole) == CL_SUCCESS ? whole : 0;
    });
}

/// Handles as the C API wants them: a count, and a pointer that is null if there are none.
template <class Raw>
class raw_handles {
public:
    template <class Objects>
    explicit raw_handles(const Objects& objects) {
        raws_.reserve(objects.size());
        for (const auto& object : objects) raws_.push_back(object.get());
    }

    cl_uint size() const { return static_cast<cl_uint>(raws_.size()); }
    const Raw* data() const { return raws_.empty() ? nullptr : raws_.data(); }

private:
    std::vector<Raw> raws_;
};

/// Runs the user's callback for a driver, through whose frames no exception may pass.
template <class Callback, class... Arguments>
void call_back(const Callback& callback, Arguments... arguments) noexcept {
    try {
        callback(arguments...);
    } catch (...) {
        return;
    }
}

} // namespace yoke::detail

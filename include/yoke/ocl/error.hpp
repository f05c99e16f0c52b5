#pragma once

#include "yoke/base/error.hpp"
#include "yoke/ocl/c_api.hpp"

#include <string>
#include <string_view>

namespace yoke::ocl {

/// The name of a status code, such as "CL_INVALID_VALUE", or its number if it has no known name.
YOKE_API std::string code_name(cl_int code);

/// An OpenCL call failed. The message names the call, the code and the object.
class YOKE_API error : public yoke::error {
public:
    /// `call` must be a string literal.
    error(cl_int code, const char* call, const std::string& message)
        : yoke::error(message), code_(code), call_(call) {}

    cl_int code() const noexcept { return code_; }
    std::string_view call() const noexcept { return call_; }

    /// Whether memory ran short, so that freeing some or asking for less may help.
    bool is_out_of_memory() const noexcept;

private:
    cl_int code_;
    const char* call_;
};

/// The device lacks what an optional call needs. The driver was not called: some crash instead of refusing.
class YOKE_API unsupported : public error {
public:
    unsupported(const char* call, const std::string& message) : error(CL_INVALID_OPERATION, call, message) {}
};

} // namespace yoke::ocl

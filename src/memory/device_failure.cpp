#include "memory/device_failure.hpp"

#include "base/fail.hpp"

namespace yoke::detail {

void fail_refused(const device_facts& device, const ocl::error& refusal) {
    if (refusal.is_out_of_memory())
        fail<out_of_memory>("'{}' ran out of memory: {}", device.name, refusal.what());
    fail<launch_error>("'{}' refused work: {}", device.name, refusal.what());
}

void fail_after_acceptance(const device_facts& device, cl_int status) {
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        fail<out_of_memory>("'{}' ran out of memory while it worked: {}", device.name,
                            ocl::code_name(status));
    fail<launch_error>("work failed on '{}' with {}; what it was writing is lost", device.name,
                       ocl::code_name(status));
}

} // namespace yoke::detail

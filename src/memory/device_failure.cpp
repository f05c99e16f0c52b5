#include "memory/device_failure.hpp"

#include "base/fail.hpp"

#include <atomic>

namespace yoke::detail {
namespace {

std::atomic<std::uint64_t> thrown_failure_count = 0;
thread_local std::uint64_t own_last_failure = 0;

} // namespace

std::uint64_t failures_thrown() noexcept {
    return thrown_failure_count.load(std::memory_order_relaxed);
}

std::uint64_t last_failure_of_this_thread() noexcept {
    return own_last_failure;
}

void restore_last_failure_of_this_thread(std::uint64_t before) noexcept {
    own_last_failure = before;
}

void fail_refused(const device_facts& device, const ocl::error& refusal) {
    own_last_failure = ++thrown_failure_count;
    if (refusal.is_out_of_memory())
        fail<out_of_memory>("'{}' ran out of memory: {}", device.name, refusal.what());
    fail<launch_error>("'{}' refused work: {}", device.name, refusal.what());
}

void fail_elsewhere(const std::exception_ptr& failure) {
    own_last_failure = ++thrown_failure_count;
    std::rethrow_exception(failure);
}

void fail_after_acceptance(const device_facts& device, cl_int status) {
    own_last_failure = ++thrown_failure_count;
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        fail<out_of_memory>("'{}' ran out of memory while it worked: {}", device.name,
                            ocl::code_name(status));
    fail<launch_error>("work failed on '{}' with {}; what it was writing is lost", device.name,
                       ocl::code_name(status));
}

} // namespace yoke::detail

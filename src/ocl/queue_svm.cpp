/// The queue's commands on shared virtual memory.
#include "ocl/enqueue.hpp"
#include "ocl/support.hpp"

namespace yoke::ocl {
namespace {

using detail::activity;

template <class Function, class... Arguments>
event enqueue_svm(activity kind, const char* call, Function function, const queue& on, std::size_t bytes,
                  wait_list after, Arguments... arguments) {
    const device target = on.device();
    if (target.svm_capabilities() == 0)
        detail::refuse_call(call, "SVM", detail::describe_handle(target.get()));
    if (bytes == 0) return on.marker(after);
    return detail::enqueue_traced(detail::traced_command(kind, kind == activity::map ? 0 : bytes), call,
                                  function, on, after, arguments...);
}

} // namespace

event queue::svm_copy(const void* from, void* to, std::size_t bytes, wait_list after) const {
    return enqueue_svm(activity::copy, "clEnqueueSVMMemcpy", clEnqueueSVMMemcpy, *this, bytes, after,
                       CL_FALSE, to, from, bytes);
}

event queue::svm_fill(void* to, std::size_t bytes, const void* pattern, std::size_t pattern_bytes,
                      wait_list after) const {
    return enqueue_svm(activity::fill, "clEnqueueSVMMemFill", clEnqueueSVMMemFill, *this, bytes, after, to,
                       pattern, pattern_bytes, bytes);
}

event queue::svm_map(void* memory, std::size_t bytes, cl_map_flags access, wait_list after) const {
    return enqueue_svm(activity::map, "clEnqueueSVMMap", clEnqueueSVMMap, *this, bytes, after, CL_FALSE,
                       access, memory, bytes);
}

event queue::svm_unmap(void* memory, wait_list after) const {
    return enqueue_svm(activity::map, "clEnqueueSVMUnmap", clEnqueueSVMUnmap, *this, memory ? 1 : 0, after,
                       memory);
}

event queue::svm_migrate(const void* memory, std::size_t bytes, cl_mem_migration_flags flags,
                         wait_list after) const {
    constexpr const char* call = "clEnqueueSVMMigrateMem";
    detail::require_version(call, device(), {2, 1});
    return enqueue_svm(activity::map, call, clEnqueueSVMMigrateMem, *this, bytes, after, 1U, &memory, &bytes,
                       flags);
}

} // namespace yoke::ocl

/// The queue's commands on shared virtual memory.
#include "ocl/enqueue.hpp"
#include "ocl/support.hpp"

namespace yoke::ocl {
namespace {

template <class Function, class... Arguments>
event enqueue_svm(const char* call, Function function, const queue& on, std::size_t bytes, wait_list after,
                  Arguments... arguments) {
    const device target = on.device();
    if (target.svm_capabilities() == 0)
        detail::refuse_call(call, "SVM", detail::describe_handle(target.get()));
    return bytes == 0 ? on.marker(after) : detail::enqueue_cl(call, function, on, after, arguments...);
}

} // namespace

event queue::svm_copy(const void* from, void* to, std::size_t bytes, wait_list after) const {
    return enqueue_svm("clEnqueueSVMMemcpy", clEnqueueSVMMemcpy, *this, bytes, after, CL_FALSE, to, from,
                       bytes);
}

event queue::svm_fill(void* to, std::size_t bytes, const void* pattern, std::size_t pattern_bytes,
                      wait_list after) const {
    return enqueue_svm("clEnqueueSVMMemFill", clEnqueueSVMMemFill, *this, bytes, after, to, pattern,
                       pattern_bytes, bytes);
}

event queue::svm_map(void* memory, std::size_t bytes, cl_map_flags access, wait_list after) const {
    return enqueue_svm("clEnqueueSVMMap", clEnqueueSVMMap, *this, bytes, after, CL_FALSE, access, memory,
                       bytes);
}

event queue::svm_unmap(void* memory, wait_list after) const {
    return enqueue_svm("clEnqueueSVMUnmap", clEnqueueSVMUnmap, *this, memory ? 1 : 0, after, memory);
}

event queue::svm_migrate(const void* memory, std::size_t bytes, cl_mem_migration_flags flags,
                         wait_list after) const {
    constexpr const char* call = "clEnqueueSVMMigrateMem";
    detail::require_version(call, device(), {2, 1});
    return enqueue_svm(call, clEnqueueSVMMigrateMem, *this, bytes, after, 1U, &memory, &bytes, flags);
}

} // namespace yoke::ocl

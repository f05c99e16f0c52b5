#include "ocl/svm.hpp"

#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "ocl/call.hpp"
#include "ocl/support.hpp"

namespace yoke::detail {

void* allocate_svm(const ocl::context& owner, std::size_t bytes, cl_bitfield capabilities) {
    require_svm("clSVMAlloc", owner, capabilities);
    for (const ocl::device& device : owner.devices())
        if (const cl_ulong most = device.info<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(); bytes > most)
            fail<out_of_memory>("cannot allocate {} of SVM: {} allows {} at a time", format_bytes(bytes),
                                describe_handle(device.get()), format_bytes(most));

    cl_svm_mem_flags flags = CL_MEM_READ_WRITE;
    if (capabilities & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) flags |= CL_MEM_SVM_FINE_GRAIN_BUFFER;
    if (capabilities & CL_DEVICE_SVM_ATOMICS) flags |= CL_MEM_SVM_ATOMICS;
    void* const memory = clSVMAlloc(owner.get(), flags, bytes, 0);
    if (!memory)
        fail<out_of_memory>("cannot allocate {} of {} in {}: clSVMAlloc refused", format_bytes(bytes),
                            describe_svm(capabilities), describe_handle(owner.get()));
    return memory;
}

void free_svm(const ocl::context& owner, void* memory) noexcept {
    if (!exiting()) clSVMFree(owner.get(), memory);
}

} // namespace yoke::detail

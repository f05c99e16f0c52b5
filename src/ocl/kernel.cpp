#include "yoke/ocl/kernel.hpp"

#include "ocl/call.hpp"
#include "ocl/support.hpp"
#include "ocl/workarounds/arg_descriptions.hpp"
#include "ocl/workarounds/written_names.hpp"

#include <fmt/format.h>

namespace yoke::ocl {
namespace {

template <class T>
T work_group_query(const kernel& function, const device& target, cl_uint name) {
    T value{};
    YOKE_CL_CALL(clGetKernelWorkGroupInfo, function.get(), target.get(), name, sizeof value, &value, nullptr);
    return value;
}

[[noreturn]] void fail_argument(cl_int code, const char* call, const kernel& function, unsigned index) {
    detail::fail_cl(code, call,
                    fmt::format("argument {} of {}", index, detail::describe_handle(function.get())));
}

} // namespace

kernel::kernel(const ocl::program& built, const std::string& name) {
    constexpr const char* call = "clCreateKernel";
    detail::refuse_during_exit(call);
    cl_int code = CL_SUCCESS;
    *this = take(detail::call_driver(clCreateKernel, built.get(), name.c_str(), &code));
    if (code == CL_INVALID_KERNEL_NAME)
        *this = take(detail::call_driver(clCreateKernel, built.get(),
                                         (detail::renaming_prefix + name).c_str(), &code));
    if (code == CL_SUCCESS) return;
    std::string subject = fmt::format("'{}' in {}", name, detail::describe_handle(built.get()));
    if (code == CL_INVALID_KERNEL_NAME)
        subject += fmt::format("; its kernels are '{}'", fmt::join(built.kernel_names(), ";"));
    detail::fail_cl(code, call, subject);
}

std::string kernel::name() const {
    return detail::with_written_names(info<CL_KERNEL_FUNCTION_NAME>(), get());
}

std::optional<arg_info> kernel::arg(unsigned index) const {
    return detail::describe_arg(*this, index);
}

work_group_info kernel::work_group(const device& target) const {
    return {work_group_query<std::size_t>(*this, target, CL_KERNEL_WORK_GROUP_SIZE),
            work_group_query<std::size_t>(*this, target, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
            work_group_query<std::array<std::size_t, 3>>(*this, target, CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
            work_group_query<cl_ulong>(*this, target, CL_KERNEL_LOCAL_MEM_SIZE),
            work_group_query<cl_ulong>(*this, target, CL_KERNEL_PRIVATE_MEM_SIZE)};
}

void kernel::set_arg_bytes(unsigned index, const void* value, std::size_t bytes) const {
    constexpr const char* call = "clSetKernelArg";
    detail::refuse_during_exit(call);
    const cl_int code = detail::call_driver(clSetKernelArg, get(), index, bytes, value);
    if (code != CL_SUCCESS) fail_argument(code, call, *this, index);
}

void kernel::set_svm_arg(unsigned index, const void* pointer) const {
    constexpr const char* call = "clSetKernelArgSVMPointer";
    detail::require_svm(call, context());
    const cl_int code = clSetKernelArgSVMPointer(get(), index, pointer);
    if (code != CL_SUCCESS) fail_argument(code, call, *this, index);
}

void kernel::set_indirect_svm(std::span<const void* const> pointers) const {
    detail::require_svm("clSetKernelExecInfo", context());
    if (pointers.empty()) return; // drivers refuse an empty list, and one that is too long does no harm
    YOKE_CL_CALL(clSetKernelExecInfo, get(), CL_KERNEL_EXEC_INFO_SVM_PTRS, pointers.size_bytes(),
                 pointers.data());
}

} // namespace yoke::ocl

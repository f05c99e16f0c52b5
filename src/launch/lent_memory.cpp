#include "yoke/launch/lent_memory.hpp"

#include "base/fail.hpp"
#include "data/lent_data.hpp"
#include "yoke/launch/image_view.hpp"

namespace yoke::detail {

operand buffer_operand(const ocl::buffer& memory, element_type type, std::optional<std::size_t> count) {
    if (!memory) fail<argument_error>("a kernel's data cannot be a null buffer; pass nullptr itself");
    if (const cl_mem_object_type kind = memory.info<CL_MEM_TYPE>(); kind != CL_MEM_OBJECT_BUFFER) {
        if (kind == CL_MEM_OBJECT_PIPE) fail<argument_error>("run takes no pipes; use ocl::kernel");
        if (type != element_type{scalar_type::opaque, 1} || count)
            fail<argument_error>(
                "a buffer_view needs a buffer, but this cl_mem is an image; pass it by itself");
        return image_operand(ocl::image::retain(memory.get()));
    }
    const std::size_t held = memory.size() / type.size;
    if (count > held)
        fail<argument_error>("a buffer of {} bytes holds {} elements of {}, not {}", memory.size(), held,
                             to_string(type), *count);
    const std::size_t size = count.value_or(held);
    return {{nullptr, size, type}, std::make_shared<lent_data>(lent_data{memory.context(), memory})};
}

operand svm_operand(const svm_request& request) {
    if (request.elements.data == nullptr && request.elements.size > 0)
        fail<argument_error>("an svm_view of {} elements has a null pointer", request.elements.size);
    // The address stays visible, so that the launch finds overlaps as it does in host memory.
    return {request.elements,
            std::make_shared<lent_data>(lent_data{request.context, {}, request.kind, request.indirect})};
}

} // namespace yoke::detail

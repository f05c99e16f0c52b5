/// Making buffers, and the queries that serve images too.
#include "memory/transfer_tuning.hpp"
#include "platform/memory.hpp"
#include "platform/team_device.hpp"

namespace yoke::detail::icd {
namespace {

cl_mem create_buffer_with(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                          std::size_t size, void* host) {
    const auto made = std::make_shared<memory_object>();
    made->context = context_object::from(context).shared_from_this();
    made->properties = memory_properties(properties);
    made->take_flags(flags, host);
    team_device::get().sizes.require_room_for(size);
    made->size = size;
    made->home = std::make_shared<buffer_home>(size, made->host_pointer, made->flags);
    if ((flags & CL_MEM_COPY_HOST_PTR) != 0)
        work_with_no_queue([&] {
            const auto* const first = static_cast<const std::byte*>(host);
            if (size <= transfer_tuning::most_unstaged_upload)
                made->home->write_soon(first, {0, size}); // which waits for no kernel
            else
                made->write(first, one_row(size, 0, 0));
        });
    return made->hand_out();
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host) {
    return create_buffer_with(context, nullptr, flags, size, host);
}

cl_mem create_sub_buffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void* details) {
    memory_object& whole = memory_object::from(buffer);
    require(!whole.image && !whole.parent, CL_INVALID_MEM_OBJECT);
    const auto made = std::make_shared<memory_object>();
    made->context = whole.context;
    made->parent = whole.shared_from_this();
    made->home = whole.home;
    made->take_flags(flags, nullptr);
    require(type == CL_BUFFER_CREATE_TYPE_REGION && details != nullptr, CL_INVALID_VALUE);
    const auto [origin, size] = *static_cast<const cl_buffer_region*>(details);
    require(size > 0, CL_INVALID_BUFFER_SIZE);
    made->offset = whole.bytes_at(origin, size).begin;
    require(origin % team_device::get().lead->facts().alignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    made->size = size;
    if (made->host_pointer != nullptr) made->host_pointer += origin;
    return made->hand_out();
}

answer memory_info(cl_mem handle, cl_mem_info name) {
    memory_object& memory = memory_object::from(handle);
    switch (name) {
    case CL_MEM_TYPE:
        return memory.image ? memory.image->description.image_type : cl_mem_object_type{CL_MEM_OBJECT_BUFFER};
    case CL_MEM_FLAGS:
        return memory.flags;
    case CL_MEM_SIZE:
        return memory.size;
    case CL_MEM_HOST_PTR:
        return memory.host_pointer;
    case CL_MEM_MAP_COUNT: {
        const std::lock_guard lock(memory.maps_mutex);
        return static_cast<cl_uint>(memory.maps.size());
    }
    case CL_MEM_REFERENCE_COUNT:
        return memory.references();
    case CL_MEM_CONTEXT:
        return memory.context->handle();
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return memory.parent ? memory.parent->handle() : nullptr;
    case CL_MEM_OFFSET:
        return memory.image ? 0 : memory.offset;
    case CL_MEM_USES_SVM_POINTER:
        return cl_bool{CL_FALSE};
    case CL_MEM_PROPERTIES:
        return memory.properties;
    default:
        throw refusal{CL_INVALID_VALUE};
    }
}

void add_memory_destructor(cl_mem memory, destructor_callbacks<cl_mem>::function call, void* data) {
    memory_object::from(memory).at_end.add(call, data);
}

} // namespace

void add_buffer_calls(cl_icd_dispatch& table) {
    table.clCreateBuffer = c_call<create_buffer>;
    table.clCreateBufferWithProperties = c_call<create_buffer_with>;
    table.clCreateSubBuffer = c_call<create_sub_buffer>;
    table.clRetainMemObject = c_call<memory_object::retain>;
    table.clReleaseMemObject = c_call<memory_object::release>;
    table.clGetMemObjectInfo = c_call<memory_info>;
    table.clSetMemObjectDestructorCallback = c_call<add_memory_destructor>;
}

} // namespace yoke::detail::icd

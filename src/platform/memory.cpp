#include "platform/memory.hpp"

#include "yoke/base/error.hpp"

#include <bit>
#include <cassert>

namespace yoke::detail::icd {
namespace {

constexpr cl_mem_flags kernel_access_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags host_access_flags =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags host_pointer_flags =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

std::shared_ptr<memory_object> used_by(const command_request& request, memory_object& memory) {
    require(memory.context == request.queue.context, CL_INVALID_CONTEXT);
    assert(request.gates[1] == nullptr);
    request.gates[request.gates[0] == nullptr ? 0 : 1] = &memory.home->gate;
    return memory.shared_from_this();
}

} // namespace

std::vector<cl_mem_properties> memory_properties(const cl_mem_properties* given) {
    require(given == nullptr || *given == 0, CL_INVALID_PROPERTY);
    return property_list(given, CL_INVALID_PROPERTY);
}

void check_memory_flags(cl_mem_flags flags) {
    require((flags & ~(kernel_access_flags | host_access_flags | host_pointer_flags)) == 0 &&
                std::popcount(flags & kernel_access_flags) <= 1 &&
                std::popcount(flags & host_access_flags) <= 1 &&
                ((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & host_pointer_flags) == CL_MEM_USE_HOST_PTR),
            CL_INVALID_VALUE);
}

cl_map_flags map_access(cl_map_flags given) {
    require(given <= CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE);
    return given != 0 ? given : CL_MAP_READ | CL_MAP_WRITE;
}

std::shared_ptr<memory_object> memory_object::buffer_for(const command_request& request, cl_mem handle) {
    memory_object& memory = from(handle);
    require(!memory.image, CL_INVALID_MEM_OBJECT);
    return used_by(request, memory);
}

std::shared_ptr<memory_object> memory_object::image_for(const command_request& request, cl_mem handle) {
    memory_object& memory = from(handle);
    require(memory.image.has_value(), CL_INVALID_MEM_OBJECT);
    return used_by(request, memory);
}

void memory_object::take_flags(cl_mem_flags given, void* host) {
    check_memory_flags(given);
    flags = given;
    if (!parent) {
        require((host != nullptr) == ((given & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0),
                CL_INVALID_HOST_PTR);
        if (given == 0) flags = CL_MEM_READ_WRITE;
        if ((given & CL_MEM_USE_HOST_PTR) != 0) host_pointer = static_cast<std::byte*>(host);
        return;
    }
    require((given & host_pointer_flags) == 0, CL_INVALID_VALUE);
    require(host == nullptr, CL_INVALID_HOST_PTR);
    for (const cl_mem_flags group : {kernel_access_flags, host_access_flags, host_pointer_flags}) {
        const cl_mem_flags inherited = parent->flags & group;
        const cl_mem_flags own = given & group;
        require(own == 0 || inherited == 0 || own == inherited || inherited == CL_MEM_READ_WRITE ||
                    own == CL_MEM_HOST_NO_ACCESS,
                CL_INVALID_VALUE);
        if (own == 0) flags |= inherited;
    }
    host_pointer = parent->host_pointer;
}

void memory_object::require_host_access(cl_map_flags access) const {
    const cl_mem_flags forbidding = CL_MEM_HOST_NO_ACCESS |
                                    ((access & CL_MAP_READ) != 0 ? CL_MEM_HOST_WRITE_ONLY : 0) |
                                    (access > CL_MAP_READ ? CL_MEM_HOST_READ_ONLY : 0);
    require((flags & forbidding) == 0, CL_INVALID_OPERATION);
}

index_range memory_object::bytes_at(std::size_t first, std::size_t count) const {
    require(first <= size && count <= size - first, CL_INVALID_VALUE);
    return {offset + first, offset + first + count};
}

void memory_object::read(const rectangle& rows, void* host) const {
    home->gate.pass([&] { home->read(rows, static_cast<std::byte*>(host)); });
}

void memory_object::write(const void* host, const rectangle& rows) const {
    const auto move = [&] { home->write(static_cast<const std::byte*>(host), rows); };
    if (rows.length == home->size() && home->begin_untried_on_lead()) {
        try {
            return home->gate.pass(move);
        } catch (const out_of_memory&) {
            home->leave_untried_home();
        }
    }
    home->find_first_home();
    home->gate.pass(move);
}

void* memory_object::submit_map(const command_request& request, cl_command_type type, cl_bool blocks,
                                void* pointer, std::function<void()> map,
                                std::function<void(memory_object&)> unmap) {
    request.submit(type, command_manner::on_host, std::move(map), blocks);
    const std::lock_guard lock(maps_mutex);
    maps.emplace(pointer, std::move(unmap));
    return pointer;
}

void* memory_object::submit_map_of_bytes(const command_request& request, cl_command_type type, cl_bool blocks,
                                         cl_map_flags access, index_range bytes) {
    const cl_map_flags wanted = map_access(access);
    if (access != 0) require_host_access(wanted);
    const auto mapped = std::make_shared<const index_range>(bytes);
    std::function<void(memory_object&)> unmap;
    if (wanted != CL_MAP_READ)
        unmap = [mapped](memory_object& memory) {
            memory.home->gate.pass([&] { memory.home->unmap(mapped); });
        };
    return submit_map(
        request, type, blocks, home->mapped_bytes() + bytes.begin,
        [memory = shared_from_this(), mapped, wanted] {
            memory->home->gate.pass([&] { memory->home->map(mapped, wanted); });
        },
        std::move(unmap));
}

} // namespace yoke::detail::icd

#include "memory/host_buffer.hpp"
#include <cassert>

#include "base/index_range.hpp"

#include <list>
#include <mutex>

namespace yoke::detail {
namespace {

struct leased_buffer {
    host_buffer made;
    index_range addresses;
    cl_context context = nullptr;
    host_access access = host_access::read;
    std::size_t holders = 0;
};

/// There are only as many as the chunks in flight have arguments.
struct lease_list {
    std::mutex mutex;
    std::list<leased_buffer> buffers;
};

lease_list& host_buffer_leases() {
    static auto* const leases = new lease_list; // never destroyed: a launch may outlast static objects
    return *leases;
}

} // namespace

std::shared_ptr<const host_buffer> lease_host_buffer(const ocl::context& context, std::span<std::byte> bytes,
                                                     host_access access) {
    const auto start = reinterpret_cast<std::uintptr_t>(bytes.data());
    const index_range wanted{start, start + bytes.size()};
    lease_list& leases = host_buffer_leases();
    std::unique_lock lock(leases.mutex);
    auto found = std::ranges::find_if(leases.buffers, [&](const leased_buffer& each) {
        return !intersection(each.addresses, wanted).empty();
    });
    if (found == leases.buffers.end()) {
        const cl_mem_flags flags = access == host_access::read ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
        ocl::buffer fresh(context, bytes.size(), flags | CL_MEM_USE_HOST_PTR, bytes.data());
        found = leases.buffers.insert(found, {{std::move(fresh), bytes}, wanted, context.get(), access});
    } else if (access == host_access::write || found->access == host_access::write ||
               found->context != context.get() || !covers(found->addresses, wanted)) {
        return nullptr;
    }
    ++found->holders;
    assert(covers(found->addresses, wanted));
    assert(found->holders == 1 || found->access == host_access::read);
    lock.unlock();
    return {&found->made, [&leases, found](const host_buffer*) {
                const std::lock_guard ending(leases.mutex);
                if (--found->holders == 0) leases.buffers.erase(found);
            }};
}

} // namespace yoke::detail

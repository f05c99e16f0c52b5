#include "launch/lent_operands.hpp"

#include "base/fail.hpp"
#include "data/svm_block.hpp"
#include "launch/launch_job.hpp"

namespace yoke::detail {
namespace {

ocl::queue spare_queue(const ocl::context& context) {
    return {context, context.device_at(0)};
}

} // namespace

operand buffer_operand(const ocl::buffer& memory, element_type type, std::optional<std::size_t> count) {
    if (!memory) fail<argument_error>("a kernel's data cannot be a null buffer; pass nullptr itself");
    if (memory.info<CL_MEM_TYPE>() != CL_MEM_OBJECT_BUFFER)
        fail<argument_error>("run takes buffers, but this cl_mem is an image or a pipe; use ocl::kernel");
    const std::size_t held = memory.size() / type.size;
    if (count > held)
        fail<argument_error>("a buffer of {} bytes holds {} elements of {}, not {}", memory.size(), held,
                             to_string(type), *count);
    const std::size_t size = count.value_or(held);
    return {{nullptr, size, type}, std::make_shared<lent_buffer>(memory, size * type.size)};
}

operand svm_operand(const svm_request& request) {
    if (request.elements.data == nullptr && request.elements.size > 0)
        fail<argument_error>("an svm_view of {} elements has a null pointer", request.elements.size);
    // The address stays visible, so that the launch finds overlaps as it does in host memory.
    return {request.elements, std::make_shared<lent_svm>(request)};
}

std::optional<std::string> lent_operand::unreachable_from(worker_state& worker) const {
    if (worker.context() == context_) return std::nullopt;
    return fmt::format("belongs to another context than worker {} ('{}'); run it on a worker that adopted or "
                       "shares that context",
                       worker.id(), worker.facts().name);
}

bool lent_buffer::overlaps(const lent_buffer& other) const {
    const auto place_of = [](const lent_buffer& each) {
        const cl_mem parent = each.memory_.info<CL_MEM_ASSOCIATED_MEMOBJECT>();
        const std::size_t offset = parent != nullptr ? each.memory_.info<CL_MEM_OFFSET>() : 0;
        return std::pair(parent != nullptr ? parent : each.memory_.get(),
                         index_range{offset, offset + each.bytes_});
    };
    const auto [whole, bytes] = place_of(*this);
    const auto [other_whole, other_bytes] = place_of(other);
    return whole == other_whole && !intersection(bytes, other_bytes).empty();
}

std::optional<std::string> lent_buffer::why_not_split(const argument_request& use) const {
    if (!is_written(use)) return std::nullopt;
    return "is a cl_mem, which only one command at a time may write";
}

void lent_buffer::bind(worker_state& /*worker*/, const ocl::kernel& function, unsigned index) const {
    function.set_arg(index, memory_);
}

void lent_buffer::copy_to_host(std::byte* destination) const {
    if (bytes_ == 0) return;
    const ocl::queue queue = spare_queue(context());
    const ocl::buffer readable(context(), bytes_); // the application's may be closed to the host
    queue.read(readable, 0, bytes_, destination, queue.copy(memory_, 0, readable, 0, bytes_)).wait();
}

std::optional<std::string> lent_svm::unreachable_from(worker_state& worker) const {
    if (auto elsewhere = lent_operand::unreachable_from(worker)) return elsewhere;
    if (has_svm(yoke::worker(worker.shared_from_this()), request_.kind)) return std::nullopt;
    return fmt::format("is shared virtual memory of a kind that '{}' does not have", worker.facts().name);
}

std::optional<std::string> lent_svm::why_not_split(const argument_request& use) const {
    if (use.role == argument_role::accumulate) return "is shared virtual memory, which is added to in place";
    if (!is_written(use) || request_.kind != svm_kind::coarse) return std::nullopt;
    return "is or reaches coarse-grained SVM, which only one command at a time may write";
}

void lent_svm::bind(worker_state& worker, const ocl::kernel& function, unsigned index) const {
    function.set_svm_arg(index, request_.elements.data);
    // NVIDIA's driver also remembers a plain SVM argument, and refuses a later launch once that is freed.
    if (request_.indirect.empty() && worker.facts().nvidia_compute_capability == 0) return;
    const std::lock_guard lock(mutex_);
    told_of_pointers_.insert(&worker);
    if (!request_.indirect.empty()) function.set_indirect_svm(request_.indirect);
}

void lent_svm::forget_pointers(const kernel& code, unsigned rank) const {
    std::unique_lock lock(mutex_);
    const std::set<worker_state*> told = std::exchange(told_of_pointers_, {});
    lock.unlock(); // `bind` takes the two mutexes in the other order
    for (worker_state* const worker : told) {
        const build_claim<loaded_kernel> claim = worker->user_kernel(code, rank, build_thread::this_one);
        loaded_kernel& function = claim.slot->get();
        const std::lock_guard launching(function.mutex);
        function.make_handle(code, rank, worker->device());
    }
}

void lent_svm::copy_to_host(std::byte* destination) const {
    const untyped_span& elements = request_.elements;
    spare_queue(context()).svm_copy(elements.data, destination, elements.size * elements.type.size).wait();
}

} // namespace yoke::detail

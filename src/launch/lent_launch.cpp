#include "launch/lent_launch.hpp"

#include "base/fail.hpp"
#include "base/log.hpp"

namespace yoke::detail {
namespace {

template <class Operand>
const Operand* operand_as(const argument_request& use) {
    return dynamic_cast<const Operand*>(use.data.on_device.get());
}

bool is_on_context(const worker& member, const ocl::context& context) {
    const worker_pin pin(member);
    return pin->has_started() && pin->context() == context;
}

} // namespace

lent_launch::lent_launch(const launch_job& asked) : asked_(asked) {
    for (std::size_t i = 0; i < asked.arguments.size(); ++i) {
        if (const auto* const memory = operand_as<lent_buffer>(asked[i])) {
            check_buffer(i, *memory);
            wait_for_queues_on(memory->context());
        } else if (const auto* const view = operand_as<lent_svm>(asked[i])) {
            add_view(i, view->request());
        } else if (is_host_data(asked[i])) {
            add_if_svm(i);
        }
    }
    if (!requests_.empty()) settle();
}

lent_launch::~lent_launch() {
    try {
        end();
    } catch (const std::exception& failure) {
        log(log_topic::memory, "a failed launch could not give back its SVM: {}", failure.what());
    }
}

void lent_launch::end() {
    if (pointer_setter_) pointer_setter_->forget_pointers(*launched_, asked_.items.rank);
    for (svm_claim& claim : claims_) claim.end();
}

void lent_launch::check_buffer(std::size_t index, const lent_buffer& memory) const {
    const argument_request& use = asked_[index];
    if (is_written(use) && (memory.flags() & CL_MEM_READ_ONLY) != 0)
        refuse(index, "is written, but its buffer is CL_MEM_READ_ONLY");
    if (use.role != argument_role::out && (memory.flags() & CL_MEM_WRITE_ONLY) != 0)
        refuse(index, "is read, but its buffer is CL_MEM_WRITE_ONLY");
    for (std::size_t other = 0; is_written(use) && other < asked_.arguments.size(); ++other) {
        const auto* const rival = operand_as<lent_buffer>(asked_[other]);
        if (other != index && rival != nullptr && memory.overlaps(*rival))
            refuse(index, fmt::format("is written, but its buffer overlaps that of argument {}; pass a copy",
                                      other + 1));
    }
}

void lent_launch::add_if_svm(std::size_t index) {
    const untyped_span& elements = asked_[index].data.elements;
    const std::shared_ptr<svm_block> block = svm_block::holding(elements.data);
    if (!block) return;
    if (std::ranges::any_of(asked_.workers,
                            [&](const worker& each) { return is_on_context(each, block->context()); }))
        return add_view(index, {elements, {}});
    check_fit(index, *block);
    claims_.emplace_back(block, svm_block::user::host); // to other contexts it is host memory
}

void lent_launch::add_view(std::size_t index, svm_request request) {
    if (const std::shared_ptr<svm_block> block = svm_block::holding(request.elements.data)) {
        check_fit(index, *block);
        request.context = block->context();
        request.kind = block->kind();
        claims_.emplace_back(block, svm_block::user::launch);
    } else if (!request.context) {
        refuse(index, "is not in memory from svm_buffer or svm_allocator; give its svm_view a context");
    }
    wait_for_queues_on(request.context);
    for (const void* const pointer : std::exchange(request.indirect, {}))
        add_indirect(index, request, pointer);
    requests_.emplace(index, std::move(request));
}

void lent_launch::add_indirect(std::size_t index, svm_request& from, const void* pointer) {
    if (pointer == nullptr) return;
    if (asked_.items.verify_tolerance)
        refuse(index, "comes with indirect pointers, which verify cannot follow; leave verify out");
    const std::shared_ptr<svm_block> block = svm_block::holding(pointer);
    if (block && block->context() != from.context)
        refuse(index, "reaches shared virtual memory of another context");
    if (block) claims_.emplace_back(block, svm_block::user::launch);
    const svm_kind kind = block ? block->kind() : from.kind; // nothing else is known of the application's
    if (kind == svm_kind::coarse) from.kind = kind;
    if (kind != svm_kind::system) indirect_.push_back(pointer); // a driver lists only what it allocated
}

void lent_launch::check_fit(std::size_t index, const svm_block& block) const {
    const auto offset = static_cast<std::size_t>(host_bytes_of(asked_[index]) - block.data());
    if (bytes_of(asked_[index]) > block.size() - offset)
        refuse(index, fmt::format("has {} bytes from byte {} of an SVM allocation that has only {}",
                                  bytes_of(asked_[index]), offset, block.size()));
}

void lent_launch::settle() {
    pins_ = std::vector<worker_pin>(asked_.workers.begin(), asked_.workers.end());
    settled_.assign(asked_.arguments.begin(), asked_.arguments.end());
    for (auto& [index, request] : requests_) {
        request.indirect = std::exchange(indirect_, {});
        argument_request use = asked_[index];
        auto memory = std::make_shared<lent_svm>(request);
        if (!pointer_setter_) pointer_setter_ = memory;
        use.data.on_device = std::move(memory);
        settled_[index] = argument(std::move(use));
    }
}

/// The application may have filled the memory through one worker's queue, while another runs the launch.
void lent_launch::wait_for_queues_on(const ocl::context& context) const {
    if (asked_.workers.size() == 1 && !asked_.items.verify_tolerance) return; // its first chunk waits
    for (const worker& member : asked_.workers)
        if (is_on_context(member, context)) worker_pin(member)->stream().wait_for_queue();
}

void lent_launch::refuse(std::size_t index, std::string_view problem) const {
    fail<argument_error>("{}: {}, argument {} {}", asked_.code.source_name(), asked_.code.name(), index + 1,
                         problem);
}

} // namespace yoke::detail

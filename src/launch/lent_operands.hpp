/// Data of a launch that lies in the application's buffers or in shared virtual memory.
#pragma once

#include "launch/device_operand.hpp"
#include "yoke/launch/lent_memory.hpp"

namespace yoke::detail {

/// What the two kinds share: they belong to one context, and OpenCL limits who may write them at once.
class lent_operand : public device_operand {
public:
    explicit lent_operand(ocl::context context) : context_(std::move(context)) {}

    const ocl::context& context() const { return context_; }
    std::optional<std::string> unreachable_from(worker_state& worker) const override;

private:
    ocl::context context_;
};

class lent_buffer final : public lent_operand {
public:
    lent_buffer(const ocl::buffer& memory, std::size_t bytes)
        : lent_operand(memory.context()), memory_(memory), bytes_(bytes) {}

    bool overlaps(const lent_buffer& other) const;
    cl_mem_flags flags() const { return memory_.info<CL_MEM_FLAGS>(); }

    std::optional<std::string> why_not_split(const argument_request& use) const override;
    void bind(worker_state& worker, const ocl::kernel& function, unsigned index) const override;
    void copy_to_host(std::byte* destination) const override;

private:
    ocl::buffer memory_;
    std::size_t bytes_;
};

class lent_svm final : public lent_operand {
public:
    explicit lent_svm(svm_request request) : lent_operand(request.context), request_(std::move(request)) {}

    const svm_request& request() const { return request_; }

    /// Gives each worker whose driver keeps SVM pointers a fresh handle of `code`. OpenCL 2 has no way to
    /// take them back, and the next launch may come after they are freed.
    void forget_pointers(const kernel& code, unsigned rank) const;

    std::optional<std::string> unreachable_from(worker_state& worker) const override;
    std::optional<std::string> why_not_split(const argument_request& use) const override;
    void bind(worker_state& worker, const ocl::kernel& function, unsigned index) const override;
    void copy_to_host(std::byte* destination) const override;

private:
    svm_request request_;

    mutable std::mutex mutex_;
    mutable std::set<worker_state*> told_of_pointers_;
};

} // namespace yoke::detail

#pragma once

#include "data/svm_block.hpp"
#include "launch/launch_job.hpp"
#include "launch/lent_operands.hpp"

#include <map>

namespace yoke::detail {

/// For the length of one launch, readies the arguments that lie in the application's buffers or in shared
/// virtual memory: checks them, waits for the queues that may be using them, and maps or unmaps what is
/// coarse. For other arguments it costs nothing.
class lent_launch {
public:
    /// Throws `argument_error` for memory that cannot be used as it is declared.
    explicit lent_launch(const launch_job& asked);
    lent_launch(const lent_launch&) = delete;
    lent_launch& operator=(const lent_launch&) = delete;
    ~lent_launch();

    /// The launch's arguments, where each that lies in SVM has become a device operand.
    std::span<const argument> arguments() const { return settled_.empty() ? asked_.arguments : settled_; }

    /// Names the kernel that gets the arguments, if it is another form of the one that was asked for.
    void will_launch(const kernel& code) { launched_ = &code; }

    /// Whether `end` must wait until the launch has ended.
    bool holds_svm() const { return !requests_.empty() || !claims_.empty(); }

    /// Gives the memory back to the host. Unlike the destructor, it throws if that fails.
    void end();

private:
    void check_buffer(std::size_t index, const lent_buffer& memory) const;
    void add_if_svm(std::size_t index);
    void add_view(std::size_t index, svm_request request);
    void add_indirect(std::size_t index, svm_request& from, const void* pointer);
    void check_fit(std::size_t index, const svm_block& block) const;
    void settle();
    void wait_for_queues_on(const ocl::context& context) const;
    [[noreturn]] void refuse(std::size_t index, std::string_view problem) const;

    launch_job asked_;
    const kernel* launched_ = &asked_.code;
    std::vector<worker_pin> pins_;
    std::map<std::size_t, svm_request> requests_; ///< by argument
    std::vector<const void*> indirect_;
    std::vector<svm_claim> claims_;
    std::vector<argument> settled_;
    std::shared_ptr<lent_svm>
        pointer_setter_; ///< A kernel has one list of indirect pointers, which this one sets.
};

} // namespace yoke::detail

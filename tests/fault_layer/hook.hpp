/// What the layer does around every call, worked out from the call's name and parameter types.
#pragma once

#include "fault_layer/state.hpp"

#include <optional>

namespace yoke::test::faults {

/// The driver's calls, with the changes that the install functions make.
extern cl_icd_dispatch shaped;

template <class T>
inline constexpr handle kind_of = std::is_same_v<T, cl_context>         ? handle::context
                                  : std::is_same_v<T, cl_command_queue> ? handle::queue
                                  : std::is_same_v<T, cl_mem>           ? handle::memory
                                  : std::is_same_v<T, cl_sampler>       ? handle::sampler
                                  : std::is_same_v<T, cl_program>       ? handle::program
                                  : std::is_same_v<T, cl_kernel>        ? handle::kernel
                                  : std::is_same_v<T, cl_event>         ? handle::event
                                                                        : handle::any;

/// The arguments of one call that matter to the layer, gathered by their types.
struct call_arguments {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    cl_command_queue queue = nullptr;
    const void* object = nullptr; ///< The first context, queue, buffer and so on.
    handle kind = handle::any;    ///< Its kind.
    std::vector<cl_mem> buffers;
    std::vector<cl_uint> numbers; ///< Counts and flags such as `blocking`, in their order.
    const cl_event* wait_list = nullptr;
    cl_uint wait_count = 0;
    cl_event* event = nullptr;
    cl_int* status = nullptr;

    void see(cl_platform_id value) { platform = value; }
    void see(cl_device_id value) { device = value; }
    void see(const cl_device_id* values) { device = values == nullptr ? nullptr : *values; }
    void see(cl_uint value) { numbers.push_back(value); }
    void see(cl_event* value) { event = value; }
    void see(cl_int* value) { status = value; }
    void see(const cl_event* values) {
        wait_list = values;
        wait_count = numbers.back();
    }
    template <class T>
    void see([[maybe_unused]] T value) {
        if constexpr (std::is_same_v<T, cl_command_queue>) queue = value;
        if constexpr (std::is_same_v<T, cl_mem>) buffers.push_back(value);
        if constexpr (kind_of<T> != handle::any) {
            if (object != nullptr) return;
            object = value;
            kind = kind_of<T>;
        }
    }
};

/// One call on its way through the layer.
class passing_call {
public:
    passing_call(std::string_view name, call_arguments arguments);

    /// The call's result if the driver is not to see it; nothing otherwise.
    std::optional<cl_int> intercept();

    /// Records what the driver's successful call made. `made` is the handle that it returned, if any.
    void succeeded(const void* made, handle kind) const;

private:
    bool blocks() const;

    std::string_view name_;
    call_arguments arguments_;
    cl_int command_failure_ = CL_SUCCESS;
};

template <auto Entry>
struct hook;

template <class Result, class... Parameters, Result (*cl_icd_dispatch::*Entry)(Parameters...)>
struct hook<Entry> {
    static inline std::string_view name;

    static Result call(Parameters... values) {
        call_arguments arguments;
        (arguments.see(values), ...);
        passing_call passing(name, arguments);
        const std::optional<cl_int> result = passing.intercept();
        if constexpr (std::is_same_v<Result, cl_int>) {
            if (result) return *result;
            const cl_int status = (shaped.*Entry)(values...);
            if (status == CL_SUCCESS) passing.succeeded(nullptr, handle::any);
            return status;
        } else {
            if (result && arguments.status != nullptr) *arguments.status = *result;
            const Result made = result ? nullptr : (shaped.*Entry)(values...);
            if (made != nullptr)
                passing.succeeded(made, name == "clSVMAlloc" ? handle::svm : kind_of<Result>);
            return made;
        }
    }
};

} // namespace yoke::test::faults

#pragma once

#include "data/storage.hpp"
#include "launch/kernel_call.hpp"
#include "launch/launch_receipt.hpp"

namespace yoke::detail {

/// Adds the numbers at `addends` to those of `totals`, which has as many. Integers wrap around, as on a
/// device.
YOKE_API void add_numbers(const untyped_span& totals, const std::byte* addends);

/// The copies of a launch's `accumulate` arguments that each worker adds to. Not for two threads at once.
class private_sums {
public:
    explicit private_sums(const launch_job& job) : job_(job) {}

    /// Launches as `call.launch` does on the stream, with the worker's copies, which begin as zeros.
    ticket launch(const kernel_call& call, index_range layers, std::span<bound_buffer> buffers,
                  std::vector<ticket> inputs);

    /// Adds all copies to their data. For data on devices that is only queued, and joins the receipt.
    void add_to_data(launch_receipt& receipt);

private:
    struct copy {
        std::size_t index;
        std::shared_ptr<storage> numbers;
    };

    array_part& copy_for(const kernel_call& call, std::size_t index);

    const launch_job& job_;
    std::vector<copy> copies_;
};

} // namespace yoke::detail

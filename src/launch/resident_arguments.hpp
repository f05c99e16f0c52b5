#pragma once

#include "launch/dispatcher.hpp"
#include "launch/resident_array.hpp"

namespace yoke::detail {

/// The arguments of one launch, with each `yoke::array` made ready for it.
class resident_arguments {
public:
    /// Throws `argument_error` if an array is on another team than `workers`.
    resident_arguments(const team& workers, std::span<const argument> given);

    /// What the launch is to use.
    std::span<const argument> arguments() const { return replaced_.empty() ? given_ : replaced_; }

    /// The array beside whose parts a split launch runs: the first split output, or else the first split
    /// input. Null if there is none.
    const storage* leader() const { return leader_ != nullptr ? leader_->data->values() : nullptr; }

    /// Cuts the launch as the team's weights say, or else where the leader's parts end, and further wherever
    /// a chunk would not fit a buffer. Only workers with a `ready` kernel get a share. There must be a
    /// leader.
    fixed_shares shares(const launch_job& job, const launch_shape& shape,
                        std::span<const kernel_on_device> ready) const;

    /// Moves what the `shares` need, which may be none. Throws `argument_error` for wrong declarations.
    void prepare(const launch_job& job, const launch_shape& shape, const fixed_shares& shares,
                 kernel_on_device first);

    /// After a launch that succeeded: leaves its results in the arrays.
    void finish();

private:
    struct resident {
        std::size_t index;
        std::shared_ptr<resident_array> data;
    };
    /// An array that is accumulated into. The workers' sums meet on the host anyway.
    struct host_sum {
        std::size_t index;
        std::vector<std::byte> bytes;
    };

    void take(const team& workers, argument_request& use);
    void refuse_aliases(const launch_job& job, std::span<const parameter> parameters) const;
    index_range with_margins(const argument_request& use, const launch_shape& shape,
                             index_range layers) const;
    bool fits(const launch_job& job, const launch_shape& shape, const device_facts& device,
              index_range layers) const;

    std::span<const argument> given_;
    std::vector<argument> replaced_;
    std::vector<resident> residents_;
    std::vector<host_sum> sums_;
    const resident* leader_ = nullptr;

    /// The widest halo of an input. Outputs get margins for it, as they are likely to be that input next
    /// time.
    std::size_t rows_before_ = 0;
    std::size_t rows_after_ = 0;
};

} // namespace yoke::detail

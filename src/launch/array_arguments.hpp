#pragma once

#include "launch/array_shares.hpp"

namespace yoke::detail {

/// The arguments of one launch, with each `yoke::array` made ready for it. An output that has to be copied or
/// laid out anew takes the place of the user's only in `finish`.
class array_arguments {
public:
    /// Throws `argument_error` if an array is on another team than `workers`.
    array_arguments(const team& workers, std::span<const argument> given);

    /// What the launch is to use.
    std::span<const argument> arguments() const { return replaced_.empty() ? given_ : replaced_; }

    /// Makes each output its own, and cuts it where the `shares` are cut, if there are any. Throws
    /// `argument_error` for wrong declarations.
    void prepare(const launch_job& job, const launch_shape& shape, const fixed_shares& shares,
                 kernel_on_device first);

    /// Once all of the launch is queued: leaves its results in the arrays. Sums must have been added by then.
    void finish();

private:
    struct output {
        std::size_t index;
        bool is_shared;
    };
    /// An array that is accumulated into. The workers' sums meet on the host anyway.
    struct host_sum {
        std::size_t index;
        std::vector<std::byte> bytes;
    };

    void take(const team& workers, argument_request& use);
    void refuse_aliases(const launch_job& job, std::span<const parameter> parameters) const;

    std::span<const argument> given_;
    std::vector<argument> replaced_;
    std::vector<output> outputs_;
    std::vector<host_sum> sums_;
};

} // namespace yoke::detail

#pragma once

#include "launch/launch_shape.hpp"
#include "yoke/launch/queued_run.hpp"

#include <optional>

namespace yoke::detail {

class team_builds;

enum class padding { none, if_it_pays };

/// One process's side of a launch that several share: it runs some layers at a time on its team, with only
/// their slices of the data at hand. The mpi library reaches this room through it. Each call that takes
/// `data` wants one piece per argument. Several threads may `start` at once.
class YOKE_API partial_launch {
public:
    /// Equal for equal kernels, in any process.
    static std::uint64_t fingerprint(const kernel& code);

    /// Builds the kernel. `arguments` have their whole sizes; their pointers and arrays are not used.
    /// All four must outlive this.
    partial_launch(const team& workers, const kernel& code, const grid_request& items,
                   std::span<const argument> arguments, padding rule);
    partial_launch(const partial_launch&) = delete;
    partial_launch& operator=(const partial_launch&) = delete;
    ~partial_launch();

    /// What keeps the launch in one piece here, if anything does.
    std::optional<std::string> why_whole() const;

    /// Whether the kernel was built for a grid that is rounded up.
    bool is_padded() const;

    /// The local sizes that suit this team.
    local_size_limits limits() const;

    /// The shape with a local size within `limits`, unless the grid or the kernel states one.
    launch_shape shape_within(const local_size_limits& limits) const;

    /// Throws `argument_error` unless some worker can take the launch. Runs nothing.
    void check(const launch_shape& shape, std::span<const local_piece> data) const;

    /// Does what `check` does, for a launch that has passed it with other values and arrays, in less time.
    void check_again(const launch_shape& shape, std::span<const local_piece> data) const;

    /// Starts `layers`, for which `data` has at least the declared bytes, and holds all that are written.
    /// With host data they have run when this returns. Else they are queued, those that need remote bytes
    /// last. A launch that stays in one piece is given no layers, and all of each argument.
    queued_run start(const launch_shape& shape, std::optional<index_range> layers,
                     std::span<const local_piece> data, const progress_listener& on_progress) const;

    /// Does `grid::verify`. `data` has all of each argument.
    void verify(const launch_shape& shape, std::span<const local_piece> data) const;

    run_report::build_counts build_counts() const;

private:
    const kernel& build(const launch_job& asked, padding rule);

    std::unique_ptr<team_builds> builds_;
    std::vector<kernel_on_device> ready_;
    launch_job job_;
};

} // namespace yoke::detail

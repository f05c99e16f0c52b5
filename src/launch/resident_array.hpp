#pragma once

#include "launch/device_operand.hpp"
#include "storage/storage.hpp"

#include <mutex>

namespace yoke::detail {

/// The elements that one planned chunk uses, and those to keep room for around them.
struct resident_need : part_place {
    index_range with_margins;
};

/// What a buffer on `device` must span to hold `range`: a kernel's pointer has to stay aligned.
index_range aligned_span(const device_facts& device, index_range range, std::size_t element_size);

/// A `yoke::array` during one launch. A chunk works on the array's own part where it can, with halo rows
/// copied into the part's margins, and else on a window: a copy of just what it needs.
class resident_array final : public device_operand {
public:
    /// `array` is the user's, and is changed only by `finish`, or by a kernel that writes in place.
    resident_array(std::shared_ptr<storage>& array, const argument_request& use);

    /// Null if the array has no elements and no team.
    const storage* values() const { return values_.get(); }

    /// Brings each of `needs` to its worker. For an output, they follow one another from 0 on, and become its
    /// parts. Chunks that nobody foresaw, and all if there are no `needs`, get their elements in `bind`.
    void prepare(std::span<const resident_need> needs, const built_kernel& built, std::size_t index);

    /// After the last chunk.
    void finish();

    std::optional<std::string> unreachable_from(worker_state& worker) const override;
    std::optional<std::string> why_not_split(const argument_request& use) const override;
    std::size_t bind(worker_state& worker, const ocl::kernel& function, unsigned index,
                     index_range bytes) const override;
    void copy_to_host(std::byte* destination) const override;

private:
    /// A buffer in which `range` is up to date.
    struct ready_range {
        const array_part* holder;
        index_range range;
    };

    /// Whether the kernel can take a buffer that begins with any element, or only with the first.
    enum class base_rule { any, zero };

    bool can_point_at(const array_part& part, base_rule rule) const;
    const array_part* own_part_for(const part_place& place, index_range room, base_rule rule) const;
    void lay_out_anew(std::span<const resident_need> needs);
    const array_part& holder_of(const part_place& place, base_rule rule) const;
    void fill_margins(const array_part& part, index_range range) const;
    const array_part& window_for(const part_place& place, base_rule rule) const;

    std::shared_ptr<storage>& array_;
    bool is_shared_;
    std::shared_ptr<storage> values_;
    bool is_written_;
    bool is_overwritten_;
    bool needs_copies_ = false; ///< it is an input that the kernel could write
    bool is_constant_ = false;
    std::size_t alignment_ = 1;
    std::size_t parameter_count_ = 0;

    mutable std::mutex mutex_;
    mutable std::vector<ready_range> ready_;
    mutable storage::window_list windows_;
};

} // namespace yoke::detail

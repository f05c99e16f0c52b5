#pragma once

#include "algorithm/device/shaped_program.hpp"
#include "algorithm/move/position_survey.hpp"
#include "yoke/array/untyped_array.hpp"

namespace yoke::detail {

/// A gather or scatter that first groups its positions by the block of the array that they point into.
///
/// A lone element costs a whole line of memory, so positions that jump about a large array move many times
/// the bytes that they need. Grouped, they finish with one block while it is in the cache.
class binned_move {
public:
    /// `roots` are the positions and, for a scatter, the values. They point into `range` of `array`.
    /// Null unless the array is too large for the cache, and all is on one worker with room to spare. It then
    /// queues a sample of the positions, and their count if that misses the cache.
    static std::unique_ptr<binned_move> if_large(std::vector<graph> roots, const expression_extent& extent,
                                                 const storage& array, index_range range);

    position_survey& survey() { return *survey_; }

    /// Whether grouping pays, and whether it has found every position in range. They wait for the survey.
    bool is_grouped() { return in_range() != 0; }
    bool is_complete() { return in_range() == fused_.size(); }

    /// Gathers from the elements of `table` from `first` on. Null if a position is out of range. Positions
    /// that are not grouped are checked as they are followed, and it waits for that.
    storage_ptr gather(const array_part& table, std::size_t first);

    /// Queues a scatter to the positions that are in range. They must be grouped.
    void scatter(array_part& target);

    /// For `if_large`.
    binned_move(std::vector<graph> roots, const expression_extent& extent, data_type type, std::size_t size);

private:
    bool prepare(const worker_pin& worker, std::size_t bin_bytes);
    void queue_survey(std::size_t bin_bytes);
    std::size_t in_range();
    pool_block first_places();
    storage_ptr gather_as_they_are(const array_part& table, std::size_t first);
    storage_ptr new_result() const;
    void copy(std::string_view kernel, const ocl::buffer& to, const ocl::buffer& from,
              const pool_block& positions, std::size_t offset, std::size_t size);
    pool_block room_for(std::size_t count, std::size_t element_size) const;

    template <class... Own>
    void launch(std::string_view kernel, std::size_t groups, unsigned shift, const Own&... own);

    bool has_values_;
    fused_expression fused_;
    data_type type_;
    std::size_t size_; ///< Of what the positions point into.
    std::optional<expression_piece> piece_;
    shaped_program shaped_;
    std::optional<position_survey> survey_;
    unsigned bin_shift_ = 0;
    std::size_t tiles_ = 0;
};

} // namespace yoke::detail

#include "linear/block_product.hpp"

#include "algorithm/device/tuning.hpp"
#include "base/sizes.hpp"
#include "linear/product_launch.hpp"
#include "linear/row_layout.hpp"

namespace yoke::detail {
namespace {

constexpr std::size_t most_terms = std::size_t{1} << 31;

/// These keep a launch of many small matrices under 2^32 work-items, each of which has at least 8 places.
constexpr std::size_t most_tiled_elements = std::size_t{1} << 34;
constexpr std::size_t widest_tile = 128;

/// Makes one part of the result.
class part_multiplier {
public:
    part_multiplier(const strided_matrices& a, const strided_matrices& b, array_part& c)
        : a_(a), b_(b), c_(c), rows_(a.extent(1)), depth_(a.extent(2)), columns_(b.extent(2)),
          room_(std::min(most_part_elements(c.worker->facts(), a.values->element_size()),
                         c.worker->pool().current_usage().available() / a.values->element_size() /
                             fixed_tuning::blocks_in_free_memory)) {}

    void run() {
        const std::size_t most_batches = std::max<std::size_t>(
            most_tiled_elements / round_up(rows_, widest_tile) / round_up(columns_, widest_tile), 1);
        if (c_.range.size() == a_.extent(0) * rows_ * columns_ && a_.extent(0) <= most_batches &&
            depth_ <= most_terms && a_.is_on(c_.worker) && b_.is_on(c_.worker))
            return launch_product(a_, b_, c_, 0, product_use::replaces); // spares a small product the search
        const std::size_t end = c_.range.end / columns_;
        for (std::size_t row = c_.range.begin / columns_; row < end;) {
            const std::size_t batch = row / rows_;
            const index_range rows{row % rows_, std::min(rows_, end - batch * rows_)};
            std::size_t count = rows.size() == rows_ ? std::min((end - row) / rows_, most_batches) : 1;
            if (!left({batch, batch + count}, rows, {0, depth_}).is_on(c_.worker) ||
                !right({batch, batch + count}, {0, depth_}).is_on(c_.worker))
                count = fitting(count, depth_ * std::max(rows_, columns_));
            multiply({batch, batch + count}, rows);
            row += count * rows.size();
        }
    }

private:
    strided_matrices left(index_range batches, index_range rows, index_range terms) const {
        return a_.block({batches, rows, terms});
    }
    strided_matrices right(index_range batches, index_range terms) const {
        return b_.block({batches, terms, index_range{0, columns_}});
    }

    /// How many of `count` things of that size it can fetch at once.
    std::size_t fitting(std::size_t count, std::size_t size) const {
        return std::clamp<std::size_t>(room_ / size, 1, count);
    }

    /// How many of the first `count` slabs to take together: those in one part, or a lone one in two, or else
    /// all.
    template <class Slabs>
    std::size_t next_run(std::size_t count, std::size_t slab_size, const Slabs& slabs) const {
        std::size_t run = slabs(0, count).only_part() != nullptr
                              ? count
                              : first_that_fails({0, count}, [&](std::size_t last) {
                                    return slabs(0, last + 1).only_part() != nullptr;
                                });
        if (run == 0) run = count > 1 && slabs(1, 2).only_part() != nullptr ? 1 : count;
        return slabs(0, run).is_on(c_.worker) ? run : fitting(run, slab_size);
    }

    void multiply(index_range batches, index_range rows) {
        const bool is_batched = batches.size() > 1;
        for (index_range terms; terms.end < depth_;) {
            terms = {terms.end, std::min(depth_, terms.end + most_terms)};
            if (!is_batched)
                terms.end =
                    terms.begin + next_run(terms.size(), columns_, [&](std::size_t from, std::size_t to) {
                        return right(batches, {terms.begin + from, terms.begin + to});
                    });
            if (!is_batched && !left(batches, rows, terms).is_on(c_.worker))
                terms.end = terms.begin + fitting(terms.size(), 1);
            const strided_matrices b = right(batches, terms).on(c_.worker);
            for (index_range some{rows.begin, rows.begin}; some.end < rows.end;) {
                some = {some.end, rows.end};
                if (!is_batched)
                    some.end =
                        some.begin + next_run(some.size(), depth_, [&](std::size_t from, std::size_t to) {
                            return left(batches, {some.begin + from, some.begin + to}, terms);
                        });
                launch_product(left(batches, some, terms).on(c_.worker), b, c_,
                               (batches.begin * rows_ + some.begin) * columns_,
                               terms.begin == 0 ? product_use::replaces : product_use::adds);
            }
        }
    }

    const strided_matrices& a_;
    const strided_matrices& b_;
    array_part& c_;
    std::size_t rows_;
    std::size_t depth_;
    std::size_t columns_;
    std::size_t room_; ///< In elements, for one block.
};

} // namespace

storage_ptr multiply_in_blocks(const strided_matrices& a, const strided_matrices& b) {
    const storage& like = *a.values;
    auto result = std::make_shared<storage>(
        like.home(), like.type(),
        layout_in_rows(like.home(), like.type(), a.extent(0) * a.extent(1), b.extent(2)));
    for (array_part& part : result->parts_to_write()) part_multiplier(a, b, part).run();
    return result;
}

} // namespace yoke::detail

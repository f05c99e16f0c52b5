#pragma once

#include "data/compound_type.hpp"
#include "data/layout.hpp"
#include "execute/buffer.hpp"

#include <memory>
#include <mutex>
#include <span>

#if defined(__SANITIZE_THREAD__)
#define YOKE_THREAD_SANITIZER
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define YOKE_THREAD_SANITIZER
#endif
#endif

namespace yoke::detail {

/// A piece of an array in one allocation. Only its worker's stream may use the block.
struct array_part : part_place {
    /// Allocates `place.range`, whose values are then unspecified, behind `unused` elements. Throws
    /// `out_of_memory`.
    array_part(const part_place& place, std::size_t element_size, std::size_t unused = 0)
        : part_place(place), padding(unused),
          block(worker->pool().acquire((padding + range.size()) * element_size)) {}

    /// All of `place.range` in a block of its worker's pool.
    array_part(const part_place& place, pool_block room)
        : part_place(place), padding(0), block(std::move(room)) {}

    /// `place.range` of the application's buffer, which holds the whole array.
    array_part(const part_place& place, const ocl::buffer& lent)
        : part_place(place), padding(range.begin), block(lent) {}

    std::size_t padding; ///< In elements. It keeps a kernel's pointer aligned.
    pool_block block;
    ticket written; ///< Of the last write. Pass it as an input to any command that needs these values.

    const ocl::buffer& buffer() const { return block.buffer(); }

    /// Makes every later read throw `failure`.
    void spoil(const std::exception_ptr& failure);

    /// Where, in elements, the array's element `index` is in the block.
    std::size_t offset_of(std::size_t index) const { return index - range.begin + padding; }
};

enum class which_failures { all, thrown };

/// The elements behind an array, shared by its copies and by expressions until one of them writes.
/// It pins every worker of its team.
///
/// Results may be *away*: a launch whose shares write interleaved sets leaves them where they were written,
/// in a copy of the whole array on each worker. The next launches find them there. Whatever else asks for the
/// parts first queues the copies that bring them home, which a worker may refuse; a failed write spoils the
/// parts instead.
class storage {
public:
    /// New parts, with unspecified values.
    storage(const team& home, data_type type, const array_layout& layout);

    /// `parts` must form a layout. They may be of any sizes, and on any workers of `home` in any order.
    storage(const team& home, data_type type, std::vector<array_part> parts);

    const team& home() const { return home_; }
    const std::vector<worker_pin>& pins() const { return pins_; } ///< In the order of `home`.
    data_type type() const { return type_; }
    std::size_t element_size() const { return size_of(type_); }
    std::size_t size() const { return parts_.empty() ? 0 : parts_.back().range.end; }
    array_layout layout() const { return {parts_.begin(), parts_.end()}; }

    std::span<const array_part> parts() const {
        if (is_away()) bring_home();
        return parts_;
    }

    bool is_away() const { return is_away_.load(std::memory_order_acquire); }

    /// Whether the elements are in the application's buffer. Then no array may take this storage for its own.
    bool is_lent() const { return !parts_.empty() && parts_.front().block.is_lent(); }

    /// The parts, for their places and padding alone. This brings nothing home.
    std::span<const array_part> places() const { return parts_; }
    std::span<const array_part> places_in(index_range range) const;

    /// The place of a part's worker in the team.
    std::size_t member_of(const part_place& part) const {
        return static_cast<std::size_t>(std::ranges::find(pins_, part.worker) - pins_.begin());
    }

    /// The parts that have some of `range`, which must lie in the array.
    std::span<const array_part> parts_in(index_range range) const;

    /// For the only owner, about to write. All copies are dropped.
    std::span<array_part> parts_to_write();
    std::span<array_part> parts_to_write(index_range range);

    /// For the only owner: moves the end within the last part's block, and returns whether it could. New
    /// elements are unspecified.
    bool resize_in_place(std::size_t size);

    /// The parts as the homes of a buffer, in which the first element is at the byte `origin`.
    buffer as_buffer(std::size_t origin = 0) const;

    /// The buffer of `as_buffer()`, with the copies that other workers have kept. Until `keep_copies`, other
    /// readers do not see those.
    buffer take_buffer() const;

    /// As `take_buffer`, but results may stay away. The buffer then has no homes, and no room in the parts.
    buffer take_buffer_as_it_lies() const;

    /// Takes back either buffer, unchanged but for its copies. It keeps those that would have to cross
    /// between workers again, unless they have been idle for too long.
    void keep_copies(buffer used) const noexcept;

    /// For the only owner: a buffer with no homes, so that what is written stays where it is. Each of
    /// `writers` has room in it for the whole array, if it can spare that.
    buffer take_buffer_to_write_away(std::span<worker_state* const> writers);

    /// For the only owner: takes back a buffer that was written, from `take_buffer`, `as_buffer` or
    /// `take_buffer_to_write_away`.
    void note_writes(buffer used) noexcept;

    /// For the only owner: lets the elements be used again after writes that failed.
    void forget_failure(which_failures which);

    /// Differs for every storage, and after every write.
    YOKE_API std::uint64_t version() const;

    /// What launches have learned of the best shares for this array and those that it has met. Only the
    /// launch room looks inside, and any reader may set it.
    std::shared_ptr<void> balance() const;
    void set_balance(const std::shared_ptr<void>& shared) const;

    /// What launches have learned of its elements as indices. As with `balance`, only they look inside.
    std::shared_ptr<void> index_bounds() const;
    void set_index_bounds(const std::shared_ptr<void>& table) const;

    /// Returns when the last writes have ended. Throws if one failed.
    void wait() const;

    /// Of the elements, without their padding. The first call after a change downloads them.
    YOKE_API std::uint32_t checksum() const;

private:
    static constexpr std::int64_t unknown_checksum = -1;

    std::uint64_t sum_of_writes() const;
    buffer parts_as_homes(std::size_t origin) const;
    void note_change();
    bool is_result(const backing& copy) const;
    void leave_away(buffer used);
    YOKE_API void bring_home() const;

    team home_;
    std::vector<worker_pin> pins_;
    data_type type_;
    mutable std::vector<array_part> parts_; ///< `bring_home` changes their tickets
    mutable std::atomic<std::int64_t> checksum_ = unknown_checksum;
    mutable std::atomic<std::uint64_t> version_ = 0; ///< 0 until somebody asks

    mutable std::mutex copies_mutex_;
    mutable std::shared_ptr<void> balance_;      ///< under that mutex too
    mutable std::shared_ptr<void> index_bounds_; ///< likewise
    mutable buffer copies_;
    mutable std::uint64_t writes_before_copies_ = 0;

    /// The buffer as the last writer left it: the parts, and then the results. `copies_` has those too, with
    /// the halos that readers have added, so that a reader can take them, or fail, and lose nothing.
    mutable buffer away_;
    mutable std::atomic<bool> is_away_ = false;
};

/// Whether `shared` has exactly that many owners. If so, all that former owners did on other threads has
/// happened, which `use_count` alone does not promise.
template <class T>
bool has_owners(const std::shared_ptr<T>& shared, long owners) {
    if (shared.use_count() != owners) return false;
#ifdef YOKE_THREAD_SANITIZER // It does not see fences, but letting go of a copy synchronises too.
    return std::shared_ptr<T>(shared) != nullptr;
#else
    std::atomic_thread_fence(std::memory_order_acquire);
    return true;
#endif
}

/// The `count` elements from `first` on. Throws `argument_error` if `values`, which may be null, lacks some.
index_range checked_range(const storage* values, std::size_t first, std::size_t count);

} // namespace yoke::detail

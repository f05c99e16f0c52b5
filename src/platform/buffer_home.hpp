/// Where the bytes of a buffer and its sub-buffers are.
#pragma once

#include "data/storage.hpp"
#include "memory/copy_shape.hpp"
#include "platform/transfer_gate.hpp"
#include "platform/window_cache.hpp"
#include "yoke/launch/argument.hpp"

#include <map>

namespace yoke::detail::icd {

/// `length` bytes with no gaps, between two offsets.
inline rectangle one_row(std::size_t length, std::size_t from, std::size_t to) {
    return {length, 1, {from, length}, {to, length}};
}

/// A modest guess, from the host to a device or back.
inline seconds time_to_move(std::size_t bytes) {
    return static_cast<double>(bytes) / 2e9;
}

/// The home is an array's storage or the host's memory, and none until the first use. A launch brings its
/// buffers to the devices, and those that were unused for longest go to the host to make room.
///
/// All but the first four calls need the team's mutex.
class buffer_home {
public:
    using group = std::span<buffer_home* const>;

    /// `lent` is the application's memory, which has the bytes now, or null. `flags` are the buffer's.
    buffer_home(std::size_t size, std::byte* lent, cl_mem_flags flags);
    buffer_home(const buffer_home&) = delete;
    buffer_home& operator=(const buffer_home&) = delete;
    ~buffer_home();

    std::size_t size() const { return size_; }

    /// Where maps show the bytes. It stays the same from now on.
    std::byte* mapped_bytes();

    /// While it is closed, another thread is in `read`, `write`, `map` or `unmap` without the team's mutex.
    /// So those four touch nothing that homes share, once `find_first_home` has come before a `write`.
    transfer_gate gate;
    void find_first_home();

    /// In its place before a `write` of all bytes, which then is the first use of the memory that the lead
    /// gives. Returns false if it has done nothing. If that write lacks memory, `leave_untried_home` undoes
    /// it.
    bool begin_untried_on_lead();
    void leave_untried_home();

    // In these the rectangle's offsets count from the start of the buffer at one end, and of `host` at the
    // other.
    void read(const rectangle& rows, std::byte* host);
    void write(const std::byte* host, const rectangle& rows);
    /// Like a `write` of one row, but it is only queued. `host` is copied.
    void write_soon(const std::byte* host, index_range bytes);
    void copy_to(buffer_home& target, const rectangle& rows);
    /// `bytes` begin and end at multiples of the pattern's size.
    void fill(index_range bytes, std::string_view pattern);

    /// The bytes of one map. One that is destroyed with no `unmap`, as after a failure, is forgotten.
    using mapping = std::shared_ptr<const index_range>;
    void map(const mapping& bytes, cl_map_flags access);
    void unmap(const mapping& bytes);

    bool is_on_host() const { return is_on_host_; }
    bool is_spread() const { return *array_ && ((*array_)->places().size() > 1 || (*array_)->is_away()); }
    /// Null if the home is the host or none; else the worker with the first byte.
    const worker_state* holder() const { return *array_ ? &*(*array_)->places().front().worker : nullptr; }

    /// The `launch_order::queue` of its last launch.
    const void* last_queue = nullptr;
    /// Whether a launch has read it from another worker than its holder, which may keep a copy.
    bool was_read_from_afar = false;

    static std::size_t bytes_in(group all);
    /// Whether the worker holds that many copies of them, with a little room to spare.
    static bool fit_on(const worker_state& worker, group all, std::size_t copies);

    /// Makes the lead hold each in one allocation. The first throws `out_of_memory`.
    static void gather_on_lead(group all);
    static bool try_to_gather_on_lead(group all);
    /// Puts those on the devices that are not, and leaves the workers that much more room if it can. Throws
    /// `out_of_memory`.
    static void put_on_devices(group all, std::size_t room);
    /// Moves them to the host, and as many others as leaves the workers that much room.
    static void put_on_host(group all, std::size_t room);
    /// Makes the host its home if it has none.
    void begin_on_host() { is_on_host_ = !*array_; }
    /// Has the worker hold it in one allocation, if there is room. It waits for no kernel that is not about
    /// it.
    void try_to_move_to(const worker_pin& worker, group needed);

    /// After `gather_on_lead`: its one part, and a driver's buffer that begins at `bytes`.
    const array_part& part() const { return (*array_)->parts().front(); }
    const ocl::buffer& window(index_range bytes);
    void make_way_for_window(index_range next); ///< See `window_cache`.
    void note_write(ticket command) { (*array_)->parts_to_write().front().written = command; }

    /// After `put_on_devices` or `put_on_host`: some of it as a launch's data. On the devices anything less
    /// than all is a copy, and so only for reading.
    operand as_operand(index_range bytes);

private:
    struct page_deleter {
        void operator()(std::byte* first) const noexcept;
    };

    static bool evict_one(group needed);
    static void make_room(std::size_t room, group needed);

    bool should_begin_on_host() const;
    std::byte* host_bytes();
    storage* on_devices();
    void move_to(const array_layout& layout, group needed);
    void try_move_to(const array_layout& layout);
    void move_to_host();
    /// With `aside` it does not queue behind kernels that leave the buffer alone.
    void refresh_host(index_range bytes, bool aside = false);

    const std::size_t size_;
    std::byte* const lent_;
    const bool may_be_protected_; ///< whether `lent_` may lie in pages that cannot be written

    std::mutex host_mutex_;
    std::unique_ptr<std::byte, page_deleter> own_host_;
    bool was_mapped_ = false;

    const std::shared_ptr<std::shared_ptr<storage>> array_ = std::make_shared<std::shared_ptr<storage>>();
    bool is_on_host_;
    std::uint64_t last_use_ = 0;

    /// The application may have changed these in `mapped_bytes`.
    std::vector<std::weak_ptr<const index_range>> open_writes_;
    window_cache windows_;
};

} // namespace yoke::detail::icd

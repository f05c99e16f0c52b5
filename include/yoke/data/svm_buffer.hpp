#pragma once

#include "yoke/ocl/event.hpp"
#include "yoke/team/team.hpp"

#include <span>
#include <type_traits>

namespace yoke {

/// How closely the host and devices share virtual memory.
enum class svm_kind {
    coarse, ///< The host needs a map, and only one device at a time may write an allocation.
    fine,   ///< All may use different bytes at once. Changes are seen when a command ends.
    atomic, ///< Fine, and atomic operations are seen while a kernel runs.
    system  ///< Fine, and ordinary host memory.
};

/// Whether `workers` are on one context and each has that kind of shared virtual memory.
YOKE_API bool has_svm(const team& workers, svm_kind kind);

namespace detail {

class svm_block;

/// The alignment that every driver gives: that of OpenCL C's largest type.
inline constexpr std::size_t svm_alignment = 128;

/// The untyped part of `svm_buffer`. Offsets and sizes are in bytes.
class YOKE_API svm_bytes {
public:
    svm_bytes() noexcept = default;
    svm_bytes(const team& workers, std::size_t count, std::size_t element_size, svm_kind kind);

    void* data() const noexcept;
    std::size_t size() const noexcept;

    std::shared_ptr<void> map() const;
    ocl::event fill(const void* value, std::size_t value_size, ocl::wait_list after) const;
    ocl::event copy(const void* from, void* to, std::size_t bytes, ocl::wait_list after) const;
    ocl::event migrate(const worker* target, ocl::wait_list after) const;
    void keep_until(const ocl::event& last_use) const;

    /// Throws `argument_error` unless the buffer has `count` elements from index `first` on.
    void check_range(std::size_t first, std::size_t count, std::size_t element_size) const;

private:
    std::shared_ptr<svm_block> block_;
};

} // namespace detail

/// The elements of an `svm_buffer`, which the host may use while this object or a copy of it lives.
template <class T>
class svm_map : public std::span<T> {
public:
    svm_map(std::span<T> elements, std::shared_ptr<void> access)
        : std::span<T>(elements), access_(std::move(access)) {}

private:
    std::shared_ptr<void> access_;
};

/// Elements that have one address on the host and on every worker of a team, so they may hold pointers.
/// `run` takes the buffer, or a span of any part of it, and moves nothing.
///
/// It keeps its workers from being removed. Freeing it waits for everything on their queues.
template <class T>
class svm_buffer {
    static_assert(std::is_trivially_copyable_v<T>, "a kernel's data must be trivially copyable");
    static_assert(alignof(T) <= detail::svm_alignment, "drivers align shared virtual memory to 128 bytes");

public:
    using value_type = T;

    svm_buffer() noexcept = default;

    /// `count` elements with unspecified values. The workers must be on one context, as a single worker and
    /// those of `team::shared_context` are. Throws `ocl::unsupported` if one lacks `kind`.
    svm_buffer(const team& workers, std::size_t count, svm_kind kind = svm_kind::coarse)
        : bytes_(workers, count, sizeof(T), kind) {}

    svm_buffer(svm_buffer&&) noexcept = default;
    svm_buffer& operator=(svm_buffer&&) noexcept = default;

    /// The address for kernels and for stored pointers. The host may follow it under a map, or if the kind is
    /// not coarse.
    T* data() noexcept { return static_cast<T*>(bytes_.data()); }
    const T* data() const noexcept { return static_cast<const T*>(bytes_.data()); }
    std::size_t size() const noexcept { return bytes_.size() / sizeof(T); }

    /// Waits for the workers' queues, and gives the host access. Maps may overlap, and `run` may be called
    /// under one; the host must then leave the elements alone until it returns.
    svm_map<T> map() { return {{data(), size()}, bytes_.map()}; }
    svm_map<const T> map() const { return {{data(), size()}, bytes_.map()}; }

    /// Sets every element to `value`. It is queued on the first worker, in order, and starts after `after`;
    /// `run` and `map` wait for it. Throws `argument_error` for a coarse buffer that is mapped.
    ocl::event fill(const T& value, ocl::wait_list after = {}) {
        return bytes_.fill(&value, sizeof(T), after);
    }
    /// Copies `source` to the elements from `first` on. It is queued on the first worker, in order, and
    /// starts after `after`; `run` and `map` wait for it. Throws `argument_error` for a coarse buffer that is
    /// mapped. `source` is any host memory or SVM that does not overlap those elements, and is in use until
    /// the event is done; if it is yoke's SVM and mapped or of another context, the call waits for that.
    ocl::event copy_from(std::span<const T> source, std::size_t first = 0, ocl::wait_list after = {}) {
        bytes_.check_range(first, source.size(), sizeof(T));
        return bytes_.copy(source.data(), data() + first, source.size_bytes(), after);
    }
    /// Fills `destination` with the elements from `first` on. It is queued on the first worker, in order, and
    /// starts after `after`; `run` and `map` wait for it. Throws `argument_error` for a coarse buffer that is
    /// mapped. `destination` is any host memory or SVM that does not overlap those elements, and is in use
    /// until the event is done; if it is yoke's SVM and mapped or of another context, the call waits for
    /// that.
    ocl::event copy_to(std::span<T> destination, std::size_t first = 0, ocl::wait_list after = {}) const {
        bytes_.check_range(first, destination.size(), sizeof(T));
        return bytes_.copy(data() + first, destination.data(), destination.size_bytes(), after);
    }

    /// Queues a move of the elements to where they will be used next. It needs OpenCL 2.1.
    ocl::event migrate(const worker& target, ocl::wait_list after = {}) const {
        return bytes_.migrate(&target, after);
    }
    ocl::event migrate_to_host(ocl::wait_list after = {}) const { return bytes_.migrate(nullptr, after); }

    /// Names a command on a queue that is no worker's. Freeing, `map` and `run` then wait for it too.
    void keep_until(const ocl::event& last_use) const { bytes_.keep_until(last_use); }

private:
    detail::svm_bytes bytes_;
};

} // namespace yoke

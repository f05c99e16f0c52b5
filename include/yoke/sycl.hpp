/// The bridge between yoke and SYCL 2020 on its OpenCL back end. It is all in this header, so only the files
/// that include it need a SYCL compiler.
///
/// The calls on a `sycl::buffer` are commands of the worker's SYCL queue: they come after every earlier
/// command that uses the buffer, on any queue, and have ended when they return. If those commands ran in the
/// same SYCL context, nothing passes through the host. Like any wait for a queue, they must not be made from
/// a host task, or while this thread has a `host_accessor` to the buffer. They throw
/// `argument_error` for a sub-buffer, since SYCL does not say where in its parent's memory that is.
#pragma once

#include "yoke/ocl.hpp"

#include <sycl/sycl.hpp>

#include <exception>
#include <optional>
#include <sstream>
#include <tuple>

namespace yoke {
namespace detail {

inline constexpr const char* how_to_select_opencl =
    "run with ONEAPI_DEVICE_SELECTOR=\"opencl:*\", or choose a device whose get_backend() is "
    "sycl::backend::opencl";

inline bool sycl_offers(const ocl::platform& wanted) {
    for (const sycl::platform& each : sycl::platform::get_platforms())
        if (each.get_backend() == sycl::backend::opencl &&
            sycl::get_native<sycl::backend::opencl>(each) == wanted.get())
            return true;
    return false;
}

inline sycl::queue wrapped_queue(const worker& owner) {
    if (!sycl_offers(owner.device().platform()))
        throw argument_error("cannot make a SYCL queue of '" + owner.name() +
                             "': the SYCL runtime does not offer " + "its OpenCL platform, '" +
                             owner.properties().platform +
                             "'; take a device that sycl-ls lists under opencl, and that "
                             "ONEAPI_DEVICE_SELECTOR does not hide");
    const sycl::context context = sycl::make_context<sycl::backend::opencl>(owner.context().get());
    return sycl::make_queue<sycl::backend::opencl>(owner.queue().get(), context);
}

template <class T>
inline constexpr sycl::access_mode widest_access =
    std::is_const_v<T> ? sycl::access_mode::read : sycl::access_mode::read_write;

template <class Buffer>
void refuse_sub_buffer(const Buffer& buffer) {
    if (buffer.is_sub_buffer())
        throw argument_error("cannot use a SYCL sub-buffer, as its place in its parent's memory is unknown; "
                             "pass the parent, with the index of the first element");
}

/// Calls `work` with the `cl_mem` behind each of the accessors that `request(handler)` gives in a tuple, once
/// SYCL has made them current on the queue's device. An empty buffer has null. Waits, and throws what `work`
/// threw.
template <class Request, class Work>
void with_native_memory(sycl::queue queue, const Request& request, const Work& work) {
    std::exception_ptr failure;
    bool has_run = false;
    sycl::event done = queue.submit([&](sycl::handler& handler) {
        handler.host_task([&, accessors = request(handler)](const sycl::interop_handle& native) {
            has_run = true;
            try {
                std::apply(
                    [&](const auto&... each) {
                        work((each.empty() ? nullptr
                                           : native.get_native_mem<sycl::backend::opencl>(each).front())...);
                    },
                    accessors);
            } catch (...) {
                failure = std::current_exception();
            }
        });
    });
    done.wait();
    if (failure) std::rethrow_exception(failure);
    if (!has_run)
        throw launch_error("SYCL did not hand over its buffer; its queue's async_handler is told why");
}

inline void require_room_in_buffer(std::size_t count, std::size_t first, std::size_t size) {
    if (first > size || count > size - first)
        throw argument_error(std::to_string(count) + " elements from index " + std::to_string(first) +
                             " on do not fit a SYCL buffer of " + std::to_string(size));
}

} // namespace detail

/// Makes a worker of the application's SYCL queue, in order or not, and keeps the queue alive until `remove`.
/// Its work comes after what SYCL has passed on to OpenCL. Throws `argument_error` for another back end.
inline worker adopt(const sycl::queue& queue) {
    if (queue.get_backend() != sycl::backend::opencl) {
        std::ostringstream message;
        message << "cannot adopt the SYCL queue of '"
                << queue.get_device().get_info<sycl::info::device::name>() << "': its back end is "
                << queue.get_backend() << ", but yoke needs OpenCL; " << detail::how_to_select_opencl;
        throw argument_error(message.str());
    }
    auto kept = std::make_shared<sycl::queue>(queue);
    worker adopted = adopt(ocl::queue::take(sycl::get_native<sycl::backend::opencl>(queue)));
    detail::companion_of(adopted, std::move(kept));
    return adopted;
}

/// The worker's queue as SYCL's: the one that was adopted, or else one that wraps it. Every call gives the
/// same one, and a copy still works after `remove`. Throws `argument_error` if SYCL cannot use the device.
inline sycl::queue sycl_queue(const worker& owner) {
    std::shared_ptr<void> kept = detail::companion_of(owner);
    if (!kept)
        kept = detail::companion_of(owner, std::make_shared<sycl::queue>(detail::wrapped_queue(owner)));
    return *std::static_pointer_cast<sycl::queue>(kept);
}

/// A new array on `home`, with `count` elements of `buffer` from its linear index `first` on, or else with
/// all. Throws `argument_error` if it lacks some of them.
template <class T, int Dimensions, class Allocator>
[[nodiscard]] array<std::remove_const_t<T>>
copy_from_buffer(const worker& home, sycl::buffer<T, Dimensions, Allocator> buffer,
                 std::optional<std::size_t> count = std::nullopt, std::size_t first = 0) {
    const std::size_t size = count.value_or(buffer.size());
    detail::refuse_sub_buffer(buffer);
    detail::require_room_in_buffer(size, first, buffer.size());
    array<std::remove_const_t<T>> values;
    detail::with_native_memory(
        sycl_queue(home),
        [&](sycl::handler& handler) { return std::tuple(sycl::accessor(buffer, handler, sycl::read_only)); },
        [&](cl_mem memory) { values = copy_from_buffer<std::remove_const_t<T>>(home, memory, size, first); });
    return values;
}

/// Writes `values`, converted as by `cast<T>`, to `buffer` from its linear index `first` on. Elements that
/// are not on `through` are moved there first. Throws `argument_error`, and changes nothing, if they do not
/// fit.
template <array_like A, class T, int Dimensions, class Allocator>
void copy_to_buffer(const worker& through, const A& values, sycl::buffer<T, Dimensions, Allocator> buffer,
                    std::size_t first = 0) {
    static_assert(!std::is_const_v<T>, "cannot write to a buffer of const elements");
    detail::refuse_sub_buffer(buffer);
    detail::require_room_in_buffer(values.size(), first, buffer.size());
    if (values.size() == 0) return;
    const array<T> here(through, values);
    here.wait(); // A failure must show before SYCL is told that it may drop the old elements.
    const sycl::property_list drops_old =
        here.size() == buffer.size() ? sycl::property_list(sycl::no_init) : sycl::property_list();
    detail::with_native_memory(
        sycl_queue(through),
        [&](sycl::handler& handler) {
            return std::tuple(sycl::accessor(buffer, handler, sycl::write_only, drops_old));
        },
        [&](cl_mem memory) { copy_to_buffer(here, memory, first); });
}

/// Calls `work` with a `buffer_view` of each buffer's own memory, for `run`: nothing is copied. The views are
/// valid only during the call, which is made on a thread of SYCL's with `on` as its `team::current()`. What
/// it throws is thrown here. A buffer of const elements is only read.
template <class Work, class... Buffers>
void with_buffers(const worker& on, const Work& work, Buffers... buffers) {
    (detail::refuse_sub_buffer(buffers), ...);
    detail::with_native_memory(
        sycl_queue(on),
        [&](sycl::handler& handler) {
            return std::tuple(
                buffers.template get_access<detail::widest_access<typename Buffers::value_type>>(handler)...);
        },
        [&](auto... memory) {
            const scoped_team use(on);
            work(buffer_view<typename Buffers::value_type>(
                memory ? ocl::buffer::retain(memory) : ocl::buffer(on.context(), 1), buffers.size())...);
        });
}

} // namespace yoke

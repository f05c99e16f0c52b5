#pragma once

#include "yoke/ocl/queue.hpp"
#include "yoke/team/worker.hpp"

namespace yoke {
namespace detail {

/// The object in which another runtime wraps the worker's queue. The worker keeps the first `offer` that is
/// not null until it is removed. Throws `worker_removed`.
YOKE_API std::shared_ptr<void> companion_of(const worker& keeper, std::shared_ptr<void> offer = nullptr);

} // namespace detail

/// Makes a worker of the application's own queue, with its device and context. yoke keeps a reference to each
/// until `remove`, and orders its work after what is already on the queue. An adopted worker never joins
/// `team::all()`.
YOKE_API worker adopt(cl_command_queue queue);

/// Makes a worker of one device of the application's context, with a new queue. yoke keeps a reference to
/// both until `remove`, and the worker never joins `team::all()`. Throws `argument_error` if the context does
/// not have the device.
YOKE_API worker adopt(cl_device_id device, cl_context context);

/// Makes a worker of the application's queue, until `remove`. Its work comes after what is already on the
/// queue.
inline worker adopt(const ocl::queue& queue) {
    return adopt(queue.get());
}

/// Makes a worker of one device of the application's context, with a new queue, until `remove`.
inline worker adopt(const ocl::device& device, const ocl::context& context) {
    return adopt(device.get(), context.get());
}

} // namespace yoke

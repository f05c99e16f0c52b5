#pragma once

#include "yoke/ocl/c_api.hpp"
#include "yoke/team/worker.hpp"

namespace yoke {

/// Makes a worker of the application's own queue, with its device and context. yoke keeps a reference to each
/// until `remove`, and orders its work after what is already on the queue. An adopted worker never joins
/// `team::all()`.
YOKE_API worker adopt(cl_command_queue queue);

} // namespace yoke

/// Plain OpenCL objects as values, and the bridge between them and the rest of yoke.
#pragma once

#include "yoke/discover/device_filter.hpp"
#include "yoke/memory/device_allocator.hpp"
#include "yoke/ocl/buffer.hpp"
#include "yoke/ocl/context.hpp"
#include "yoke/ocl/device.hpp"
#include "yoke/ocl/error.hpp"
#include "yoke/ocl/event.hpp"
#include "yoke/ocl/image.hpp"
#include "yoke/ocl/kernel.hpp"
#include "yoke/ocl/platform.hpp"
#include "yoke/ocl/program.hpp"
#include "yoke/ocl/queue.hpp"
#include "yoke/ocl/scoped_map.hpp"
#include "yoke/ocl/work_size.hpp"
#include "yoke/team/adopt.hpp"
#include "yoke/yoke.hpp"

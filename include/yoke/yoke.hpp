/// yoke makes every OpenCL device in a machine pull as one. This header includes no OpenCL header.
#pragma once

#include "yoke/algorithm/reduce.hpp"
#include "yoke/array/array.hpp"
#include "yoke/array/math.hpp"
#include "yoke/base/element_type.hpp"
#include "yoke/base/error.hpp"
#include "yoke/base/version.hpp"
#include "yoke/compile/cache.hpp"
#include "yoke/compile/kernel.hpp"
#include "yoke/compile/parameter.hpp"
#include "yoke/compile/source.hpp"
#include "yoke/discover/device_listing.hpp"
#include "yoke/team/host_allocator.hpp"
#include "yoke/team/per_worker.hpp"
#include "yoke/team/task_pool.hpp"
#include "yoke/team/team.hpp"
#include "yoke/team/worker.hpp"

/// The C API's types and constants, at the version that the user chose, or else at 3.0.
///
/// No class or function of yoke depends on that choice, so files that choose differently may be linked
/// together. What a device can do is checked at run time.
#pragma once

#if defined(CL_TARGET_OPENCL_VERSION)
#include <CL/cl.h>
#else
#if defined(CL_HPP_TARGET_OPENCL_VERSION)
#define CL_TARGET_OPENCL_VERSION CL_HPP_TARGET_OPENCL_VERSION
#else
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>
#undef CL_TARGET_OPENCL_VERSION // the user, or a header included later, may still define it
#endif

#ifndef CL_VERSION_1_2
#error "<yoke/ocl.hpp> needs a CL_TARGET_OPENCL_VERSION of 120 or more"
#endif

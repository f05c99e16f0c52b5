#pragma once

#include "yoke/ocl/context.hpp"
#include "yoke/ocl/nd_range.hpp"

namespace yoke::ocl {

/// Pixels in device memory. Making one throws `unsupported` if no device of the context has images.
class YOKE_API image : public handle<image, cl_mem> {
public:
    image() noexcept = default;
    /// An image with as many dimensions as `pixels`. `host` is as for a buffer, with no gaps between rows.
    image(const ocl::context& owner, cl_image_format format, extent pixels,
          cl_mem_flags flags = CL_MEM_READ_WRITE, void* host = nullptr);

    /// Any other kind: an array of images, a view of a buffer, or host memory with a pitch.
    static image from_description(const ocl::context& owner, cl_image_format format,
                                  const cl_image_desc& description, cl_mem_flags flags = CL_MEM_READ_WRITE,
                                  void* host = nullptr);

    /// The formats that every device of `owner` offers for a `kind` such as CL_MEM_OBJECT_IMAGE2D.
    static std::vector<cl_image_format> formats(const ocl::context& owner, cl_mem_object_type kind,
                                                cl_mem_flags flags = CL_MEM_READ_WRITE);

    /// The pixels in each dimension. The images of an array are its last dimension.
    extent size() const;
    cl_image_format format() const { return info<CL_IMAGE_FORMAT>(); }
    ocl::context context() const { return ocl::context::retain(info<CL_MEM_CONTEXT>()); }
};

/// How a kernel reads an image.
class YOKE_API sampler : public handle<sampler, cl_sampler> {
public:
    enum class coordinates { pixels, normalized };

    sampler() noexcept = default;
    sampler(const context& owner, coordinates unit, cl_addressing_mode addressing, cl_filter_mode filter);
};

} // namespace yoke::ocl

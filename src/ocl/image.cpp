#include "yoke/ocl/image.hpp"

#include "base/fail.hpp"
#include "ocl/call.hpp"
#include "ocl/support.hpp"

namespace yoke::ocl {
namespace {

void require_images(const char* call, const context& owner) {
    for (const device& each : owner.devices())
        if (each.info<CL_DEVICE_IMAGE_SUPPORT>()) return detail::require_version(call, each, {1, 2});
    detail::refuse_call(call, "image support", detail::describe_handle(owner.get()));
}

cl_image_desc plain_description(extent pixels) {
    constexpr std::array<cl_mem_object_type, 3> kinds{CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                                      CL_MEM_OBJECT_IMAGE3D};
    if (pixels.rank == 0) detail::fail<argument_error>("an image needs a size in 1 to 3 dimensions");
    cl_image_desc description{};
    description.image_type = kinds.at(pixels.rank - 1);
    description.image_width = pixels[0];
    description.image_height = pixels[1];
    description.image_depth = pixels[2];
    return description;
}

} // namespace

image::image(const ocl::context& owner, cl_image_format format, extent pixels, cl_mem_flags flags, void* host)
    : image(from_description(owner, format, plain_description(pixels), flags, host)) {}

image image::from_description(const ocl::context& owner, cl_image_format format,
                              const cl_image_desc& description, cl_mem_flags flags, void* host) {
    require_images("clCreateImage", owner);
    return take(YOKE_CL_MAKE(clCreateImage, owner.get(), flags, &format, &description, host));
}

std::vector<cl_image_format> image::formats(const ocl::context& owner, cl_mem_object_type kind,
                                            cl_mem_flags flags) {
    require_images("clGetSupportedImageFormats", owner);
    cl_uint count = 0;
    YOKE_CL_CALL(clGetSupportedImageFormats, owner.get(), flags, kind, 0U, nullptr, &count);
    std::vector<cl_image_format> found(count);
    if (count > 0)
        YOKE_CL_CALL(clGetSupportedImageFormats, owner.get(), flags, kind, count, found.data(), nullptr);
    return found;
}

extent image::size() const {
    const std::size_t width = info<CL_IMAGE_WIDTH>();
    switch (info<CL_MEM_TYPE>()) {
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
        return {width, info<CL_IMAGE_ARRAY_SIZE>()};
    case CL_MEM_OBJECT_IMAGE2D:
        return {width, info<CL_IMAGE_HEIGHT>()};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
        return {width, info<CL_IMAGE_HEIGHT>(), info<CL_IMAGE_ARRAY_SIZE>()};
    case CL_MEM_OBJECT_IMAGE3D:
        return {width, info<CL_IMAGE_HEIGHT>(), info<CL_IMAGE_DEPTH>()};
    default:
        return width;
    }
}

sampler::sampler(const context& owner, coordinates unit, cl_addressing_mode addressing,
                 cl_filter_mode filter) {
    require_images("clCreateSampler", owner);
    const cl_bool normalized = unit == coordinates::normalized ? CL_TRUE : CL_FALSE;
    *this = take(YOKE_CL_MAKE(clCreateSampler, owner.get(), normalized, addressing, filter));
}

} // namespace yoke::ocl

#pragma once

#include "yoke/compile/parameter.hpp"
#include "yoke/launch/image_view.hpp"

#include <optional>

namespace yoke::detail {

/// What makes an argument's data an image, or else its value a sampler.
struct image_request {
    cl_image_format format{};
    ocl::extent size;
    element_type pixel;
    std::optional<cl_mem_object_type> own_type = std::nullopt; ///< Of the application's image.
    std::optional<sampler_settings> sampler = std::nullopt;

    std::size_t pixels() const {
        return size[0] * (size.rank > 1 ? size[1] : 1) * (size.rank > 2 ? size[2] : 1);
    }
};

inline bool is_image(const argument_request& use) {
    return use.data.image && !use.data.image->sampler;
}

cl_mem_object_type object_type_of(image_type type);

/// As in "{CL_RGBA, CL_FLOAT}".
std::string format_text(cl_image_format format);

/// As in "640 x 480".
std::string size_text(ocl::extent size);

/// Why an argument does not fit an image parameter, to follow "but"; nothing if it does.
std::optional<std::string> misfit_of_image(const argument_request& use, const image_parameter& wanted);

} // namespace yoke::detail

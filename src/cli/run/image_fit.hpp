/// How pictures and arrays reach a kernel's images, and come back.
#pragma once

#include "cli/files/input_file.hpp"
#include "cli/run/parameter_flags.hpp"
#include "yoke/launch/image_view.hpp"

namespace yoke::cli {

/// The axes of `shape` that count the pixels of `target`. Refuses a shape that is not those, or those and one
/// of 1 to 4 channels. That of a picture has rows and columns.
std::vector<std::size_t> shape_in_pixels(std::vector<std::size_t> shape, const parameter& target,
                                         const input_array* input);

/// Pixels of four channels, in one of the formats that every device with images has.
class image_data {
public:
    /// The pixels of an input.
    image_data(input_array input, const parameter& target, const parameter_flags& flags);

    /// Zeros. `shape` may end in the channels that the file is to have.
    image_data(const std::vector<std::size_t>& shape, const parameter& target, const parameter_flags& flags);

    image_view<untyped_span> view() const;

    /// What the output's file is made of. Integers for a picture are clamped to samples of `bits`.
    npy_array for_file(const parameter_flags& flags, unsigned bits) const;

private:
    void set_shapes(const std::vector<std::size_t>& shape, const parameter& target,
                    const parameter_flags& flags, const input_array* input);

    scalar_type seen_as_; ///< f32, i32 or u32, by the functions that the kernel calls.
    ocl::extent size_;
    std::size_t file_channels_ = 4;
    std::vector<std::size_t> file_shape_;
    npy_array pixels_;
};

/// From words such as "linear,repeat,normalized", or their spellings in OpenCL C.
sampler_settings parse_sampler(std::string_view text);

} // namespace yoke::cli

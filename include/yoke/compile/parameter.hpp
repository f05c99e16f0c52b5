#pragma once

#include "yoke/base/element_type.hpp"

#include <string>
#include <vector>

namespace yoke {

/// How a kernel takes an argument. Pipes, queues, and depth or multi-sample images are `unsupported`.
enum class parameter_kind {
    value,
    global_pointer,
    constant_pointer,
    local_pointer,
    unsupported,
    image,
    sampler
};

/// The image types of OpenCL C, without their "_t".
enum class image_type { image1d, image1d_buffer, image1d_array, image2d, image2d_array, image3d };

enum class image_access { read_only, write_only, read_write };

/// How a kernel takes an image.
struct image_parameter {
    image_type type = image_type::image2d;
    image_access access = image_access::read_only;

    /// Whether the text may apply `read_imagef` or `write_imagef` to it, and likewise for the endings `i` and
    /// `ui`. The ending `h` counts as `f`.
    bool as_float = false;
    bool as_int = false;
    bool as_uint = false;

    /// The numbers in its size, of which the last counts the layers of an array.
    unsigned rank() const {
        return type <= image_type::image1d_buffer ? 1 : type <= image_type::image2d ? 2 : 3;
    }

    friend bool operator==(const image_parameter&, const image_parameter&) = default;
};

/// `count` numbers of one type that follow one another in an element.
struct element_member {
    /// The way to it, as in "mass", "position.x" or "corners[2].y". Empty for an element that is no struct.
    std::string name;
    std::size_t offset = 0; ///< In bytes, from the start of the element.

    /// `opaque` stands for `count` bytes that any data fits: a pointer, a `bool`, an enumeration, a union of
    /// several types, or a struct whose members are not known.
    scalar_type scalar = scalar_type::opaque;
    std::size_t count = 1; ///< 3 for a `float3`, and 8 for a `float2[4]`.

    /// The offset of the first byte after it.
    std::size_t end() const noexcept { return offset + count * size_of(scalar); }

    friend bool operator==(const element_member&, const element_member&) = default;
};

/// One parameter of a kernel, as a device's compiler sees it.
struct parameter {
    std::string name;
    std::string type; ///< For messages, as in "global const float*".
    parameter_kind kind = parameter_kind::value;
    bool is_const = false; ///< Whether it points to `const` or `constant` data, or is a `read_only` image.

    /// The value, or what the pointer points to. `void` and incomplete structs are {opaque, 1}.
    element_type element;

    /// The innermost members of `element` by rising offset, at most 4,096 of them. A number or vector has
    /// one, without a name, and `void` has none. Padding is left out, and so are members that a macro
    /// declares.
    std::vector<element_member> members;

    image_parameter image = {}; ///< Counts only for an image.

    friend bool operator==(const parameter&, const parameter&) = default;
};

} // namespace yoke

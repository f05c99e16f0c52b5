#include "cli/files/pixels.hpp"

#include "cli/files/png_file.hpp"
#include "cli/refuse.hpp"
#include "cli/run/numbers.hpp"
#include "cli/text_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

namespace yoke::cli {
namespace {

bool is_real(scalar_type type) {
    return type == scalar_type::f32 || type == scalar_type::f64;
}

std::size_t channels_of(const npy_array& array) {
    return array.shape.size() == 2 ? 1 : array.shape.back();
}

/// Calls `action` with a pointer to the array's samples, which are of one of the four types of pictures.
template <class Action>
void with_samples(const npy_array& array, const Action& action) {
    void* data = array.bytes.data();
    const scalar_type type = array.type.element.scalar;
    if (type == scalar_type::u8) action(static_cast<std::uint8_t*>(data));
    if (type == scalar_type::u16) action(static_cast<std::uint16_t*>(data));
    if (type == scalar_type::f32) action(static_cast<float*>(data));
    if (type == scalar_type::f64) action(static_cast<double*>(data));
}

template <class Sample>
constexpr Sample brightest = std::is_integral_v<Sample> ? std::numeric_limits<Sample>::max() : Sample{1};

template <class To, class From>
To converted_sample(From sample) {
    if constexpr (std::is_floating_point_v<To>) {
        return static_cast<To>(sample) / static_cast<To>(brightest<From>);
    } else if constexpr (std::is_floating_point_v<From>) {
        return sample > 0 ? static_cast<To>(std::lround(std::min<double>(sample, 1) * brightest<To>)) : To{0};
    } else {
        return static_cast<To>(sample);
    }
}

/// For each channel of a new pixel, the channel of the old one that it comes from.
using channel_plan = std::vector<std::size_t>;
constexpr std::size_t opaque_channel = 4;

npy_array rearranged(const npy_array& from, scalar_type type, const channel_plan& plan) {
    const std::size_t pixels = from.shape[0] * from.shape[1];
    const std::size_t channels = channels_of(from);
    npy_array to = zero_array(npy_type_of(type), {from.shape[0], from.shape[1], plan.size()});
    if (plan.size() == 1) to.shape.pop_back();
    with_samples(from, [&](const auto* old_pixel) {
        with_samples(to, [&]<class To>(To* next) {
            for (std::size_t i = 0; i < pixels; ++i, old_pixel += channels)
                for (const std::size_t channel : plan)
                    *next++ =
                        channel == opaque_channel ? brightest<To> : converted_sample<To>(old_pixel[channel]);
        });
    });
    return to;
}

channel_plan first_channels(std::size_t count) {
    channel_plan plan{0, 1, 2, 3};
    plan.resize(count);
    return plan;
}

channel_plan plan_for(std::size_t channels, const parameter& target) {
    const std::size_t components = components_in(target);
    if (components == 1) return first_channels(channels);
    const bool has_colour = channels > 2;
    const bool has_alpha = channels % 2 == 0;
    if (components > 4 || (has_colour && components == 2) || (has_alpha && components == 3))
        refuse("an element of {} numbers cannot hold a pixel of this {} picture; take a vector of four",
               components, std::array{"grey", "grey and alpha", "RGB", "RGBA"}.at(channels - 1));
    channel_plan plan = components == 2 ? channel_plan{0}
                        : has_colour    ? first_channels(3)
                                        : channel_plan{0, 0, 0};
    if (components > plan.size()) plan.push_back(has_alpha ? channels - 1 : opaque_channel);
    return plan;
}

} // namespace

bool names_a_picture(std::string_view path) {
    return lower_case(path).ends_with(".png");
}

npy_array elements_for(npy_array samples, const parameter& target) {
    const scalar_type stored = samples.type.element.scalar;
    const scalar_type wanted = target.element.scalar;
    if (wanted == scalar_type::opaque && target.element.size == 1) return samples; // a pointer to void
    if (wanted != stored && !is_real(wanted))
        refuse("the picture has {}-bit samples, which go to {}, float or double, or to vectors of those",
               8 * size_of(stored), name_of(stored));
    const channel_plan plan = plan_for(channels_of(samples), target);
    if (wanted == stored && plan.size() == channels_of(samples)) return samples;
    return rearranged(samples, wanted, plan);
}

void check_picture(const npy_array& elements, std::optional<unsigned> bits) {
    const scalar_type type = elements.type.element.scalar;
    const bool is_plain = elements.type.code == npy_type_of(type).code;
    const bool is_sample = is_real(type) || type == scalar_type::u8 || type == scalar_type::u16;
    if (!is_plain || !is_sample)
        refuse("a picture is made of uchar, ushort, float or double, not {}; write a .npy file",
               is_plain ? name_of(type) : fmt::format("NumPy's '{}'", elements.type.code));
    if (bits && !is_real(type) && *bits != 8 * size_of(type))
        refuse("its {} samples are written as they are, with {} bits; leave --bits out", name_of(type),
               8 * size_of(type));
    const std::vector<std::size_t>& shape = elements.shape;
    if ((shape.size() != 2 && shape.size() != 3) || channels_of(elements) > 4 || elements.whole_bytes() == 0)
        refuse("a picture has the shape ROWS,COLUMNS or ROWS,COLUMNS,CHANNELS, with 1 to 4 channels and at "
               "least "
               "one pixel, but this array has {}; give it a --shape, or write a .npy file",
               shape_text(shape));
    if (std::max(shape[0], shape[1]) > longest_png_side)
        refuse("a picture's sides are at most {} pixels, but this array has the shape {}; write a .npy file",
               longest_png_side, shape_text(shape));
}

npy_array clamped_to_samples(const npy_array& integers, unsigned bits) {
    npy_array samples =
        zero_array(npy_type_of(bits == 8 ? scalar_type::u8 : scalar_type::u16), integers.shape);
    const bool is_signed = integers.type.element.scalar == scalar_type::i32;
    const std::span words(reinterpret_cast<const std::uint32_t*>(integers.bytes.data()),
                          integers.bytes.size() / 4);
    with_samples(samples, [&]<class Sample>(Sample* next) {
        for (const std::uint32_t word : words)
            *next++ =
                static_cast<Sample>(is_signed && word > INT32_MAX ? 0 : std::min(word, (1U << bits) - 1));
    });
    return samples;
}

std::string picture_of(const npy_array& elements, const parameter& target, unsigned bits) {
    const scalar_type type = elements.type.element.scalar;
    const bool is_padded = channels_of(elements) == 4 && is_vector_of_three(target);
    if (!is_real(type) && !is_padded) return encode_png(elements);
    const scalar_type sample = bits == 8 ? scalar_type::u8 : scalar_type::u16;
    return encode_png(rearranged(elements, is_real(type) ? sample : type,
                                 first_channels(is_padded ? 3 : channels_of(elements))));
}

} // namespace yoke::cli

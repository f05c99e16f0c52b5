#include "cli/run/image_fit.hpp"

#include "cli/files/pixels.hpp"
#include "cli/refuse.hpp"
#include "cli/run/element_map.hpp"
#include "cli/text_table.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

namespace yoke::cli {
namespace {

using axes = std::vector<std::size_t>;

scalar_type type_seen_by(const parameter& target, const parameter_flags& flags) {
    using enum scalar_type;
    if (flags.pixels) return *flags.pixels;
    const image_parameter& image = target.image;
    if (std::ranges::count(std::array{image.as_float, image.as_int, image.as_uint}, true) > 1)
        refuse("the kernel's text leaves open whether its pixels are floats or integers; give --pixels "
               "{0}=float, "
               "{0}=int or {0}=uint",
               target.name);
    return image.as_int ? i32 : image.as_uint ? u32 : f32;
}

/// The type of an input's channels on the device. What becomes a picture is written in 32 bits, so that the
/// host rounds and clamps it, alike for all devices.
scalar_type type_on_device(const input_array& input, scalar_type seen_as, const parameter& target,
                           const parameter_flags& flags) {
    using enum scalar_type;
    const npy_type& type = input.array.type;
    if (type.is_record() || type.code.starts_with('c'))
        refuse("an image is made of plain numbers, not NumPy's '{}'; give the array a last axis of channels",
               type.code);
    const scalar_type given = type.element.scalar;
    const bool is_sample = type.code == "u1" || type.code == "u2";
    if (seen_as == f32 && input.is_picture) return flags.out ? f32 : given;
    if (seen_as == f32 && is_sample && !flags.converts) return given;
    const bool is_narrower = seen_as == f32   ? given == f16
                             : seen_as == u32 ? given == u8 || given == u16
                                              : given == i8 || given == i16;
    if (is_narrower && !flags.writes_a_picture()) return given;
    if (given != seen_as && !is_narrower && !is_sample && !flags.converts)
        refuse("the array holds {} (NumPy's '{}'), but the kernel's pixels are of {}; add --convert {} to "
               "have it "
               "converted",
               name_of(given), type.code, name_of(seen_as), target.name);
    return seen_as;
}

npy_array with_numbers_of(scalar_type type, npy_array array) {
    const scalar_type given = array.type.element.scalar;
    if (given == type) return array;
    const element_map map({size_of(given), {{"", 0, given}}}, {size_of(type), {{"", 0, type}}});
    return {npy_type_of(type), array.shape, map.apply({array.bytes.data(), array.bytes.size()}, 0)};
}

/// Copies pixels of `channels` numbers. `plan` has, for each channel of `to`, the one that it gets, if any.
void copy_channels(const npy_array& from, std::size_t channels, npy_array& to, const std::vector<int>& plan) {
    const std::size_t size = from.type.element.size;
    char* next = to.bytes.data();
    for (std::size_t at = 0; at < from.bytes.size(); at += channels * size)
        for (const int channel : plan)
            if (char* const place = std::exchange(next, next + size); channel >= 0)
                std::memcpy(place, from.bytes.data() + at + static_cast<std::size_t>(channel) * size, size);
}

/// One channel is grey, and a missing alpha is the brightest sample, or for other numbers 1.
npy_array with_four_channels(npy_array from, std::size_t channels, const npy_type& given) {
    if (channels == 4) return from;
    const scalar_type type = from.type.element.scalar;
    npy_array to = zero_array(npy_type_of(type), {from.bytes.size() / size_of(type) / channels, 4});
    const std::vector<std::vector<int>> plans{{0, 0, 0, -1}, {0, 1, -1, -1}, {0, 1, 2, -1}};
    copy_channels(from, channels, to, plans.at(channels - 1));
    npy_array opaque = zero_array(npy_type_of(scalar_type::i32), {1});
    const std::int32_t brightest = given.code == "u1" ? 255 : given.code == "u2" ? 65535 : 1;
    std::memcpy(opaque.bytes.data(), &brightest, sizeof brightest);
    opaque = with_numbers_of(type, std::move(opaque));
    for (std::size_t at = 3 * size_of(type); at < to.bytes.size(); at += 4 * size_of(type))
        std::memcpy(to.bytes.data() + at, opaque.bytes.data(), size_of(type));
    return to;
}

cl_channel_type channel_type_of(scalar_type stored, scalar_type seen_as) {
    using enum scalar_type;
    if (seen_as == f32 && (stored == u8 || stored == u16))
        return stored == u8 ? CL_UNORM_INT8 : CL_UNORM_INT16;
    return std::map<scalar_type, cl_channel_type>{
        {u8, CL_UNSIGNED_INT8}, {u16, CL_UNSIGNED_INT16}, {u32, CL_UNSIGNED_INT32}, {i8, CL_SIGNED_INT8},
        {i16, CL_SIGNED_INT16}, {i32, CL_SIGNED_INT32},   {f16, CL_HALF_FLOAT},     {f32, CL_FLOAT}}
        .at(stored);
}

} // namespace

axes shape_in_pixels(axes shape, const parameter& target, const input_array* input) {
    const unsigned rank = target.image.rank();
    if (input != nullptr && input->is_picture) {
        if (rank == 1 && shape[0] == 1) return {shape[1]};
        if (rank == 2) return {shape[0], shape[1]};
        refuse("a picture of {} rows and {} columns is no such image; give it a .npy file", shape[0],
               shape[1]);
    }
    const bool has_channels = shape.size() == rank + 1 && shape.back() <= 4;
    if ((shape.size() != rank && !has_channels) || bytes_in_shape(shape, 1) == 0)
        refuse("such an image has the shape {0} or {0},CHANNELS, with 1 to 4 channels and at least one "
               "pixel, but "
               "this one has {1}",
               std::array{"COLUMNS", "ROWS,COLUMNS", "LAYERS,ROWS,COLUMNS"}.at(rank - 1), shape_text(shape));
    shape.resize(rank);
    return shape;
}

image_data::image_data(input_array input, const parameter& target, const parameter_flags& flags)
    : seen_as_(type_seen_by(target, flags)) {
    set_shapes(input.array.shape, target, flags, &input);
    const scalar_type stored = type_on_device(input, seen_as_, target, flags);
    const npy_type given = input.array.type;
    if (input.is_picture) {
        const scalar_type sample = seen_as_ == scalar_type::f32 ? stored : given.element.scalar;
        input.array = elements_for(std::move(input.array), {.element = {sample, 4 * size_of(sample)}});
    }
    pixels_ = with_four_channels(with_numbers_of(stored, std::move(input.array)), file_channels_, given);
}

image_data::image_data(const axes& shape, const parameter& target, const parameter_flags& flags)
    : seen_as_(type_seen_by(target, flags)) {
    set_shapes(shape, target, flags, nullptr);
    pixels_ = zero_array(npy_type_of(seen_as_), {bytes_in_shape(file_shape_, 1) / file_channels_, 4});
}

void image_data::set_shapes(const axes& shape, const parameter& target, const parameter_flags& flags,
                            const input_array* input) {
    file_shape_ = shape_in_pixels(shape, target, input);
    size_.rank = target.image.rank();
    std::ranges::reverse_copy(file_shape_, size_.values.begin());
    const bool is_array = input != nullptr && !input->is_picture;
    if (is_array || input == nullptr)
        file_channels_ = shape.size() > size_.rank ? shape.back() : is_array ? 1 : 4;
    if (!is_array || shape.size() > size_.rank) file_shape_.push_back(file_channels_);
    if (!flags.writes_a_picture()) return;
    if (size_.rank == 3) refuse("a picture has no layers; write a .npy file");
    if (size_.rank == 1) file_shape_.insert(file_shape_.begin(), 1);
}

image_view<untyped_span> image_data::view() const {
    const element_type number = pixels_.type.element;
    return {{pixels_.bytes.data(), pixels_.bytes.size() / number.size, number},
            {CL_RGBA, channel_type_of(number.scalar, seen_as_)},
            size_};
}

npy_array image_data::for_file(const parameter_flags& flags, unsigned bits) const {
    npy_array file = zero_array(npy_type_of(pixels_.type.element.scalar), file_shape_);
    std::vector plan{0, file_channels_ == 2 && flags.writes_a_picture() && !flags.in ? 3 : 1, 2, 3};
    plan.resize(file_channels_);
    copy_channels(pixels_, 4, file, plan);
    if (!flags.writes_a_picture()) return file;
    if (seen_as_ != scalar_type::f32) file = clamped_to_samples(file, bits);
    check_picture(file, flags.bits);
    return file;
}

sampler_settings parse_sampler(std::string_view text) {
    const std::map<std::string, cl_uint> modes{{"none", CL_ADDRESS_NONE},
                                               {"clamp", CL_ADDRESS_CLAMP},
                                               {"clamp_to_edge", CL_ADDRESS_CLAMP_TO_EDGE},
                                               {"repeat", CL_ADDRESS_REPEAT},
                                               {"mirrored_repeat", CL_ADDRESS_MIRRORED_REPEAT}};
    std::optional<cl_uint> addressing;
    std::optional<cl_uint> filter;
    std::optional<cl_uint> normalized;
    const auto set = [](std::optional<cl_uint>& setting, cl_uint value, const std::string& word) {
        if (setting.value_or(value) != value) refuse("'{}' contradicts an earlier word", word);
        setting = value;
    };
    constexpr std::string_view separators = ",| \t\r\n";
    for (std::size_t at = text.find_first_not_of(separators); at < text.size();) {
        const std::size_t end = text.find_first_of(separators, at);
        std::string word = lower_case(text.substr(at, end - at));
        at = text.find_first_not_of(separators, end);
        for (const std::string_view prefix : {"clk_", "cl_", "address_", "filter_"})
            if (word.starts_with(prefix)) word.erase(0, prefix.size());
        if (const auto mode = modes.find(word); mode != modes.end())
            set(addressing, mode->second, word);
        else if (word == "nearest" || word == "linear")
            set(filter, word == "linear" ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, word);
        else if (word == "normalized" || word == "normalized_coords_true")
            set(normalized, CL_TRUE, word);
        else if (word == "pixels" || word == "normalized_coords_false")
            set(normalized, CL_FALSE, word);
        else
            refuse(
                "'{}' is no setting of a sampler; those are nearest or linear; clamp_to_edge, clamp, repeat, "
                "mirrored_repeat or none; and pixels or normalized",
                word);
    }
    return {normalized == cl_uint{CL_TRUE}, addressing.value_or(CL_ADDRESS_CLAMP_TO_EDGE),
            filter.value_or(CL_FILTER_NEAREST)};
}

} // namespace yoke::cli

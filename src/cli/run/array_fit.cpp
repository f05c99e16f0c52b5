#include "cli/run/array_fit.hpp"

#include "cli/refuse.hpp"
#include "cli/run/numbers.hpp"
#include "cli/run/record_fit.hpp"

#include <algorithm>

namespace yoke::cli {
namespace {

bool takes_any_data(const parameter& target) {
    return target.element.size == 1;
}

bool is_complex(const npy_type& type) {
    return type.code.starts_with('c');
}

/// Whether it is `records.view(uint8)`, which multiplies the last axis. A picture's bytes, say, are not meant
/// for a struct of floats, but nothing else can be meant for one of mixed types.
bool is_struct_as_bytes(const npy_array& array, const parameter& target, fit_request request) {
    if (array.type.code != "u1" || target.element.scalar == scalar_type::u8) return false;
    if (target.element.scalar == scalar_type::opaque) return true;
    return is_struct(target) && !request.converts && !array.shape.empty() &&
           array.shape.back() % target.element.size == 0;
}

/// The array's type, once it has the kernel's kind of number.
npy_type type_for_kernel(const npy_type& given, const parameter& target, fit_request request) {
    const scalar_type wanted = target.element.scalar;
    if (given.element.scalar == wanted || (given.code == "b1" && wanted == scalar_type::i8)) return given;
    const std::string holding =
        fmt::format("the array holds {}{} (NumPy's '{}')", is_complex(given) ? "pairs of " : "",
                    name_of(given.element.scalar), given.code);
    if (wanted == scalar_type::opaque)
        refuse("{}, but the struct has members of several types; save it as records", holding);
    if (is_complex(given) && wanted != scalar_type::f32 && wanted != scalar_type::f64)
        refuse("{}, and complex numbers go only to float or double", holding);
    if (!request.converts)
        refuse("{}, not {}; add --convert {} to have it converted", holding, name_of(wanted), target.name);
    if (!is_complex(given)) return npy_type_of(wanted);
    return {wanted == scalar_type::f32 ? "c8" : "c16", {wanted, 2 * size_of(wanted)}};
}

/// Whether the last axes hold `count` numbers together.
bool ends_in_groups_of(const npy_array& array, std::size_t count) {
    std::size_t numbers = is_complex(array.type) ? 2 : 1;
    for (auto axis = array.shape.rbegin(); axis != array.shape.rend() && numbers < count; ++axis)
        numbers *= *axis;
    return numbers == count;
}

/// Whether the array lacks the padding of the kernel's elements, such as the fourth number of a `float3`.
bool lacks_padding(const npy_array& array, const parameter& target, fit_request request) {
    const std::size_t dense = element_layout{0, target.members}.numbers();
    const std::size_t padded = target.element.size / size_of(target.element.scalar);
    if (dense == 0 || dense >= padded || ends_in_groups_of(array, padded)) return false;
    if (ends_in_groups_of(array, dense)) return true;
    const std::size_t numbers = array.whole_bytes() / size_of(array.type.element.scalar);
    if (numbers % padded == 0 &&
        (numbers % dense != 0 || numbers == 0 || numbers / padded == request.work_items))
        return false;
    refuse(
        "an element has {0} numbers in the room of {1}, and the shape {2} does not say which the array has; "
        "give it a last axis of {0} or {1}",
        dense, padded, shape_text(array.shape));
}

element_layout side_by_side(scalar_type scalar, std::size_t count) {
    return {count * size_of(scalar), {{"", 0, scalar, count}}};
}

} // namespace

array_fit fit_of(const npy_array& array, const parameter& target, fit_request request) {
    const element_type wanted = target.element;
    if (takes_any_data(target) && (!request.converts || wanted.scalar == scalar_type::opaque))
        return {array.type, array.type.element};
    if (array.type.is_record()) return fit_of_records(array.type, target, request);
    if (is_struct_as_bytes(array, target, request)) {
        if (array.whole_bytes() % wanted.size != 0)
            refuse(
                "the array's {} bytes are no whole number of structs of {}; save the records themselves, to "
                "have their layout checked",
                array.whole_bytes(), wanted.size);
        return {array.type, wanted, wanted.size};
    }

    const npy_type type = type_for_kernel(array.type, target, request);
    const scalar_type given = array.type.element.scalar;
    const bool keeps_its_numbers = type.code == array.type.code;
    if (lacks_padding(array, target, request)) {
        const element_layout padded{wanted.size, target.members};
        const element_layout dense = side_by_side(wanted.scalar, padded.numbers());
        if (dense.size % type.element.size != 0)
            refuse("complex numbers cannot fill an element of {} numbers", padded.numbers());
        return {type, wanted, dense.size / type.element.size,
                element_map(side_by_side(given, padded.numbers()), padded), element_map(padded, dense)};
    }
    array_fit fit{type, {wanted.scalar, type.element.size}};
    if (!keeps_its_numbers) fit.to_kernel.emplace(side_by_side(given, 1), side_by_side(wanted.scalar, 1));
    return fit;
}

std::optional<std::vector<std::size_t>> shape_in_elements(const npy_array& array, const parameter& target,
                                                          fit_request request) {
    std::vector<std::size_t> shape = array.shape;
    if (takes_any_data(target) || array.type.is_record()) return shape;
    const std::size_t padded = target.element.size / size_of(target.element.scalar);
    std::size_t per_element = ends_in_groups_of(array, padded) ? padded : components_in(target);
    if (const std::size_t dense = element_layout{0, target.members}.numbers();
        dense > 0 && !ends_in_groups_of(array, padded) && ends_in_groups_of(array, dense))
        per_element = dense;
    if (is_struct_as_bytes(array, target, request)) per_element = target.element.size;
    if (is_complex(array.type)) per_element = std::max<std::size_t>(per_element / 2, 1);
    while (per_element > 1 && !shape.empty() && shape.back() > 0 && per_element % shape.back() == 0) {
        per_element /= shape.back();
        shape.pop_back();
    }
    if (per_element == 1) return shape;
    // Nothing shows whether a longer axis counts the padding of a `float3`.
    if (shape.empty() || shape.back() % per_element != 0 || is_vector_of_three(target)) return std::nullopt;
    shape.back() /= per_element;
    return shape;
}

} // namespace yoke::cli

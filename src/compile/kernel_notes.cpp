#include "compile/kernel_notes.hpp"

#include "compile/cache_entry.hpp"

namespace yoke::detail {
namespace {

template <class Enum>
void put_enum(std::string& notes, Enum value) {
    put_field(notes, static_cast<std::uint64_t>(value));
}

template <class Enum>
Enum read_enum(field_reader& fields, Enum last) {
    return static_cast<Enum>(fields.number(static_cast<std::uint64_t>(last)));
}

void put_members(std::string& notes, const std::vector<element_member>& members) {
    put_field(notes, members.size());
    for (const element_member& each : members) {
        put_field(notes, each.name);
        put_field(notes, each.offset);
        put_enum(notes, each.scalar);
        put_field(notes, each.count);
    }
}

std::vector<element_member> read_member_list(field_reader& fields) {
    std::vector<element_member> members(fields.count());
    for (element_member& each : members) {
        each.name = fields.text();
        each.offset = fields.number();
        each.scalar = read_enum(fields, scalar_type::f64);
        each.count = fields.number();
    }
    return members;
}

void put_image(std::string& notes, const image_parameter& image) {
    put_enum(notes, image.type);
    put_enum(notes, image.access);
    for (const bool is_used : {image.as_float, image.as_int, image.as_uint}) put_enum(notes, is_used);
}

image_parameter read_image_parameter(field_reader& fields) {
    return {read_enum(fields, image_type::image3d), read_enum(fields, image_access::read_write),
            read_enum(fields, true), read_enum(fields, true), read_enum(fields, true)};
}

} // namespace

std::string encode_notes(const kernel_notes& built) {
    std::string notes;
    put_enum(notes, built.form);
    put_field(notes, built.reason);
    put_field(notes, built.alignment);
    for (const std::size_t size : built.required_work_group) put_field(notes, size);
    put_field(notes, built.parameters.size());
    for (std::size_t index = 0; index < built.parameters.size(); ++index) {
        const parameter& declared = built.parameters[index];
        put_field(notes, declared.name);
        put_field(notes, declared.type);
        put_enum(notes, declared.kind);
        put_field(notes, declared.is_const ? 1U : 0U);
        put_enum(notes, declared.element.scalar);
        put_field(notes, declared.element.size);
        put_members(notes, declared.members);
        put_image(notes, declared.image);
        put_field(notes, built.offset_arguments[index].value_or(0)); // an offset is never the first argument
    }
    return notes;
}

std::optional<kernel_notes> decode_notes(std::string_view notes) {
    field_reader fields(notes);
    kernel_notes built;
    built.form = read_enum(fields, kernel_form::unsplittable);
    built.reason = fields.text();
    built.alignment = fields.number();
    for (std::size_t& size : built.required_work_group) size = fields.number();
    built.parameters.resize(fields.count());
    for (parameter& declared : built.parameters) {
        declared.name = fields.text();
        declared.type = fields.text();
        declared.kind = read_enum(fields, parameter_kind::sampler);
        declared.is_const = fields.number(1) == 1;
        declared.element.scalar = read_enum(fields, scalar_type::f64);
        declared.element.size = fields.number();
        declared.members = read_member_list(fields);
        declared.image = read_image_parameter(fields);
        const auto offset = static_cast<unsigned>(fields.number(2 * built.parameters.size()));
        built.offset_arguments.push_back(offset == 0 ? std::nullopt : std::optional(offset));
    }
    if (!fields.read_exactly()) return std::nullopt;
    return built;
}

} // namespace yoke::detail

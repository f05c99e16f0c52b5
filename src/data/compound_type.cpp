#include "data/compound_type.hpp"

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/sizes.hpp"

#include <algorithm>
#include <map>
#include <mutex>

namespace yoke::detail {
namespace {

/// A value must fit among a kernel's parameters.
constexpr std::size_t largest_struct = 256;

data_type one_lasting_copy(const compound_type& type) {
    struct known_types {
        std::mutex mutex;
        std::map<std::string, compound_type> by_name;
    };
    static known_types& known = *new known_types; // Arrays in globals need their types to the very end.
    const std::lock_guard lock(known.mutex);
    return data_type(known.by_name.try_emplace(type.name, type).first->second);
}

/// Holds each device's compiler to the layout that was worked out here.
std::string struct_definition(const compound_type& type, const std::string& member_lines) {
    std::string text;
    std::string same_layout = fmt::format("sizeof({}) == {}", type.name, type.size);
    for (const compound_type::member& each : type.members) {
        if (each.type.compound != nullptr) text += each.type.compound->definition;
        same_layout +=
            fmt::format(" && __builtin_offsetof({}, {}) == {}", type.name, each.selector, each.offset);
    }
    return text + fmt::format("#ifndef HAS_{0}\n#define HAS_{0}\ntypedef struct {{\n{1}}} {0};\n"
                              "_Static_assert({2}, \"this device lays out {3} unlike the host\");\n#endif\n",
                              type.name, member_lines, same_layout, type.host_name);
}

} // namespace

std::size_t size_of(data_type type) noexcept {
    return type.compound != nullptr ? type.compound->size : yoke::size_of(type.scalar);
}

const char* name_of(data_type type) noexcept {
    return type.compound != nullptr ? type.compound->name.c_str() : yoke::name_of(type.scalar);
}

data_type vector_type(scalar_type component, std::size_t components) {
    const std::size_t step = yoke::size_of(component);
    compound_type type{.name = fmt::format("{}{}", yoke::name_of(component), components),
                       .size = components * step,
                       .alignment = components * step,
                       .has_doubles = component == scalar_type::f64};
    for (std::size_t position = 0; position < components; ++position)
        type.members.push_back({"", fmt::format("s{:x}", position), component, position * step});
    return one_lasting_copy(type);
}

data_type struct_type(const char* name, std::size_t size, const std::vector<host_member>& members,
                      std::initializer_list<data_type> types) {
    if (size > largest_struct)
        fail<argument_error>("struct {} has {} bytes, but an element may have at most {}; use several arrays",
                             name, size, largest_struct);
    compound_type type{.host_name = name};
    std::string member_lines;
    std::string moved;
    for (const data_type member_type : types) {
        const host_member& each = members[type.members.size()];
        const std::size_t offset = round_up(type.size, alignment_of(member_type));
        if (offset != each.offset && moved.empty())
            moved = fmt::format(", and '{}' is at byte {} on the host and {} on a device", each.name,
                                each.offset, offset);
        const std::string selector = fmt::format("member_{}", each.name);
        member_lines += fmt::format("    {} {}{};\n", name_of(member_type), selector,
                                    each.extent == 0 ? "" : fmt::format("[{}]", each.extent));
        type.members.push_back({each.name, selector, member_type, offset, each.extent});
        type.size = offset + size_of(member_type) * std::max<std::size_t>(each.extent, 1);
        type.alignment = std::max(type.alignment, alignment_of(member_type));
        type.has_doubles = type.has_doubles || needs_fp64(member_type);
    }
    type.size = round_up(type.size, type.alignment);
    if (type.size != size || !moved.empty())
        fail<argument_error>("struct {} has {} bytes on the host and {} on a device{}; name every member in "
                             "order in YOKE_STRUCT, and align each vector to its size",
                             name, size, type.size, moved);
    type.name = fmt::format("{}_{:x}", name, stable_hash(member_lines));
    type.definition = struct_definition(type, member_lines);
    return one_lasting_copy(type);
}

} // namespace yoke::detail

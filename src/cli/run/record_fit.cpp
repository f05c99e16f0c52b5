#include "cli/run/record_fit.hpp"

#include "cli/refuse.hpp"
#include "cli/run/numbers.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace yoke::cli {
namespace {

using member_list = std::vector<element_member>;

/// As in "'mass' (float at byte 12)".
std::string member_text(const element_member& member) {
    const std::string type = member.scalar == scalar_type::opaque
                                 ? fmt::format("{} bytes", member.count)
                                 : to_string({member.scalar, member.count * size_of(member.scalar)});
    const std::string place = fmt::format("{} at byte {}", type, member.offset);
    return member.name.empty() ? place : fmt::format("'{}' ({})", member.name, place);
}

std::map<std::string_view, const element_member*> by_name(const member_list& members) {
    std::map<std::string_view, const element_member*> named;
    for (const element_member& member : members)
        if (!member.name.empty()) named[member.name] = &member;
    return named;
}

/// What the records have where `member` needs something else; nothing if they have just that.
std::optional<std::string> obstacle_to(const element_member& member, const member_list& fields) {
    if (member.scalar == scalar_type::opaque) return std::nullopt;
    auto field = std::ranges::upper_bound(fields, member.offset, {}, &element_member::end);
    for (std::size_t at = member.offset; at < member.end(); at = (field++)->end()) {
        if (field == fields.end() || field->offset > at) return fmt::format("no field at byte {}", at);
        if (!holds_the_same(field->scalar, member.scalar) ||
            (at - field->offset) % size_of(member.scalar) != 0)
            return member_text(*field);
    }
    return std::nullopt;
}

/// The first member that the kernel would misread, and why. Names may differ, but not be swapped.
std::optional<std::string> misplaced_member(const element_layout& records, const element_layout& kernel) {
    const auto fields = by_name(records.members);
    for (const element_member& member : kernel.members) {
        const auto namesake = fields.find(member.name);
        const std::optional<std::string> obstacle =
            namesake != fields.end() && namesake->second->offset != member.offset
                ? member_text(*namesake->second)
                : obstacle_to(member, records.members);
        if (obstacle)
            return fmt::format("the kernel reads {}, but the records have {}", member_text(member),
                               *obstacle);
    }
    return std::nullopt;
}

/// Puts the fields in the order of the members if both have the same names, and gives a member of no known
/// type, such as an enumeration, that of its field.
void match_names(element_layout& records, element_layout& kernel) {
    const auto fields = by_name(records.members);
    member_list namesakes;
    for (element_member& member : kernel.members) {
        const auto found = fields.find(member.name);
        if (found == fields.end()) continue;
        const element_member& field = namesakes.emplace_back(*found->second);
        if (member.scalar == scalar_type::opaque && member.count == field.count * size_of(field.scalar))
            member = {member.name, member.offset, field.scalar, field.count};
    }
    if (namesakes.size() == records.members.size()) records.members = namesakes;
}

/// Refuses layouts whose numbers do not answer to each other one by one.
void require_same_numbers(const element_layout& records, const element_layout& kernel) {
    if (records.numbers() != kernel.numbers())
        refuse("a record has {} numbers, but the kernel's element has {}; give it a field for each member",
               records.numbers(), kernel.numbers());
    std::map<std::string_view, std::size_t> places;
    std::size_t place = 0;
    for (const element_member& field : records.members)
        places[field.name] = std::exchange(place, place + field.count);
    place = 0;
    for (const element_member& member : kernel.members) {
        const auto namesake = member.name.empty() ? places.end() : places.find(member.name);
        if (namesake != places.end() && namesake->second != place)
            refuse(
                "'{}' has another place in the records than in the struct; give them the same names or the "
                "same order",
                member.name);
        place += member.count;
    }
}

} // namespace

bool is_struct(const parameter& target) {
    return target.element.scalar == scalar_type::opaque ||
           std::ranges::any_of(target.members, [](const element_member& each) { return !each.name.empty(); });
}

array_fit fit_of_records(const npy_type& type, const parameter& target, fit_request request) {
    element_layout records{type.element.size, type.fields};
    element_layout kernel{target.element.size, target.members};
    if (!is_struct(target) && components_in(target) == 1)
        kernel = {bytes_in_shape({records.numbers()}, kernel.size),
                  {{"", 0, target.element.scalar, records.numbers()}}};
    const element_type element{target.element.scalar, kernel.size};

    const std::optional<std::string> misplaced = misplaced_member(records, kernel);
    if (!misplaced && records.size == kernel.size) return {type, element};
    const bool lacks_only_padding = !misplaced && is_vector_of_three(target) && records.numbers() == 3;
    if (!lacks_only_padding && !request.converts)
        refuse("{}; save records of the kernel's layout, or add --convert {}",
               misplaced.value_or(fmt::format("the kernel's element has {} bytes, but a record has {}",
                                              kernel.size, records.size)),
               target.name);
    match_names(records, kernel);
    require_same_numbers(records, kernel);
    return {type, element, 1, element_map(records, kernel), element_map(kernel, records)};
}

} // namespace yoke::cli

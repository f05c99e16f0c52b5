#include "launch/member_match.hpp"

#include "base/sizes.hpp"
#include "yoke/compile/parameter.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace yoke::detail {
namespace {

using member_list = std::vector<element_member>;

/// Past this, the rest of an array of structs is taken on trust.
constexpr std::size_t max_compared_members = 4096;

void add_host_members(member_list& found, element_type type, const std::string& name, std::size_t offset);

void add_registered_member(member_list& found, const host_member& member, const std::string& parent,
                           std::size_t start) {
    const std::string name = parent.empty() ? member.name : parent + '.' + member.name;
    const element_type type = member.type;
    const std::size_t offset = start + member.offset;
    if (member.extent == 0) return add_host_members(found, type, name, offset);
    std::size_t at = 0;
    for (; type.list_members != nullptr && at < member.extent && found.size() < max_compared_members; ++at)
        add_host_members(found, type, fmt::format("{}[{}]", name, at), offset + at * type.size);
    if (at < member.extent)
        add_host_members(found, {type.scalar, (member.extent - at) * type.size}, name,
                         offset + at * type.size);
}

/// C++ shows neither the offsets of an unregistered struct nor an `alignas` in it. So this adds only the
/// members that can be in just one place, given the types and the struct's `size`.
void add_placeable_members(member_list& found, std::span<const host_member> members, std::size_t size,
                           std::size_t start) {
    std::vector<std::size_t> latest(members.size());
    for (std::size_t at = members.size(), end = size; at-- > 0; end = latest[at]) {
        if (members[at].alignment == 0 || members[at].type.size > end) return;
        latest[at] = round_down(end - members[at].type.size, members[at].alignment);
    }
    bool is_sure = true;
    for (std::size_t at = 0, end = 0; at < members.size(); ++at) {
        const std::size_t earliest = round_up(end, members[at].alignment);
        const std::size_t least_shift = earliest & ~(earliest - 1); // by an alignas
        is_sure = earliest == 0 || earliest == latest[at] || (is_sure && earliest + least_shift > latest[at]);
        if (is_sure) add_host_members(found, members[at].type, "", start + earliest);
        end = earliest + members[at].type.size;
    }
}

void add_host_members(member_list& found, element_type type, const std::string& name, std::size_t offset) {
    const std::vector<host_member> members =
        type.list_members != nullptr ? type.list_members() : std::vector<host_member>();
    if (!members.empty() && members[0].name != nullptr) {
        for (const host_member& each : members) add_registered_member(found, each, name, offset);
        return;
    }
    // For an unregistered struct this is `opaque`, which covers the members that cannot be placed.
    found.push_back({name, offset, type.scalar, type.size / size_of(type.scalar)});
    add_placeable_members(found, members, type.size, offset);
}

bool holds_same_numbers(const element_member& host, const element_member& wanted) {
    const std::size_t size = size_of(wanted.scalar);
    if (size_of(host.scalar) != size || host.offset % size != wanted.offset % size) return false;
    // Hosts disagree on the sign of `char`, and keep a `half` in a `cl_half`.
    return host.scalar == wanted.scalar || size == 1 ||
           (host.scalar == scalar_type::u16 && wanted.scalar == scalar_type::f16);
}

std::string member_text(const element_member& member) {
    return member.name.empty() ? name_of(member.scalar)
                               : fmt::format("{} '{}'", name_of(member.scalar), member.name);
}

/// `host` is sorted by offset.
std::optional<std::string> conflict_of_types(const member_list& host, const element_member& wanted) {
    if (wanted.scalar == scalar_type::opaque) return std::nullopt;
    const auto conflict = [&](std::size_t byte, const std::string& instead) {
        return fmt::format("at byte {} the kernel has {} and the host has {}", byte, member_text(wanted),
                           instead);
    };
    std::size_t covered = wanted.offset;
    for (const element_member& each : host) {
        if (each.offset >= wanted.end()) break;
        if (each.end() <= wanted.offset) continue;
        if (each.scalar != scalar_type::opaque && !holds_same_numbers(each, wanted))
            return conflict(std::max(each.offset, wanted.offset), member_text(each));
        if (each.offset <= covered) covered = std::max(covered, each.end());
    }
    if (covered < wanted.end()) return conflict(covered, "padding");
    return std::nullopt;
}

} // namespace

std::optional<std::string> conflict_of_members(element_type host, std::span<const element_member> wanted) {
    member_list given;
    add_host_members(given, host, "", 0);
    return conflict_of_members(std::move(given), wanted);
}

std::optional<std::string> conflict_of_members(member_list given, std::span<const element_member> wanted) {
    std::ranges::stable_sort(given, {}, &element_member::offset);
    for (const element_member& each : wanted) {
        if (auto conflict = conflict_of_types(given, each)) return conflict;
        if (each.name.empty() || each.scalar == scalar_type::opaque) continue;
        const auto namesake = std::ranges::find(given, each.name, &element_member::name);
        if (namesake != given.end() && namesake->offset != each.offset)
            return fmt::format("the kernel has '{}' at byte {} and the host has it at byte {}", each.name,
                               each.offset, namesake->offset);
    }
    return std::nullopt;
}

} // namespace yoke::detail

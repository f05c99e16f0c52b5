#include "cli/devices/properties.hpp"

#include "cli/refuse.hpp"
#include "cli/text_table.hpp"
#include "yoke/ocl/device.hpp"

#include <algorithm>
#include <cstring>

namespace yoke::cli {
namespace {

using answer_bytes = std::vector<unsigned char>;

std::string short_name(std::string_view name) {
    std::string lower = lower_case(name);
    std::ranges::replace_if(lower, [](char letter) { return letter == '-' || letter == ' '; }, '_');
    return lower.substr(lower.starts_with("cl_device_") ? 10 : lower.starts_with("cl_") ? 3 : 0);
}

device_property::names words_in(std::string_view text) {
    device_property::names words;
    for (std::size_t begin = 0; begin < text.size();) {
        const std::size_t end = std::min(text.find_first_of(" ;", begin), text.size());
        if (end != begin) words.emplace_back(text.substr(begin, end - begin));
        begin = end + 1;
    }
    return words;
}

template <class T>
std::vector<T> array_in(const answer_bytes& answer) {
    std::vector<T> values(answer.size() / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), answer.data(), values.size() * sizeof(T));
    return values;
}

std::uint64_t number_in(const answer_bytes& answer) {
    if (answer.size() >= sizeof(cl_ulong)) return array_in<cl_ulong>(answer).front();
    return answer.size() >= sizeof(cl_uint) ? array_in<cl_uint>(answer).front() : 0;
}

std::string version_text(std::uint64_t version) {
    return fmt::format("{}.{}.{}", CL_VERSION_MAJOR(version), CL_VERSION_MINOR(version),
                       CL_VERSION_PATCH(version));
}

std::string named_in(const property_rule& rule, std::uint64_t position) {
    const device_property::names legend = words_in(rule.legend);
    return position < legend.size() ? legend[position] : fmt::format("unknown-{}", position);
}

device_property::names names_in(const answer_bytes& answer, const property_rule& rule) {
    device_property::names names;
    if (rule.form == property_form::flags) {
        for (unsigned bit = 0; bit < 64; ++bit)
            if ((number_in(answer) >> bit & 1) != 0) names.push_back(named_in(rule, bit));
    } else if (rule.form == property_form::versioned) {
        for (const cl_name_version& each : array_in<cl_name_version>(answer))
            names.push_back(std::string(each.name, strnlen(each.name, sizeof each.name)) + " " +
                            version_text(each.version));
    } else {
        const property_rule ways{.legend = "equally by-counts by-affinity-domain"};
        for (const auto way : array_in<cl_device_partition_property>(answer))
            if (way != 0) names.push_back(named_in(ways, way - CL_DEVICE_PARTITION_EQUALLY));
    }
    return names;
}

std::string identity_in(const answer_bytes& answer, property_form form) {
    if (const auto at = array_in<cl_uint>(answer); form == property_form::pci && at.size() == 4)
        return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", at[0], at[1], at[2], at[3]);
    std::string text;
    for (std::size_t i = 0; i < answer.size(); ++i)
        text += fmt::format("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", answer[i]);
    return text;
}

void read_answer(const answer_bytes& answer, const property_rule& rule, device_property& property) {
    using enum property_form;
    const auto keep = [&](auto value, std::string shown) {
        property.value = std::move(value);
        property.text = shown.empty() ? "none" : std::move(shown);
    };
    const auto keep_text = [&](const std::string& shown) { keep(shown, shown); };
    const auto keep_names = [&](const device_property::names& names) { keep(names, joined(names)); };
    const std::string characters(answer.begin(), std::ranges::find(answer, 0));
    const std::uint64_t count = number_in(answer);
    const char* gap = rule.legend.empty() ? "" : " ";
    // clang-format off
    switch (rule.form) {
    case text:    return keep_text(characters);
    case words:   return keep_names(words_in(characters));
    case truth:   return keep(count != 0, count != 0 ? "yes" : "no");
    case number:  return keep(count, fmt::format("{}{}{}", count, gap, rule.legend));
    case bytes:   return keep(count, bytes_text(count));
    case hex:     return keep(count, fmt::format("{:#x}", count));
    case choice:  return keep_text(named_in(rule, count));
    case version: return keep_text(version_text(count));
    case uuid: case pci:                         return keep_text(identity_in(answer, rule.form));
    case flags: case versioned: case partitions: return keep_names(names_in(answer, rule));
    case sizes:   break;
    }
    // clang-format on
    const std::vector<std::size_t> sides = array_in<std::size_t>(answer);
    device_property::names shown(sides.size());
    std::ranges::transform(sides, shown.begin(), [](std::size_t side) { return std::to_string(side); });
    keep(device_property::sizes(sides.begin(), sides.end()), joined(shown, " x "));
}

} // namespace

std::vector<property_rule> rules_named(const std::vector<std::string>& queries) {
    const std::span<const property_rule> all = property_rules();
    const auto name_of_rule = [](const property_rule& rule) { return short_name(rule.name); };
    std::vector<property_rule> named;
    for (const std::string& query : queries) {
        const std::string wanted = short_name(query);
        const bool is_whole = std::ranges::count(all, wanted, name_of_rule) != 0;
        const auto fits = [&](const std::string& name) {
            return is_whole ? name == wanted : name.find(wanted) != std::string::npos;
        };
        if (std::ranges::none_of(all, fits, name_of_rule))
            refuse("--query {}: no property has that in its name; --verbose lists them all", query);
        for (const property_rule& rule : all)
            if (fits(name_of_rule(rule)) && std::ranges::count(named, rule.query, &property_rule::query) == 0)
                named.push_back(rule);
    }
    return named;
}

device_property ask(const ocl::device& device, const property_rule& rule) {
    device_property property{short_name(rule.name), rule.description, nullptr, "not reported"};
    if (!rule.extension.empty() && !device.has_extension(rule.extension)) return property;
    if (const auto answer = device.find_info<answer_bytes>(rule.query)) read_answer(*answer, rule, property);
    return property;
}

} // namespace yoke::cli

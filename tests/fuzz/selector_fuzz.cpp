#include "base/text.hpp"
#include "discover/selector.hpp"
#include "fuzz/fuzz_target.hpp"
#include "yoke/base/error.hpp"

#include <algorithm>
#include <optional>

namespace {

using namespace yoke::detail;

/// The indices that `text` selects among a GPU, its alias and a CPU; nothing if it is malformed.
std::optional<std::vector<std::size_t>> selected_by(std::string_view text) {
    using enum yoke::device_kind;
    static const std::vector<ordered_device> devices{
        {0,
         0,
         0,
         {.name = "Card", .kind = discrete_gpu, .fp64 = true, .uuid = "abcd-01", .pci = "0000:3b:00.0"}},
        {2, 0, 1, {.name = "Twin", .platform = "Mesa", .kind = discrete_gpu, .extensions = {"cl_khr_fp16"}}},
        {1, 1, 2, {.name = "Host", .kind = cpu, .svm = true}}};
    try {
        const device_selector selector = parse_selector(text);
        std::vector<std::size_t> indices;
        for (const ordered_device& device : devices_matching(selector, devices))
            indices.push_back(device.index);
        for (const ordered_device& device : devices) is_named_by(selector, device);
        return indices;
    } catch (const yoke::argument_error&) {
        return std::nullopt;
    }
}

} // namespace

void yoke::test::fuzz(std::string_view input) {
    const auto selected = selected_by(input);
    require(selected == selected_by(lower_case(input)), "letter case does not count");
    if (!selected || 2 * input.size() + 3 > longest_selector) return;
    const std::string text(input);
    const std::vector<selector_term> exclusions = parse_selector(text).exclusions;
    // Each "!best" leaves out one more device.
    if (std::ranges::count(exclusions, selector_term::test::best, &selector_term::asks) == 0)
        require(selected == selected_by(text + "," + text), "a repeated alternative adds nothing");
    require(std::ranges::count(selected_by(text + ",!1").value(), 1U) == 0,
            "an exclusion binds every alternative");
}
